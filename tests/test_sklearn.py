import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.neural_network import BernoulliRBM as TheirRBM
from sklearn.utils.estimator_checks import check_estimator

from rbmcli import sklearn
from rbmcli.sklearn import BernoulliRBM

PARAMETERS = ("components_", "intercept_hidden_", "intercept_visible_")
PATTERNS = np.kron(np.eye(3), np.ones(3))
ROWS = np.tile(PATTERNS, (31, 1))


def fitted(rows=ROWS, **settings):
    return BernoulliRBM(**{"n_components": 6, "random_state": 0} | settings).fit(rows)


def test_it_passes_the_estimator_checks():
    check_estimator(BernoulliRBM(4, n_iter=2), on_skip=None)


def test_it_has_the_arguments_and_attributes_of_the_original():
    assert BernoulliRBM().get_params() == TheirRBM().get_params()
    ours, theirs = fitted(), TheirRBM(6).fit(ROWS)
    for name in (*PARAMETERS, "h_samples_"):
        assert getattr(ours, name).shape == getattr(theirs, name).shape
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_the_same_parameters_give_the_features_of_the_original(form):
    ours, theirs = fitted(), TheirRBM(6, random_state=0).fit(ROWS)
    for name in PARAMETERS:
        setattr(ours, name, getattr(theirs, name))
    assert np.allclose(ours.transform(form(ROWS)), theirs.transform(ROWS))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_scores_average_to_the_exact_pseudo_likelihood(form):
    rbm, draws = fitted(), 200

    def log_weight(rows):
        fields = rows @ rbm.components_.T + rbm.intercept_hidden_
        return rows @ rbm.intercept_visible_ + np.logaddexp(0, fields).sum(axis=-1)

    flipped = abs(PATTERNS[:, None] - np.eye(9))
    terms = -9 * np.logaddexp(0, log_weight(flipped) - log_weight(PATTERNS)[:, None])
    rows = form(PATTERNS)
    scores = np.array([rbm.set_params(random_state=n).score_samples(rows) for n in range(draws)])
    assert np.isclose(scores[..., None], terms).any(axis=-1).all()
    assert (abs(scores.mean(0) - terms.mean(1)) < 4 * terms.std(1) / np.sqrt(draws)).all()


def share_kept_by_a_sweep(rbm):
    return (rbm.gibbs(ROWS) == ROWS).mean()


def test_fit_learns_the_patterns():
    assert share_kept_by_a_sweep(fitted(n_iter=0)) < 0.7
    assert share_kept_by_a_sweep(fitted(n_iter=100)) > 0.9


def test_partial_fit_learns_the_patterns():
    rbm = BernoulliRBM(6, learning_rate=0.5, random_state=0)
    for _ in range(200):
        rbm.partial_fit(PATTERNS)
    assert share_kept_by_a_sweep(rbm) > 0.9


def test_a_step_follows_the_plain_gradient_times_the_learning_rate():
    rbm = fitted(n_iter=0, learning_rate=0.1)
    rbm.intercept_visible_[:] = -50  # The chains stay at zero.
    weights, hidden = rbm.components_.copy(), rbm.transform(ROWS)
    rbm.partial_fit(ROWS)
    assert np.allclose(rbm.components_ - weights, 0.1 * hidden.T @ ROWS / len(ROWS), atol=5e-4)


def test_sparse_rows_in_small_chunks_give_the_same_model(monkeypatch):
    dense = fitted()
    monkeypatch.setattr(sklearn, "_CHUNK_CELLS", 200)
    assert np.array_equal(fitted(sparse.coo_array(ROWS)).components_, dense.components_)


def test_sparse_rows_are_never_dense_all_at_once(monkeypatch):
    fitted()
    monkeypatch.setattr(sklearn, "_CHUNK_CELLS", 20_000)
    rows = sparse.eye_array(1200, format="csr")
    tracemalloc.start()
    rbm = fitted(rows, n_iter=1, batch_size=30).partial_fit(rows)
    rbm.transform(rows), rbm.score_samples(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 1200**2


def test_a_pickled_model_goes_on_learning_alike():
    rbm = fitted()
    copy = pickle.loads(pickle.dumps(rbm))
    assert np.array_equal(copy.partial_fit(ROWS).components_, rbm.partial_fit(ROWS).components_)


def test_verbose_reports_each_epoch_and_changes_nothing(capsys):
    assert np.array_equal(fitted(verbose=True).components_, fitted().components_)
    assert len(capsys.readouterr().out.splitlines()) == 10


@pytest.mark.parametrize("name", ["n_components", "learning_rate", "batch_size", "n_iter"])
def test_a_negative_argument_is_refused(name):
    with pytest.raises(ValueError, match=name):
        fitted(**{name: -1})
