import json

import pytest

from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import PIXELS, Bits

NAMED = Coding(4, (3, 1), (Bits(2, PIXELS),), names=("a", "b"))
GLYPHS = Coding(6, tuple(range(6)), (Bits(6),), shape=(2, 3), layout="glyphs")


@pytest.mark.parametrize(
    ("coding", "phrase"),
    [
        (Coding.bits(4, (2, 2)), "2x2 images of 0/1"),
        (Coding.spins(3), "3 columns of -1/1"),
        (NAMED, "2 of 4 named columns of 0/255"),
        (GLYPHS, "2x3 glyphs"),
    ],
)
def test_description_survives_json(coding, phrase):
    restored = Coding.from_json(json.loads(json.dumps(coding.to_json())))
    assert restored == coding
    assert restored.describe() == phrase


def test_stored_form_stays_as_released():
    assert json.loads(json.dumps(NAMED.to_json())) == {
        "layout": "table",
        "width": 4,
        "columns": [3, 1],
        "names": ["a", "b"],
        "shape": None,
        "blocks": [{"type": "binary", "count": 2, "levels": [0, 255]}],
        "label": None,
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"blocks": [{"type": "poisson", "count": 2}]}, "Upgrade"),
        ({"columns": [0]}, "damaged"),
        ({"width": 2}, "damaged"),
        ({"blocks": None}, "damaged"),
        ({"shape": [3, 3]}, "9 pixels"),
    ],
)
def test_unusable_stored_form_is_refused(change, message):
    with pytest.raises(RbmError, match=message):
        Coding.from_json(NAMED.to_json() | change)
