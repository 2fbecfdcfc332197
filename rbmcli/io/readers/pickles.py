"""The plain data in a pickle. Its opcodes are only listed: nothing is imported or called."""

import pickletools
from typing import Any

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = ("INT", "LONG", "FLOAT", "STRING", "UNICODE", "BYTES")


class Opaque:
    """Stands for an object that only running the pickle could build."""

    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts


def plain_data(pickle: bytes) -> Any:
    """Numbers, texts and sequences (as lists). An object with a state is that state."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    for opcode, argument, _ in pickletools.genops(pickle):
        name = opcode.name
        if name == "MARK":
            marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo[argument])
        elif name != "STOP":
            needs = opcode.stack_before
            if pickletools.markobject in needs:
                start = marks.pop() - (len(needs) - 2)
            else:
                start = len(stack) - len(needs)
            taken = stack[start:]
            stack[start:] = [_result(name, argument, taken)] if opcode.stack_after else []
    return stack[-1]


def _result(name: str, argument: Any, taken: list[Any]) -> Any:
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if any(kind in name for kind in _LITERALS):
        return argument
    if "LIST" in name or "TUPLE" in name:
        return taken
    if name.startswith("APPEND") and isinstance(taken[0], list):
        taken[0].extend(taken[1:])
        return taken[0]
    return taken[1] if name == "BUILD" else Opaque(taken)
