"""The group of an MPI job's ranks."""

import os

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.group import Group, Value


class MpiGroup(Group):
    def __init__(self) -> None:
        try:
            from mpi4py import MPI
        except (ImportError, RuntimeError) as error:
            raise RbmError(
                "--mpi needs mpi4py and MPI. In a clone: pip install '.[mpi]'"
            ) from error
        self._world, self._in_place = MPI.COMM_WORLD, MPI.IN_PLACE
        self.rank, self.size = self._world.rank, self._world.size
        neighbours = self._world.Split_type(MPI.COMM_TYPE_SHARED)
        self.cores_each = max((os.cpu_count() or 1) // neighbours.Get_size(), 1)

    def gather(self, value: Value) -> list[Value]:
        return self._world.allgather(value)

    def broadcast(self, value: Value) -> Value:
        result: Value = self._world.bcast(value)
        return result

    def add_up(self, array: Floats) -> None:
        self._world.Allreduce(self._in_place, array)

    def abort(self, status: int) -> None:
        self._world.Abort(status)
        os._exit(status)  # Some libraries return from Abort before the job has ended.
