"""A first line is never lost in silence when a model's coding says what rows look like."""

import logging

import pytest

from rbmcli.core.errors import RbmError
from rbmcli.io.reading import ReadOptions, Typing, read_dataset

WORDS = "white,clay,hedge\nblue,peat,marsh\n" * 10
RATINGS = "".join(f"{n % 5},{(n + 2) % 5},{(n + 4) % 5}\n" for n in range(20))


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level(logging.INFO, "rbmcli")

    def read_text(text, coding=None, **options):
        caplog.clear()
        path = tmp_path / "data.csv"
        path.write_text(text)
        return read_dataset(path, ReadOptions(**options), coding=coding, typing=Typing())

    return read_text


@pytest.mark.parametrize("header", ["", "colour,soil,species\n"])
@pytest.mark.parametrize("first", ["White,Clay,Hedge", "clay,hedge,white"])
def test_a_faulty_first_row_is_refused(read, header, first):
    coding = read(header + WORDS).coding
    with pytest.raises(RbmError, match="line 1, column 1"):
        read(f"{first}\n{WORDS}", coding)


def test_a_header_that_the_model_cannot_confirm_is_announced(read, caplog):
    assert len(read("pink,loam,dune\n" + WORDS, read(WORDS).coding).rows) == 20
    assert "--no-header" in caplog.text


@pytest.mark.parametrize("first", ["2,3,4", "4,2,3", "1,2,3"])
def test_ratings_above_rows_of_low_ratings_are_a_row(read, first):
    assert len(read(f"{first}\n0,1,1\n1,0,0\n", read(RATINGS).coding).rows) == 3


def test_counting_ratings_are_not_dropped_in_silence(read, caplog):
    read("0,1,2\n3,3,3\n", read(RATINGS).coding)
    assert "line 1 could be names or values" in caplog.text


def test_a_guessed_label_column_is_announced(read, caplog):
    coding = read("1,0,1,0\n0,1,0,1\n" * 5, ignore="1", labels="4").coding
    read("1,0,1\n", coding)
    assert "last column is read as the label" in caplog.text
    read("1,0,1\n", coding, ignore="1")
    assert "label" not in caplog.text


def test_blank_labels_are_refused_with_the_remedy(read, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("a\n\nb\na\nb\n")
    with pytest.raises(RbmError, match=r"4 labels for 5 rows.*\?"):
        read("0,1\n" * 5, labels=str(labels))
    labels.write_text("a\n?\nb\na\nb\n")
    assert len(read("0,1\n1,0\n" * 2 + "0,1\n", labels=str(labels)).rows) == 5


@pytest.mark.parametrize("text", ["0,1,1\n1,0\n", "0,1\n1,0,1\n", "0 1 1\n1 0\n", "0,1,1\n1\n"])
def test_a_ragged_pair_is_blamed_on_its_second_line(read, text):
    with pytest.raises(RbmError, match="line 2: expected"):
        read(text)


def test_no_header_reaches_a_file_of_labels(read, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("rare\n" + "a\nb\n" * 2)
    data = read("0,1\n1,0\n" * 2 + "0,1\n", labels=str(labels), header=False)
    assert data.coding.label.categories == ("a", "b", "rare")
