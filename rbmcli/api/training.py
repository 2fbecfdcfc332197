"""Training an RBM."""

from dataclasses import asdict

from rbmcli.io.data import ReadOptions, Source, read_dataset
from rbmcli.io.models import Model
from rbmcli.rbm.model import RBM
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
    return Model(trainer.train(dataset.rows, settings), dataset.coding, history)
