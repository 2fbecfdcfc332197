"""Sparse matrices, made dense a chunk of rows at a time."""

from pathlib import Path
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory
from rbmcli.data.table import Table
from rbmcli.io.readers import arrays


def read_npz(path: Path, name: str) -> Table:
    from scipy import sparse

    try:
        return sparse_table(sparse.load_npz(path), name)
    except (ValueError, KeyError, TypeError, NotImplementedError) as error:
        raise RbmError(f"{name} is not a sound SciPy sparse matrix: {error}.") from error


def sparse_table(matrix: Any, name: str) -> Table:
    arrays.require_sound_shape(matrix.shape, name)
    require_memory(4 * matrix.shape[0], f"The row index of {name}", "Use fewer rows.")
    if hasattr(matrix, "check_format"):  # SciPy's compiled code trusts the indices
        matrix.check_format(full_check=True)
    rows = (matrix if matrix.ndim == 2 else matrix.reshape(1, -1)).tocsr()
    return arrays.sliced_table(name, rows.shape, rows.dtype, lambda a, b: rows[a:b].toarray())
