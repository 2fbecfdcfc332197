import gzip
import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits
from rbmcli.io.readers import source
from rbmcli.io.reading import ReadOptions, read_dataset, read_numbers, stream_rows

ROWS = [[1, 0, 0], [0, 1, 1], [1, 1, 0]]
BODY = "1,0,0\n0,1,1\n1,1,0\n"
ABC = ("a", "b", "c")
LABELLED = Coding(4, (1, 2, 3), (Bits(3),), names=ABC)


@pytest.fixture
def save(tmp_path):
    def save_content(content):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save_content


def streamed(path, coding=None, **options):
    with stream_rows(path, ReadOptions(**options), coding=coding, allow_missing=True) as rows:
        return np.concatenate([batch.values for batch in rows])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        *[(BODY.replace(",", mark), None) for mark in (",", ";", "\t", " ", "   ", ", ", "")],
        (BODY.strip(), None),
        (BODY.replace("0", "-1"), None),
        (BODY.replace("1", "255"), None),
        (BODY.replace("\n", ",\n"), None),
        (BODY.replace("\n", "\r"), None),
        (gzip.compress(BODY.encode(), mtime=0), None),
        ("1,0;0,0;0,0\n0,0;1,0;1,0\n1,0;1,0;0,0\n", None),
        ("1.0e+00 0.0 0\n0 1.00 1\n1 1 0\n", None),
        ("Yes,no,NO\nfalse,TRUE,True\nyes,yes,False\n", None),
        ("0,1,2\n" + BODY, None),
        (",0,1,2\n0,1,0,0\n1,0,1,1\n2,1,1,0\n", None),
        ("Survey wave 1\n" + BODY.replace(",", ""), None),
        ("```csv\n" + BODY + "```\n", None),
        ("\ufeffa,b,c\r\n\r\n1,0,0\r\n,,\r\n0,1,1\r\n1,1,0\r\n", ABC),
        ('"a","b","c"\n"1","0","0"\n0,1,1\n1,1,0\n', ABC),
        ("####\n# by me, today\n####\na,b,c\n" + BODY + "# end\n", ABC),
        ("Survey, 2024\n\na,b,c\n" + BODY, ABC),
        ("Survey,,\na,b,c\n" + BODY, ABC),
        ("a,b,c\n-,-,(y/n)\n" + BODY, ABC),
        (",a,b,c\n7,1,0,0\n3,0,1,1\n5,1,1,0\n", ABC),
        ('"a" "b" "c"\n"1" 1 0 0\n"2" 0 1 1\n"3" 1 1 0\n', ABC),
        ("No,b,c\n" + BODY, ("No", "b", "c")),
        ("101,205,309\n" + BODY, ("101", "205", "309")),
        ('"a\nA",b,c\n' + BODY, ("a\nA", "b", "c")),
    ],
)
def test_text_as_people_save_it(save, content, names):
    data = read_dataset(save(content))
    assert_array_equal(data.rows.take(slice(None)), ROWS)
    assert data.coding.names == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no rows"),
        ("a,b,c\n", "no rows"),
        (BODY + "1,0\n", "line 4: expected 3 columns, found 2"),
        ("1,0\n" + BODY, "line 1: expected 3 columns, found 2"),
        ("a,b\n" + BODY, "line 1: expected 3 columns, found 2"),
        ("a,b,c,d\n" + BODY, "line 1: expected 3 columns, found 4"),
        ("Real p1 1 0\nReal p2 0 1\n", "--ignore 1,2,"),
        ("0.5,0.2\n0.1,0.9\n", "threshold"),
        ('{"state": [0, 1, 1]}\n{"state": [1, 0, 1]}\n', "JSON"),
        ("1,x,0\n" + BODY, 'line 1, column 2: "x"'),
        ("0,2,1\n" + BODY, 'line 1, column 2: "2"'),
        ("0.5,0.2,0.7\n" + BODY, 'line 1, column 1: "0.5"'),
        (BODY + "1,-1,1\n", '"-1" is neither 0 nor 1'),
        (BODY + "1,/,1\n", '"/" is neither'),
        ("a,b,c\n\n1,0,0\n1,NA,0\n", r'line 4, column 2 \("b"\): the value is missing'),
        (",1,0\n0,1,1\n1,0,0\n", "line 1, column 1: the value is missing"),
        ("id,a\np1,0\np2,1\n", "--ignore 1"),
        (BODY + '1,0,"0\n1,1,1\n', "line 4: a quotation mark"),
        ("é,b,c\n1,0,0\n".encode("cp1252"), "--encoding"),
        (gzip.compress(BODY.encode() * 99, mtime=0)[:-12], "truncated"),
        ("#.\n.#\n\n#.\n", "line 4: this glyph is 1x2"),
        ("#.\n.#.\n", "line 2: 3 pixels"),
        ("#.\n.#\nx#\n", 'line 3: "x" is not'),
    ],
)
def test_bad_text_is_refused_with_its_place(save, content, message):
    with pytest.raises(RbmError, match=message):
        read_dataset(save(content))


def test_a_first_line_of_0_1_is_a_row(save):
    assert_array_equal(streamed(save("0,1\n1,0\n")), [[0, 1], [1, 0]])


def test_the_suggested_ignore_includes_the_one_given(save):
    with pytest.raises(RbmError, match="--ignore 1,2,"):
        read_dataset(save("Real p1 1 0\nReal p2 0 1\n"), ReadOptions(ignore="1"))


def test_choosing_and_keeping_columns(save):
    path = save("Real p1 1 0 0\nReal p2 0 1 1\nFake p3 1 1 0\n")
    assert read_dataset(path, ReadOptions(ignore="1,2")).coding == Coding(5, (2, 3, 4), (Bits(3),))
    with stream_rows(path, ReadOptions(columns="3-5", keep="2")) as rows:
        (batch,) = rows
    assert_array_equal(batch.values, ROWS)
    assert batch.kept == [("p1",), ("p2",), ("p3",)]
    with pytest.raises(RbmError, match=r'--ignore: .* no column "6"'):
        read_dataset(path, ReadOptions(ignore="6"))


@pytest.mark.parametrize(
    "content",
    ["1,0,0\n", "p1,1,0,0\n", "c,x,a,b\n0,y,1,0\n", "1 -1 -1\n", "#..\n", "255,0,0\n"],
)
def test_a_stored_coding_reads_any_clear_spelling(save, content):
    assert_array_equal(streamed(save(content), LABELLED), [[1, 0, 0]])


@pytest.mark.parametrize(
    ("content", "coding", "message"),
    [
        ("1,0\n", LABELLED, r"2 columns, but the model takes 3 \(or the original 4\)"),
        ("a,b,d\n1,0,0\n", LABELLED, "lacks the model's column c"),
        ("a,b,c,c\n1,0,0,1\n", LABELLED, "more than one column"),
        ("2,3,4\n", Coding.bits(3), '"2" is neither'),
        ("#..\n.#.\n", Coding.bits(6, (3, 2)), "2x3 pictures"),
    ],
)
def test_rows_that_do_not_fit_the_model_are_refused(save, content, coding, message):
    with pytest.raises(RbmError, match=message):
        streamed(save(content), coding)


def test_rows_with_kept_cells_are_not_mistaken_for_the_original_in_silence(save, caplog):
    caplog.set_level("INFO", "rbmcli")
    path = save("1,0,0,1\n")
    assert_array_equal(streamed(path, LABELLED, keep="4"), [[1, 0, 0]])
    assert not caplog.text
    assert_array_equal(streamed(path, LABELLED), [[0, 0, 1]])
    assert "without column 1" in caplog.text


def test_missing_cells(save):
    assert_array_equal(streamed(save("1,0,\n"), LABELLED), [[1, 0, np.nan]])
    assert_array_equal(streamed(save("1,0,-1\n"), missing="0"), [[1, np.nan, 0]])
    assert_array_equal(streamed(save("#?.\n")), [[1, np.nan, 0]])


def test_a_data_set_weighs_every_row_but_a_stream_only_the_first(save, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 64)
    path = save("1,1\n" * 200 + "-1,1\n")
    assert read_dataset(path).coding == Coding.spins(2)
    with pytest.raises(RbmError, match="line 201, column 1"):
        streamed(path)


@pytest.mark.parametrize("content", ["> A\n#.\n.#\n\n> 7\n##\n..\n", "A\n# .\n. #\n\n7\n##\n.."])
def test_named_glyphs(save, content):
    data = read_dataset(save(content))
    assert (data.names, data.coding.describe()) == (("A", "7"), "2x2 glyphs")
    assert_array_equal(data.rows.take([0, 1]), [[1, 0, 0, 1], [1, 1, 0, 0]])


@pytest.mark.parametrize("row", [b"1,0,0\n", b"100\n", b"#..\n\n", b"1.0 0.0 0.0\n"])
def test_a_row_arrives_while_its_pipe_is_still_open(tmp_path, row):
    os.mkfifo(tmp_path / "fifo")
    with (tmp_path / "fifo").open("r+b", buffering=0) as producer:
        producer.write(row)
        with stream_rows(tmp_path / "fifo", coding=LABELLED) as rows:
            assert_array_equal(next(iter(rows)).values, [[1, 0, 0]])
            producer.write(row)
            assert next(iter(rows)).start == 1


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0,1,2\n", [[0, 1, 2]]),
        ("10\n11\n", [[10], [11]]),
        ("a;b\n0,5;-1\n", [[0.5, -1]]),
        (",0,1\n0,.1,.9\n1,1,0\n", [[0.1, 0.9], [1, 0]]),
    ],
)
def test_plain_numbers(save, content, expected):
    assert read_numbers(save(content)).tolist() == expected


def test_plain_numbers_are_finite(save):
    with pytest.raises(RbmError, match='line 2, column 2: "inf" is not a finite'):
        read_numbers(save("1,2\n3,inf\n"))


def test_every_digit_and_minus_one_are_read_from_a_grid(save):
    rows = [[-1, 0, 9], [8, 1, -1], [2, 9, 3]]
    assert_array_equal(read_numbers(save("-1,0,9\n8,1,-1\n2,9,3\n")), rows)


@pytest.mark.parametrize("line", ["1,:,0", "1,.,0", "1,/,0", "1,0+0", "1,0-0", "1,0,0\v1,0,0"])
def test_the_characters_next_to_a_grids_own_are_refused(save, line):
    with pytest.raises(RbmError, match="line 121"):
        read_numbers(save(f"{BODY * 40}{line}\n"))
