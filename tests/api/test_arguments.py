import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

import rbmcli
from rbmcli.core.workers import thread_count
from rbmcli.models.rbm.model import RbmModel

BITS = (np.random.default_rng(0).random((30, 6)) < 0.5).astype(int)


@pytest.fixture(scope="module")
def model():
    return rbmcli.train(BITS, hidden=3, updates=20, seed=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: rbmcli.train(BITS, hidden=0), "hidden: "),
        (lambda _: rbmcli.train(BITS, hidden=[]), "hidden: "),
        (lambda _: rbmcli.train(BITS, hidden=[3, 2.5]), "hidden: "),
        (lambda _: rbmcli.train(BITS, epochs=2.5), "epochs: "),
        (lambda _: rbmcli.train(BITS, learning_rate=np.nan), "learning_rate: "),
        (lambda _: rbmcli.train(BITS, method="gibbs"), "method: "),
        (lambda _: rbmcli.train(BITS, shape=(6,)), "shape: "),
        (lambda _: rbmcli.train(BITS, epochs=1, updates=1), "not both"),
        (lambda _: rbmcli.train(BITS, label_weight=1), "needs --labels"),
        (lambda _: rbmcli.train(BITS, labels=[0, 1]), "2 labels for 30 rows"),
        (lambda _: rbmcli.train([[0, 1], [1]]), "different lengths"),
        (lambda _: rbmcli.train(None), "must be an array"),
        (lambda _: rbmcli.train(BITS[:0]), "no rows"),
        (lambda _: rbmcli.store(BITS, thresholds=[1, 2]), "2 thresholds, but .* have 6 units"),
        (lambda _: rbmcli.store(BITS, thresholds=np.inf), "not a finite"),
        (lambda _: rbmcli.recall(rbmcli.store(BITS), BITS, update="x"), "update: "),
        (lambda _: rbmcli.recall(rbmcli.store(BITS), BITS, order="x"), "order: "),
        (lambda _: rbmcli.recall(rbmcli.store(BITS), BITS, max_sweeps=0), "max_sweeps: "),
        (lambda _: rbmcli.anneal(rbmcli.store(BITS), steps=0), "steps: "),
        (lambda _: rbmcli.anneal(rbmcli.store(BITS), time_limit=np.nan), "time_limit: "),
        (lambda _: rbmcli.anneal(rbmcli.store(BITS), order="back"), "order: "),
        (lambda _: rbmcli.load("absent.h5"), "Cannot read absent.h5"),
        (lambda _: rbmcli.anneal(rbmcli.store(BITS, rule="exponential")), "dense memory"),
        (lambda _: rbmcli.sample(rbmcli.store(BITS, rule="exponential")), 'rule="projection"'),
        (lambda _: rbmcli.sample(rbmcli.store(BITS[:1]), sampler="ptt"), "sampler: "),
        (lambda _: rbmcli.sample(rbmcli.store(BITS[:1]), given={"1": 1}), "does not apply"),
        (lambda m: rbmcli.sample(m, steps=None), "steps: "),
        (lambda m: rbmcli.sample(m, threads=0), "threads: "),
        (lambda m: rbmcli.sample(m, given="1=1"), "must map"),
        (lambda m: rbmcli.score(BITS, m), "model comes first"),
        (lambda m: rbmcli.score(m, BITS[:, :5]), "has 5 columns"),
        (lambda m: rbmcli.evaluate(m), "needs data"),
        (lambda m: rbmcli.evaluate(m, BITS, temperature=2), "does not apply"),
        (lambda m: rbmcli.classify(m, BITS), "no labels"),
        (lambda m: rbmcli.recall(m, BITS), "for hopfield models"),
    ],
)
def test_bad_arguments(model, call, message):
    with pytest.raises(rbmcli.RbmError, match=message):
        call(model)


def test_a_mistyped_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="hiden"):
        rbmcli.train(BITS, hiden=3)


@pytest.mark.parametrize("form", [np.ndarray.tolist, sparse.csr_array, lambda a: a.astype(object)])
def test_forms_of_one_array_agree(model, form):
    assert np.array_equal(rbmcli.score(model, form(BITS)), rbmcli.score(model, BITS))


def test_masked_cells_are_missing(model):
    mask = np.eye(30, 6, dtype=bool)
    found = rbmcli.impute(model, np.ma.array(BITS, mask=mask), probabilities=True)
    expected = rbmcli.impute(model, np.where(mask, np.nan, BITS), probabilities=True)
    assert np.array_equal(found, expected)


def test_a_frame_keeps_its_names_words_and_label():
    pandas = pytest.importorskip("pandas")
    pets, sizes = np.array(["cat", "dog", "eel"] * 10), np.linspace(100, 200, 30)
    frame = pandas.DataFrame({"class": np.array(["a", "b"] * 15), "pet": pets, "size": sizes})
    model = rbmcli.train(frame, labels="class", hidden=2, updates=5, seed=1)
    assert model.columns == ("pet", "size")
    scores = rbmcli.score(model, frame)
    assert np.array_equal(rbmcli.score(model, frame[["size", "class", "pet"]]), scores)
    drawn = rbmcli.sample(model, steps=5, seed=1)
    named = pandas.DataFrame(drawn, columns=frame.columns)
    assert np.array_equal(rbmcli.score(model, drawn), rbmcli.score(model, named))
    ((label, pet, size),) = rbmcli.impute(model, [["a", None, 150.5]])
    assert (label, pet in pets, size) == ("a", True, 150.5)


def test_parameters_are_read_only(model):
    with pytest.raises(ValueError, match="read-only"):
        model.weights[0, 0] = 1
    with pytest.raises(AttributeError):
        model.weights = 0
    assert not hasattr(model, "thresholds")


def test_threads_hold_during_a_call_only(model, monkeypatch):
    def threads():
        blas = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
        return thread_count(), blas

    monkeypatch.setattr(RbmModel, "evaluate", lambda *_: threads())
    with threadpool_limits(2):
        before = threads()
        assert rbmcli.evaluate(model, BITS, threads=7) == (7, {1})
        assert threads() == before
