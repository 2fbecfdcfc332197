"""Which format a problem is read or written in."""

import logging
import re
from pathlib import Path

from rbmcli.core.errors import RbmError
from rbmcli.data.table import quoted
from rbmcli.io.exchange.problems import NAMES, SUFFIXES, coo
from rbmcli.io.exchange.problems.text import ProblemFile, is_comment
from rbmcli.io.files import is_stream
from rbmcli.io.readers import READERS, choose_reader

log = logging.getLogger(__name__)

_NATIVE = {"cut": "gset", "qubo": "qubo", "ising": "coo"}


def input_format(file: ProblemFile, path: str, asked: str | None) -> str:
    _check_name(asked, "--from")
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    name = asked or SUFFIXES.get(suffix) or _by_content(file, path)
    if name != "coo":
        return name
    if not (vartype := coo.vartype("\n".join(file.data.first_lines))):
        raise RbmError(
            f"{file.name} has no line `# vartype=SPIN` or `# vartype=BINARY`. "
            "Pass --from coo-spin or --from coo-binary."
        )
    return f"coo-{vartype}"


def _by_content(file: ProblemFile, path: str) -> str:
    if choose_reader(file.data, file.context) is not READERS["csv"]:
        return "dense"
    lines = file.data.first_lines
    text = "\n".join(lines)
    if re.search(r"^\s*%%?MatrixMarket", text, re.IGNORECASE | re.MULTILINE):
        return "mtx"
    if re.search(r"^\s*(p\s+qubo|c\s.*qubo)", text, re.IGNORECASE | re.MULTILINE):
        return "qubo"
    if coo.vartype(text):
        return "coo"
    if not _starts_with_counts([line for line in lines if line.strip() and not is_comment(line)]):
        return "dense"
    if path == "-":
        log.warning("Standard input is taken for Gset. For a Biq Mac QUBO, pass --from biqmac.")
    return "gset"


def _starts_with_counts(lines: list[str]) -> bool:
    """Two whole numbers, which are not the first row of a 2 × 2 matrix."""
    if not lines or not re.fullmatch(r"\s*\d+\s+\d+(\s+[^\d\s.+-].*)?\s*", lines[0]):
        return False
    return [len(line.split()) for line in lines] != [2, 2]


def output_format(target: str, asked: str | None, objective: str) -> str:
    _check_name(asked, "--to")
    suffix = "" if is_stream(target) else Path(target).suffix.lower()
    if not asked and suffix not in ("", ".txt", *SUFFIXES):
        raise RbmError(
            f"Cannot tell a format from the suffix of {target}. "
            f"Use one of {', '.join(SUFFIXES)}, or pass --to."
        )
    name = asked or SUFFIXES.get(suffix) or _NATIVE[objective]
    if name == "coo":
        return "coo-binary" if objective == "qubo" else "coo-spin"
    return name


def _check_name(name: str | None, option: str) -> None:
    if name is not None and name not in NAMES:
        raise RbmError(f"{option}: {quoted(name)} is not one of {', '.join(NAMES)}.")
