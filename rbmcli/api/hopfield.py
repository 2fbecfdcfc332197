"""The files that storing a memory reads."""

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.table import Table
from rbmcli.io.files import display_name
from rbmcli.io.reading import read_numbers


def read_thresholds(source: str | Table, units: int) -> Floats:
    numbers = read_numbers(source)
    if numbers.size != units:
        name = source.name if isinstance(source, Table) else display_name(source)
        raise RbmError(
            f"{name} holds {numbers.size} thresholds, but the patterns have "
            f"{units} units. Give one for each unit."
        )
    return numbers.ravel()
