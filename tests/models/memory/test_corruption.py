import numpy as np
import pytest

from rbmcli.models.memory.corruption import Damage, corrupt

BITS = np.random.default_rng(0).integers(0, 2, (2000, 100)).astype(np.float32)


@pytest.mark.parametrize(
    ("flip", "mask", "flips", "masks"),
    [(0.1, 0, 10, 0), (0.145, 0.304, 15, 30), (1, 0, 100, 0), (0, 1, 0, 100), (0.004, 0, 0, 0)],
)
def test_every_row_gets_exactly_its_share(flip, mask, flips, masks):
    probes = corrupt(BITS, Damage(flip, mask), seed=1)
    assert set((probes == 1 - BITS).sum(axis=1)) == {flips}
    assert set(np.isnan(probes).sum(axis=1)) == {masks}


def test_every_cell_is_as_likely_to_flip():
    shares = (corrupt(BITS, Damage(0.2), seed=2) != BITS).mean(axis=0)
    assert np.abs(shares - 0.2).max() < 4.5 * np.sqrt(0.2 * 0.8 / len(BITS))


def test_unknown_cells_stay_unknown_and_use_up_no_flips():
    masked = corrupt(BITS, Damage(mask=0.5), seed=3)
    probes = corrupt(masked, Damage(0.2), seed=3)
    assert (np.isnan(probes) == np.isnan(masked)).all()
    assert set((probes == 1 - BITS).sum(axis=1)) == {20}


def test_a_row_depends_on_the_seed_and_its_number_only():
    whole = corrupt(BITS, Damage(0.2), seed=4)
    assert (corrupt(BITS[77:90], Damage(0.2), seed=4, first_row=77) == whole[77:90]).all()
    assert (corrupt(BITS, Damage(0.2), seed=5) != whole).any()
