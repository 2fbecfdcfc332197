"""Strict JSON, in which NaN and infinity are null."""

import json
import math
from collections.abc import Mapping
from typing import Any


def strict_json(item: Mapping[str, Any]) -> str:
    try:
        return json.dumps(item, allow_nan=False, default=lambda value: value.tolist())
    except ValueError:  # Only then is the slow search for NaN and infinity needed.
        return json.dumps(plain(item))


def plain(value: Any) -> Any:
    """Python's own types throughout, with None for numbers that JSON cannot hold."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
