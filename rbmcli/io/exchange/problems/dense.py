"""A full weight matrix, as a text table or an array."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, decimal
from rbmcli.io.exchange.problems.weights import check_square, matrix_terms
from rbmcli.io.readers import READERS, choose_reader
from rbmcli.io.reading import table_numbers


def read(file: ProblemFile) -> Terms:
    reader = choose_reader(file.data, file.context)
    if reader is READERS["csv"]:
        for line in file.data.first_lines:
            file.line += 1
            file.read_comment(line)
    weights = table_numbers(reader.read(file.data, file.context), file.context.options)
    check_square(file.name, *weights.shape)
    return matrix_terms(file.name, weights)


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    upper = csr_array((-terms.values, (terms.rows, terms.columns)), shape=(terms.units,) * 2)
    weights = upper + upper.T
    yield from commented("#", comments)
    for unit in range(terms.units):
        yield ",".join(map(decimal, np.ravel(weights[[unit]].toarray()).tolist()))
