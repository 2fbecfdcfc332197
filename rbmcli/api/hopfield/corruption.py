"""Making probes, which needs no model."""

from typing import Any

from rbmcli.api.destination import Destination
from rbmcli.io.reading import ReadOptions, stream_rows
from rbmcli.models.memory.corruption import Damage, corrupt_rows
from rbmcli.options import UsageError, gather


def corrupt(
    data: str, destination: Destination, flip: float | None, mask: float | None, **values: Any
) -> None:
    destination.check(data)
    if flip is None and mask is None:
        raise UsageError("Say how much to damage with --flip or --mask, as in --flip 0.1.")
    flip, mask = flip or 0.0, mask or 0.0
    if flip + mask > 1:
        raise UsageError("--flip and --mask add up to more than 1. No cell gets both.")
    with stream_rows(data, gather(ReadOptions, values), allow_missing=True) as patterns:
        probes = corrupt_rows(patterns, Damage(flip, mask), values["repeat"], values["seed"])
        destination.send_rows(probes, patterns.coding, patterns.kept_names)
