"""The source files that a kernel's machine code may depend on."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_PACKAGE = __name__.partition(".")[0]
_DEFINITION = re.compile(rb"^(def |class |@)", re.MULTILINE)


@cache
def fingerprint(module: str) -> str:
    """A hash of a module's source, and of all in this package that it imports, however deeply."""
    seen, waiting = set(), _files(_ROOT.joinpath(*module.split(".")))
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _imported(file)
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(seen))).hexdigest()[:12]


@cache
def _imported(file: Path) -> list[Path]:
    return [each for place in _places(file) for each in _files(place)]


def _places(file: Path) -> Iterator[Path]:
    """The modules and packages that a file binds, or takes names from, with no suffix."""
    text = file.read_bytes()
    # Parsing what follows the last import would slow every start.
    rest = _DEFINITION.search(text, max(text.rfind(b"import "), 0))
    nodes: list[ast.AST] = [ast.parse(text[: rest and rest.start()])]
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if (parts := alias.name.split("."))[0] == _PACKAGE:
                    # Without `as`, it binds the whole package.
                    yield _ROOT.joinpath(*(parts if alias.asname else parts[:1]))
        elif isinstance(node, ast.ImportFrom):
            parts = node.module.split(".") if node.module else []
            if node.level or parts[0] == _PACKAGE:
                source = (file.parents[node.level - 1] if node.level else _ROOT).joinpath(*parts)
                for inner in (source / alias.name for alias in node.names):
                    is_module = inner.is_dir() or inner.with_suffix(".py").is_file()
                    yield inner if is_module else source
        else:
            nodes += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)]


def _files(place: Path) -> list[Path]:
    """A package may hand on anything below it. A module with no source fails when it is read."""
    is_package = (place / "__init__.py").is_file()
    return list(place.rglob("*.py")) if is_package else [place.with_suffix(".py")]
