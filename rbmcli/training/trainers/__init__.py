"""The trainers: each finds the model's half of the gradient in its own way."""

from rbmcli.training.trainers.base import Trainer
from rbmcli.training.trainers.contrastive import ContrastiveDivergence, Persistent
from rbmcli.training.trainers.exact import Exact
from rbmcli.training.trainers.stratified import Stratified
from rbmcli.training.trainers.tempered import ParallelTempering, TrajectoryTempering

TRAINERS: dict[str, type[Trainer]] = {
    "cd": ContrastiveDivergence,
    "pcd": Persistent,
    "stratified": Stratified,
    "pt": ParallelTempering,
    "ptt": TrajectoryTempering,
    "exact": Exact,
}


def plain_methods() -> str:
    *others, last = (name for name, kind in TRAINERS.items() if kind.is_plain)
    return f"{', '.join(others)} or {last}"
