"""Aligned FASTA: a row for each sequence, a one-letter cell for each site."""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import unescape
from rbmcli.data.column_types import Categories
from rbmcli.data.table import Chunk, ReadContext, Table, quoted
from rbmcli.io.readers.source import PREFIX_LINES, Input

log = logging.getLogger(__name__)

PROTEIN, DNA, RNA = "ACDEFGHIKLMNPQRSTVWY-", "ACGT-", "ACGU-"
_RESIDUES = re.compile(r"[A-Za-z.*?~\s-]+")
_GAPS = str.maketrans(".~", "--")


class Entry(NamedTuple):
    line: int
    name: str
    letters: str


def recognises(data: Input) -> bool:
    """Names over letters. Under the names of glyphs there are only #, . and ?."""
    lines = [text for line in data.first_lines if (text := line.strip()) and text[0] != ";"]
    start = next((at for at, line in enumerate(lines) if not line.startswith("# ")), 0)
    body = [line for line in lines[start : start + PREFIX_LINES] if line[0] != ">"]
    spelt = sum(bool(_RESIDUES.fullmatch(line) and line.strip(".? ")) for line in body)
    drawn = any(re.fullmatch(r"[.? ]*#[#.? ]*", line) for line in body)
    return 0 < len(body) <= 2 * spelt and lines[start][0] == ">" and not drawn


def read(data: Input, context: ReadContext) -> Table:
    groups = filter(None, _entries(data))
    if not (first := next(groups, None)):
        raise RbmError(f"{context.name} holds no sequences.")
    if not first[0].letters:
        raise RbmError(f"{_place(first[0], context)} is empty. Remove it.")
    alphabet = _stored_alphabet(context) or _alphabet("".join(entry.letters for entry in first))
    chunks = _chunks(chain([first], groups), first[0], alphabet, context)
    return Table(context.name, len(first[0].letters), chunks, "sequence at line", alphabet=alphabet)


def _stored_alphabet(context: ReadContext) -> str | None:
    coding = context.coding
    block = coding.blocks[0] if coding and coding.layout == "fasta" else None
    return "".join(block.categories) if isinstance(block, Categories) else None


def _alphabet(letters: str) -> str:
    """Nucleotides may have a few ambiguity codes, but never E, F, I, L, P or Q."""
    residues = len(letters) - sum(map(letters.count, "-?X"))
    if re.search("[EFILPQ]", letters) or sum(map(letters.count, "ACGTUN")) < 0.9 * residues:
        return PROTEIN
    return RNA if letters.count("U") > letters.count("T") else DNA


def _entries(data: Input) -> Iterator[list[Entry]]:
    """The sequences that each block of text completes."""
    start, title = 0, ""
    parts: list[str] = []
    for lines in chain(data.numbered_lines(), [[(0, ">")]]):
        finished = []
        for number, line in lines:
            if line.startswith(">"):
                if start:
                    letters = "".join(parts).upper().translate(_GAPS).removesuffix("*")
                    finished.append(Entry(start, title, letters))
                start, title, parts = number, unescape(line.lstrip(">").strip()), []
            elif start and _RESIDUES.fullmatch(line):
                parts.extend(line.split())
            elif line and line[0] not in ";#":
                stray = _RESIDUES.sub("", line)[:1]
                cause = f"{quoted(stray)} is no residue or gap" if start else "expected >NAME"
                raise RbmError(f"{data.name}, line {number}: {cause}. Correct or remove the line.")
        yield finished


def _chunks(
    groups: Iterator[list[Entry]], first: Entry, alphabet: str, context: ReadContext
) -> Iterator[Chunk]:
    known, replaced = alphabet + "?", 0
    synonyms = {DNA: ("U", "T"), RNA: ("T", "U")}.get(alphabet, ("", ""))
    for entries in groups:
        _check_aligned(entries, first, context)
        text = "".join(entry.letters for entry in entries)
        if len(missing := (context.options.missing or "").upper()) == 1:
            text = text.replace(missing, "?")
        if not context.verbatim:
            _check_kind(text, alphabet, context)
            text, count = re.subn(f"[^{re.escape(known)}]", "-", text.replace(*synonyms))
            replaced += count
        cells = np.array(list(text), object).reshape(len(entries), -1)
        yield Chunk(cells, [entry.line for entry in entries], tuple(e.name for e in entries))
    if replaced:
        log.warning(
            "%s: %d letters outside %s are read as gaps. To make one unknown, pass --missing %s.",
            *(context.name, replaced, alphabet, "X" if alphabet == PROTEIN else "N"),
        )


def _check_kind(letters: str, alphabet: str, context: ReadContext) -> None:
    if alphabet in (DNA, RNA) and (amino := re.search("[EFILPQ]", letters)):
        raise RbmError(
            f"{context.name} holds the amino acid {amino[0]}, where nucleotides ({alphabet}) "
            "are expected. Check the file and the model."
        )


def _check_aligned(entries: list[Entry], first: Entry, context: ReadContext) -> None:
    for entry in entries:
        if len(entry.letters) != len(first.letters):
            raise RbmError(
                f"{_place(entry, context)} has {len(entry.letters)} sites, but "
                f"{quoted(first.name)} has {len(first.letters)}. Align the sequences first."
            )


def _place(entry: Entry, context: ReadContext) -> str:
    return f"{context.name}, line {entry.line}: the sequence {quoted(entry.name)}"
