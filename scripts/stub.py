"""Print rbmcli/__init__.pyi, which spells out the declared keywords for mypy and editors."""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Unpack

import rbmcli
from rbmcli.api.public.arrays import Data, Path
from rbmcli.api.public.calls import Reading
from rbmcli.core.arrays import Array, Floats

HEAD = """\
# `make reference` writes this file.
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, type_check_only

from rbmcli.api.public.arrays import Data, Path
from rbmcli.api.public.model import Model as Model
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError as RbmError

__version__: str

@type_check_only
class Reading(TypedDict, total=False):
"""
ALIASES = {
    "Data | None": Data | None,
    "Data": Data,
    "Path": Path,
    "Unpack[Reading]": Unpack[Reading],
    "Floats": Floats,
    "Array": Array,
    "dict[str, Array]": dict[str, Array],
}


class Spelt(str):
    """An annotation as it is written in the stub."""

    __repr__ = str.__str__


def spelt(annotation: object) -> Spelt:
    text = next((name for name, alias in ALIASES.items() if alias == annotation), None)
    text = text or re.sub(r"(\w+\.)+", "", inspect.formatannotation(annotation))
    return Spelt(re.sub(r"^Optional\[(.*)\]$", r"\1 | None", text))


def lines() -> Iterator[str]:
    yield HEAD
    for key, annotation in Reading.__annotations__.items():
        yield f"    {key}: {spelt(annotation)}"
    for name in rbmcli.__all__:
        if inspect.isfunction(function := getattr(rbmcli, name)):
            signature = inspect.signature(function)
            parameters = signature.parameters.values()
            signature = signature.replace(
                parameters=[each.replace(annotation=spelt(each.annotation)) for each in parameters],
                return_annotation=spelt(signature.return_annotation),
            )
            docstring = inspect.getdoc(function) + "\n" * ("\n" in inspect.getdoc(function))
            yield f"def {name}{signature}:"
            yield f'    """{docstring}"""'.replace("\n", "\n    ")


if __name__ == "__main__":
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "rbmcli/__init__.pyi"]
    subprocess.run(formatter, input="\n".join(lines()).encode(), check=True)
