"""Ising, QUBO and max-cut problems, in and out of other tools' formats."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rbmcli.api.models import write_model
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.table import ReadContext, ReadOptions
from rbmcli.io.exchange.problems import FORMATS, Format
from rbmcli.io.exchange.problems.choosing import input_format, output_format
from rbmcli.io.exchange.problems.terms import Terms, energy_terms, to_ising, total
from rbmcli.io.exchange.problems.text import ProblemFile, decimal, meaning_comment
from rbmcli.io.files import check_output, display_name, split_array_name, writing
from rbmcli.io.models import load_model
from rbmcli.io.readers import open_input, read_errors
from rbmcli.models.base import CodedModel
from rbmcli.models.pairwise.ising import Ising, Objective
from rbmcli.models.pairwise.model import PairwiseModel

log = logging.getLogger(__name__)

_ENERGY = Objective("ising", 1.0, 0.0)


def import_problem(data: str, output: str, force: bool, command: str, **values: Any) -> None:
    write_model(lambda: read_problem(data, **values), [data], output, force, command)


def export_problem(model: str, output: str, to: str | None, force: bool) -> None:
    check_output(output, inputs=[model], force=force)
    write_problem(output, load_model(model, PairwiseModel).machine, to)


def read_problem(
    source: str | Path, format: str | None = None, maximize: bool = False, **reading: Any
) -> CodedModel[Ising]:
    """A network whose lowest energy is the problem's best objective."""
    path, array = split_array_name(source)
    request = ReadContext(display_name(path), ReadOptions(**reading), None, array, True)
    with ExitStack() as stack, read_errors(request):
        file = ProblemFile(open_input(stack, path, request), request)
        name = input_format(file, path, format)
        value = FORMATS[name].read(file)
    meaning = file.meaning or Objective(FORMATS[name].objective, 1.0, 0.0)
    maximize = maximize or (FORMATS[name].objective == "cut") == (meaning.scale > 0)
    try:
        ising = to_ising(value, meaning, maximize)
    except RbmError as error:
        raise RbmError(f"{file.name}: {error}") from error
    log.info(
        "Read %s as %s (--from %s): %d variables, %d couplings, %s objective to %s.",
        *(file.name, FORMATS[name].title, name, ising.units, ising.weights.nnz // 2),
        *(meaning.name, "maximise" if maximize else "minimise"),
    )
    if name == "dense":
        ising = replace(ising, weights=ising.weights.toarray())
    coding = Coding.bits if meaning.name == "qubo" else Coding.spins
    return PairwiseModel(ising, coding(ising.units))


def write_problem(target: str | Path, ising: Ising, format: str | None = None) -> None:
    """Write a file whose best states, in its format's usual sense, are the network's."""
    objective = ising.objective or _ENERGY
    name = output_format(str(target), format, objective.name)
    chosen = FORMATS[name]
    if ising.thresholds.any() and not chosen.has_thresholds:
        raise RbmError(
            f"The model has thresholds (linear terms), which {chosen.title} cannot hold. "
            "Use --to coo or --to qubo."
        )
    terms, meaning = _as_written(ising, objective, chosen)
    comments = [] if meaning == Objective(chosen.objective, 1, 0) else [meaning_comment(meaning)]
    with writing(str(target)) as out:
        out.writelines(f"{line}\n".encode() for line in chosen.write(terms, comments))
    log.info("Wrote %s (--to %s).", chosen.title, name)
    if (meaning.scale, meaning.offset) != (1, 0):
        log.warning(
            "The objective is %s × this file's value + %s. A comment keeps that for `hopfield "
            "import`. Other tools will find the same best states, but report the file's value.",
            *(decimal(meaning.scale), decimal(meaning.offset)),
        )


def _as_written(ising: Ising, objective: Objective, format: Format) -> tuple[Terms, Objective]:
    """The file's value is factor × E plus a constant, which its format decides."""
    factor = -0.5 if format.objective == "cut" else 1 if format.is_matrix else abs(objective.scale)
    terms = energy_terms(ising).times(factor).over(bits=format.objective == "qubo")
    scale = objective.scale / factor
    offset = total([objective.offset, scale * terms.constant, -scale * format.constant(terms)])
    return terms, Objective(objective.name, scale, offset)
