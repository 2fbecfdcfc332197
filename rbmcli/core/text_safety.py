"""Users' text stays text: never a terminal escape, never a spreadsheet formula."""

import re

# Control characters, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4})")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def printable(text: str) -> str:
    """The text with its control characters spelt out, as in \\x1b."""
    return _UNSAFE.sub(lambda match: _spell(ord(match[0])), text)


def escape(text: str) -> str:
    """Like `printable`, and undone exactly by `unescape`."""
    return printable(_ESCAPE.sub(lambda m: rf"\x5c{m[1]}" if _meaning(m) else m[0], text))


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _meaning(match) or match[0], text)


def to_cell(text: str) -> str:
    """A CSV cell. An apostrophe keeps a spreadsheet from running it."""
    text = escape(text)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    if re.search(r'[,;|"#\s]', text):
        text = '"' + text.replace('"', '""') + '"'
    return text


def from_cell(cell: str) -> str:
    """The text of a cell that a CSV parser has unquoted."""
    cell = cell.strip()
    return unescape(cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell)


def _spell(code: int) -> str:
    return rf"\x{code:02x}" if code < 256 else rf"\u{code:04x}"


def _meaning(match: re.Match[str]) -> str | None:
    character = chr(int(match[1][1:], 16))
    return character if character == "\\" or _UNSAFE.match(character) else None
