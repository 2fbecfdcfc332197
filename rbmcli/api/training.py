"""Making an RBM: by training, or from another tool's weights."""

from dataclasses import asdict, replace

from rbmcli.core.coding import Coding
from rbmcli.io.data import ReadOptions, Source, read_dataset
from rbmcli.io.foreign_rbm import read_foreign_rbm
from rbmcli.io.models import Model
from rbmcli.rbm.model import RBM
from rbmcli.rbm.partition import cheap_log_z
from rbmcli.rbm.path import fit_base_bias
from rbmcli.rbm.training import trainer
from rbmcli.rbm.training.settings import Settings


def train(data: Source, settings: Settings, reading: ReadOptions, command: str) -> Model[RBM]:
    dataset = read_dataset(data, reading)
    history = {
        "command": command,
        "seed": settings.seed,
        "rows": len(dataset.rows),
        "settings": asdict(settings),
    }
    rbm = trainer.train(dataset.rows, settings)
    return Model(replace(rbm, log_z=cheap_log_z(rbm)), dataset.coding, history)


def import_rbm(source: str, shape: tuple[int, int] | None, command: str) -> Model[RBM]:
    rbm = read_foreign_rbm(source)
    coding = Coding.bits(rbm.units, shape)
    return Model(replace(rbm, base_bias=fit_base_bias(rbm)), coding, {"command": command})
