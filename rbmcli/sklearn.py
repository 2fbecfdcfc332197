"""A stand-in for `sklearn.neural_network.BernoulliRBM`, trained by rbmcli's kernels."""

import time
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import expit, log_expit

from rbmcli.api import PlainPcd

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import check_random_state, check_scalar
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("rbmcli.sklearn needs an extra: pip install 'rbmcli[sklearn]'") from error

# About this many cells of the input are dense at a time.
_CHUNK_CELLS = 1 << 22


class BernoulliRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An RBM with binary units, for rows of values from 0 to 1, dense or sparse.

    It learns by persistent contrastive divergence in float32: `n_iter` passes
    over the rows, in order, `batch_size` at a time, with `batch_size` chains.

    Fitting sets `components_` (hidden × visible), `intercept_hidden_`, `intercept_visible_`
    and `h_samples_`, the chains' hidden states. They are the whole model, and may be assigned.
    """

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: float = 0.1,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from fresh weights."""
        rows = self._begin(X)
        learner = self._learner(min(self.batch_size, rows.shape[0]))
        for epoch in range(self.n_iter):
            started = time.perf_counter()
            self._learn(learner, rows)
            if self.verbose:
                self._report(learner, rows, epoch + 1, time.perf_counter() - started)
        self._keep_parameters(learner)
        self._keep_chains(learner)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one update from these rows, or a few if they hold millions of cells."""
        rows = self._rows(X) if hasattr(self, "components_") else self._begin(X)
        updates = -(-rows.shape[0] // _chunk_rows(rows))
        learner = self._learner(-(-rows.shape[0] // updates))
        self._learn(learner, rows)
        self._keep_parameters(learner)
        self._keep_chains(learner)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """The probability that each hidden unit is on, given each row."""
        rows = self._rows(X)
        return np.asarray(expit(self._hidden_field(rows)), rows.dtype)

    def gibbs(self, v: Any) -> NDArray[Any]:
        """Boolean visible states, one sweep on from `v`."""
        check_is_fitted(self)
        return self._draw_visible(self._draw_hidden(v if issparse(v) else np.asarray(v)))

    def score_samples(self, X: Any) -> NDArray[Any]:
        """Each row's pseudo-log-likelihood, estimated from one column chosen at random."""
        return self._pseudo_log_likelihoods(self._rows(X), check_random_state(self.random_state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _rows(self, X: Any, first: bool = False) -> Any:
        if not first:
            check_is_fitted(self)
        floats = (np.float64, np.float32)
        return validate_data(self, X, reset=first, accept_sparse="csr", dtype=floats)

    def _begin(self, X: Any) -> Any:
        """Check the arguments and the rows, and start from small random weights."""
        for name, least in (("n_components", 1), ("batch_size", 1), ("n_iter", 0)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        check_scalar(self.learning_rate, "learning_rate", Real)
        if not 0 < self.learning_rate < np.inf:
            raise ValueError(f"learning_rate must be above 0, not {self.learning_rate}.")
        rows = self._rows(X, first=True)
        self.random_state_ = check_random_state(self.random_state)
        shape = (self.n_components, rows.shape[1])
        # Fields of this size, at any width, tell the hidden units apart from the first update.
        spread = 0.5 / np.sqrt(shape[1])
        self.components_ = self.random_state_.normal(0, spread, shape).astype(rows.dtype)
        self.intercept_hidden_ = np.zeros(shape[0], rows.dtype)
        self.intercept_visible_ = np.zeros(shape[1], rows.dtype)
        self.h_samples_ = np.zeros((self.batch_size, shape[0]), rows.dtype)
        return rows

    def _learner(self, batch: int) -> PlainPcd:
        seed = int(self._random().randint(2**31 - 1))
        parameters = self.components_.T, self.intercept_visible_, self.intercept_hidden_
        return PlainPcd(parameters, self._draw_visible(self.h_samples_), batch, seed)

    def _learn(self, learner: PlainPcd, rows: Any) -> None:
        for batches in _batches(rows, learner.batch_size):
            learner.learn(batches, float(self.learning_rate))

    def _keep_parameters(self, learner: PlainPcd) -> None:
        learnt = [array.astype(self.components_.dtype) for array in learner.parameters()]
        weights, self.intercept_visible_, self.intercept_hidden_ = learnt
        self.components_ = weights.T

    def _keep_chains(self, learner: PlainPcd) -> None:
        self.h_samples_ = self._draw_hidden(learner.chains()).astype(self.components_.dtype)

    def _report(self, learner: PlainPcd, rows: Any, epoch: int, seconds: float) -> None:
        self._keep_parameters(learner)
        score = self._pseudo_log_likelihoods(rows, np.random.RandomState(0)).mean()
        print(f"epoch {epoch}: pseudo-log-likelihood {score:.2f}, {seconds:.2f} s")

    def _pseudo_log_likelihoods(self, rows: Any, random: np.random.RandomState) -> NDArray[Any]:
        count, width = rows.shape
        chosen = _random_columns(rows, random)
        flip = 1 - 2 * np.asarray(rows[np.arange(count), chosen], np.float64).ravel()
        field = self._hidden_field(rows)
        flipped_field = field + flip[:, None] * self.components_.T[chosen]
        rise = (log_expit(-flipped_field) - log_expit(-field)).sum(axis=1)
        return np.asarray(width * log_expit(rise - flip * self.intercept_visible_[chosen]))

    def _hidden_field(self, rows: Any) -> NDArray[Any]:
        return np.asarray(rows @ self.components_.T + self.intercept_hidden_)

    def _draw_hidden(self, visible: Any) -> NDArray[Any]:
        return self._draw(self._hidden_field(visible))

    def _draw_visible(self, hidden: NDArray[Any]) -> NDArray[Any]:
        return self._draw(hidden @ self.components_ + self.intercept_visible_)

    def _draw(self, field: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self._random().random_sample(field.shape) < expit(field))

    def _random(self) -> Any:
        if not hasattr(self, "random_state_"):  # The parameters were assigned, not fitted.
            self.random_state_ = check_random_state(self.random_state)
        return self.random_state_


def _random_columns(rows: Any, random: np.random.RandomState) -> NDArray[Any]:
    """A column for each row, by a random hash of its values, so that its place plays no part."""
    prime = 2**31 - 1
    factors = random.randint(prime, size=rows.shape[1] + 1).astype(np.int64)
    hashes = (rows * 255).astype(np.int64) @ factors[1:] + factors[0]
    return np.asarray(hashes % prime % rows.shape[1])


def _chunk_rows(rows: Any) -> int:
    return max(1, _CHUNK_CELLS // int(rows.shape[1]))


def _batches(rows: Any, size: int) -> Iterator[NDArray[Any]]:
    """Stacks of dense batches, in order. The first rows fill up the last batch."""
    count, width = rows.shape
    places = np.arange(-(-count // size) * size) % count
    step = max(1, _chunk_rows(rows) // size) * size
    for start in range(0, len(places), step):
        chunk = rows[places[start : start + step]].astype(np.float32, copy=False)
        yield (chunk.toarray() if issparse(chunk) else chunk).reshape(-1, size, width)
