"""Reporting log Z, and any doubt about it."""

import logging
from typing import Any

from rbmcli.core.log_z import Effort, LogZ

log = logging.getLogger(__name__)


def warn_of_doubt(log_z: LogZ, effort: Effort) -> None:
    longer = f"--max-steps {10 * (log_z.steps or 0)}"
    if not log_z.reliable:
        log.warning(
            "log Z is not reliable: %s, so likelihoods may be too high. "
            "Try %s, or --method exact if the network, or one layer, has under 30 units.",
            *(log_z.doubt, longer),
        )
    elif log_z.stderr > effort.precision:
        log.info("log Z has a standard error of %.2g nats; %s would lower it", log_z.stderr, longer)


def log_z_report(log_z: LogZ) -> dict[str, Any]:
    return {
        "log_z": log_z.value,
        "log_z_stderr": log_z.stderr,
        "log_z_reverse": log_z.reverse,
        "ais_steps": log_z.steps,
        "reliable": log_z.reliable,
    }
