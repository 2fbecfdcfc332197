"""Rules of the layout that import-linter cannot see."""

import re
from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "rbmcli"


def matches(pattern, *folders):
    files = (path for folder in folders for path in (PACKAGE / folder).rglob("*.py"))
    return [found for path in files for found in re.findall(pattern, path.read_text("utf-8"), re.M)]


def test_model_code_names_options_by_their_declarations():
    assert matches(r".*--[a-z].*", "options")
    assert matches(r".*--[a-z].*", "models", "training", "mcmc", "backends", "units") == []


def test_no_two_classes_share_a_name():
    counts = Counter(matches(r"^class _?(\w+)", "."))
    assert max(counts.values()) == 1, counts.most_common(5)
