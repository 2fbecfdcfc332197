import gzip

import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.data.column_types import Bits, Categories, Greys, Numbers, Spins
from rbmcli.data.encoders import encode_cell
from rbmcli.data.spelling import decode_cells
from rbmcli.io.readers import arrays
from rbmcli.io.reading import ReadOptions, Typing, read_dataset
from rbmcli.io.writers import Writer
from rbmcli.io.writers.cells import CodedRows

TABLE = """id,height,colour,smokes,stars,spin,group
1,1.5,red,yes,10,-1,b
2,2.5,blue,no,2,1,a
3,,red,no,2,1,a
4,2,Green,NA,10,-1,b
"""
CELLS = [
    [1.5, "red", 1, 10, -1, "b"],
    [2.5, "blue", 0, 2, 1, "a"],
    [None, "red", 0, 2, 1, "a"],
    [2, "Green", None, 10, -1, "b"],
]
GREYS = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 2, 3)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(source, coding=None, units=None, binarize=None, **options):
    if isinstance(source, str) and "\n" in source:
        with gzip.open("table.gz", "wt", encoding="utf-8", newline="") as file:
            file.write(source)
        source = "table.gz"
    typing = Typing(units, binarize)
    return read_dataset(
        source, ReadOptions(**options), coding=coding, typing=typing, allow_missing=True
    )


def values(data):
    return data.rows.take(slice(None))


def cells(data):
    return decode_cells(values(data), data.coding)


def test_each_column_gets_its_type(caplog):
    data = read(TABLE, labels="group")
    assert data.coding.blocks == (
        Numbers(1, (2.0,), (pytest.approx(6**-0.5),)),
        Categories(1, ("blue", "Green", "red")),
        Bits(1),
        Categories(1, ("2", "10")),
        Spins(1),
        Categories(1, ("a", "b")),
    )
    np.testing.assert_allclose(values(data)[0], [-(1.5**0.5), 0, 0, 1, 1, 0, 1, -1, 0, 1])
    assert cells(data) == CELLS
    assert '("id") as an identifier' in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t").replace("yes", "TRUE").replace("no", "False"),
        "\ufeffMy survey\r\n\r\n" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",10,", ",10.0,").replace("NA", "?").replace("yes", "1"),
    ],
)
def test_spellings_of_a_table_are_one_data_set(text):
    clean, other = read(TABLE), read(text)
    assert (other.coding, other.rows.digest()) == (clean.coding, clean.rows.digest())


def test_the_last_row_counts_and_chunks_do_not(monkeypatch):
    table = np.tile([[0.0, 1.0], [1.0, 0.0]], (10, 1))
    table[-1] = 7, 2.5
    whole = read(table)
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 4)
    assert read(table).coding == whole.coding
    assert [block.type for block in whole.coding.blocks] == ["categorical", "gaussian"]
    assert cells(read(table)) == table.tolist()


@pytest.mark.parametrize(("count", "kind"), [(20, Categories), (21, Numbers)])
def test_twenty_integers_are_categories(count, kind):
    assert isinstance(read(np.tile(np.arange(count), 2)[:, None]).coding.blocks[0], kind)


def test_units_override_the_rule_and_keep_an_identifier():
    blocks = read(TABLE, units="id=categorical,stars=gaussian,smokes=spin").coding.blocks
    assert (blocks[0].width, blocks[3], blocks[4].means) == (4, Spins(1, (0, 1)), (6.0,))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"units": "colour=gaussian"}, r'line 2, column 3 \("colour"\): "red" is not a number'),
        ({"units": "stars=binary"}, 'holds "10"'),
        ({"units": "real"}, "not one of binary"),
        ({"labels": "class"}, 'no column "class"'),
        ({"binarize": 99}, "does not divide"),
    ],
)
def test_impossible_choices_are_refused(choices, message):
    with pytest.raises(RbmError, match=message):
        read(TABLE, **choices)


def test_a_slip_among_numbers_is_named():
    with pytest.raises(RbmError, match=r'line 4, column 1 \("x"\): "1.O" is not a number'):
        read("x,y\n1.5,0\n2.5,1\n1.O,1\n0.5,0\n")


def test_greys_are_probabilities_unless_cut():
    data = read(GREYS)
    assert data.coding.blocks == (Greys(6, 255),)
    np.testing.assert_allclose(values(data), GREYS.reshape(4, 6) / 255, rtol=1e-6)
    assert (values(read(GREYS, binarize=100)) == (GREYS.reshape(4, 6) > 100)).all()


@pytest.mark.parametrize("binarize", [None, 100])
def test_bits_are_not_black_to_a_model_of_greys(binarize, caplog):
    bits = np.eye(6, dtype=np.uint8)
    assert (values(read(bits, read(GREYS, binarize=binarize).coding)) == bits).all()
    assert "1 is read as 255" in caplog.text


def test_a_stored_coding_matches_names_and_names_unseen_categories():
    coding = read(TABLE, labels="group").coding
    text = "spin,stars,smokes,colour,height\n1,2.0,NO,blue,2.5\n"
    assert cells(read(text, coding)) == [[2.5, "blue", 0, 2, 1, None]]
    with pytest.raises(RbmError, match=r'column 4 \("colour"\): "pink" .*: blue, Green, red'):
        read(text.replace("blue", "pink"), coding)


@pytest.mark.parametrize("labels", [np.array([2, 0, 1, 2]), np.eye(3)[[2, 0, 1, 2]]])
def test_labels_may_be_an_array_of_one_a_row(labels):
    np.save("labels.npy", labels)
    assert [row[-1] for row in cells(read(GREYS, labels="labels.npy"))] == [2, 0, 1, 2]
    for images in (GREYS[:3], np.tile(GREYS, (2, 1, 1))):
        with pytest.raises(RbmError, match=f"4 labels for {len(images)} rows"):
            read(images, labels="labels.npy")


@pytest.mark.parametrize("target", ["out.csv", "out.h5", "out.npz"])
@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (TABLE, "group"),
        (np.array([[3, 0, 1], [5, 1, 1], [3, 1, 0]]), "1"),
        (GREYS, None),
        (">a\nAC-E\n>b\nWCDE\n", None),
    ],
)
def test_written_rows_read_back(source, labels, target):
    data = read(source, labels=labels)
    with Writer(target, CodedRows(data.coding)) as writer:
        writer.write(values(data))
    np.testing.assert_array_equal(values(read(target, data.coding)), values(data))


def test_sequences_have_the_whole_alphabet_and_are_written_as_fasta(tmp_path):
    text = ">a\nAC-E\n>b\nWCDE\n"
    data = read(text)
    assert data.coding.units == 4 * 21
    with Writer("out.fa", CodedRows(data.coding)) as writer:
        writer.write(values(data), data.names)
    assert (tmp_path / "out.fa").read_text() == text


def test_names_and_categories_stay_plain_text(tmp_path):
    data = read('=A1,n\n=1+1,0.5\n"a,\x1b[2J",1.5\n@x,2.5\n', header=True)
    with Writer("out.csv", CodedRows(data.coding)) as writer:
        writer.write(values(data))
    written = (tmp_path / "out.csv").read_text()
    assert written == "'=A1,n\n'=1+1,0.5\n\"a,\\x1b[2J\",1.5\n'@x,2.5\n"
    assert read("out.csv", header=True).coding == data.coding


def test_one_cell_is_encoded_by_name_or_number():
    coding = read(TABLE, labels="group").coding
    for column, value, units, expected in [
        ("colour", "red", slice(1, 4), [0, 0, 1]),
        ("2", "2", slice(0, 1), [0]),
        ("label", "a", slice(8, 10), [1, 0]),
    ]:
        where, encoded = encode_cell(coding, column, value)
        assert (where, encoded.tolist()) == (units, expected)
