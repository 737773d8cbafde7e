"""Files as people save them."""

import contextlib
import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import clonelink
from tables import JUNCTION, mutated, read_tsv, repertoire, write_tsv

CLEAN = repertoire(
    [JUNCTION, mutated(JUNCTION, 1), mutated(JUNCTION, *range(12)), JUNCTION, ""],
    v_call=["IGHV1-2*02,IGHV1-3*01", "IGHV1-3*01", "IGHV1-2*02", "IGHV3-7*01", "IGHV3-7*01"],
    remark=["007", "1.50", "a;b, é", '5" plate', "=1+1"],
)
IDS = ["1", "1", "2", "3", ""]
TSV = "".join("\t".join(row) + "\n" for row in [CLEAN.columns, *CLEAN.to_numpy()])
HEADER, _, BODY = TSV.partition("\n")

VARIANTS = {
    "comma": CLEAN.to_csv(index=False),
    "semicolon": CLEAN.to_csv(index=False, sep=";", lineterminator="\r\n"),
    "quoted": CLEAN.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL),
    "crlf": TSV.replace("\n", "\r\n"),
    "cr": TSV.replace("\n", "\r"),
    "bom": "\ufeff" + TSV,
    "bom and quotes": "\ufeff" + CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "no last newline": TSV[:-1],
    "empty rows": "\n" + TSV.replace("\n", "\n\n\t\t\t\t\n  \r\n"),
    "title": 'My "repertoire", 2024\n# junction and v_call follow\n\n' + TSV,
    "joined with cat": TSV.replace("row3", "\ufeff" + HEADER + "\r\nrow3") + HEADER,
    "R's spaces": CLEAN.to_csv(index=False, sep=" ", quoting=csv.QUOTE_ALL),
    "R's escapes": CLEAN.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "header spaces": HEADER.replace("\t", " \t ") + "\n" + BODY,
}


@pytest.fixture(params=[64, 1 << 20])
def _blocks(request, monkeypatch):
    monkeypatch.setattr("clonelink.tables.delimited.BLOCK_BYTES", request.param)
    monkeypatch.setattr("clonelink.tables.delimited._PIECE_BYTES", 1)  # which leaves a piece two rows or so


@pytest.fixture
def grouped(cli, tmp_path):
    def run(content, status=0):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        done = cli("clones", tmp_path / "in", "-o", tmp_path / "out.tsv", "--threads", 2, status=status)
        if status:
            assert [path.name for path in tmp_path.iterdir()] == ["in"]
            assert done.err.count("\n") == 1
            return done.err.removeprefix(f"Error: {tmp_path / 'in'}")
        return (tmp_path / "out.tsv").read_bytes()

    return run


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_files_bytes(grouped, variant):
    clean = grouped(TSV)
    found = read_tsv(io.BytesIO(clean))
    assert found[CLEAN.columns].to_numpy().tolist() == CLEAN.to_numpy().tolist()
    assert (found.clone_id.tolist(), found.clone_note.tolist()) == (IDS, ["", "", "", "", "no_junction"])
    assert grouped(VARIANTS[variant]) == clean
    assert grouped(gzip.compress(VARIANTS[variant].encode())) == clean


@pytest.mark.parametrize(
    "content",
    [
        "Sequence ID\tV Call\tJ-call\tJUNCTION\tremark\n" + BODY,
        HEADER + "\n" + BODY.lower(),
        HEADER + "\n" + BODY.replace("\t", " \t "),
        HEADER + "\n" + "".join(f'"{number}"\t{line}\n' for number, line in enumerate(BODY.splitlines(), 1)),
        TSV.replace("\n", "\t\t\n"),
        TSV.replace("row2", "row1"),
        HEADER + "\n" + "".join(f"name{number}\t{line}\n" for number, line in enumerate(BODY.splitlines())),
        HEADER + "\tnote\n" + "".join(f"{number}\t{line}\t\n" for number, line in enumerate(BODY.splitlines())),
        HEADER + "\n" + BODY.replace("\n", "\t\n"),
    ],
)
def test_variants_give_the_clean_files_clones(grouped, content):
    found = read_tsv(io.BytesIO(grouped(content)))
    assert found.clone_id.tolist() == IDS
    assert {"v_call", "j_call", "junction"} <= set(found.columns)


@pytest.mark.usefixtures("_blocks")
def test_line_breaks_in_values_survive_twice(grouped):
    frame = CLEAN.assign(remark=["two\n\nlines", "a\ttab", '"quoted" start', "", "\r\n"])
    once = grouped(frame.to_csv(index=False))
    for output in (once, grouped(once)):
        assert read_tsv(io.BytesIO(output)).remark.tolist() == frame.remark.tolist()


@pytest.mark.usefixtures("_blocks")
def test_stray_quotes_swallow_no_rows(grouped):
    content = TSV.replace("007", '"opened').replace('5" plate', 'closed"')
    found = read_tsv(io.BytesIO(grouped(content)), csv.QUOTE_NONE)
    assert (found.clone_id.tolist(), found.remark[0]) == (IDS, '"opened')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ": the file is empty"),
        (HEADER, ": there are no rows"),
        ("title\n" + TSV.replace("j_call", "other"), ", line 2: the header has no column j_call"),
        (TSV.replace("\t", "|"), ", line 1: the header has no column v_call, j_call, junction (columns must be sep"),
        (TSV.replace("remark", "junction"), ", header: columns 4 and 5 are both named junction"),
        ("title\n\n" + TSV.replace("\t1.50", "").replace("row2", "\nrow2"), ", line 6: 4 values, but the header has 5"),
        (TSV + "row6\ta\tb\tc\td\te\n", ", line 7: 6 values, but the header has 5"),
        (VARIANTS["quoted"].replace('"1.50"', '"1.50'), ", line 3: a quote is not closed"),
        (gzip.compress(TSV.encode())[:-20], ": the compressed data are cut off or damaged"),
        (gzip.compress(TSV.encode())[:-8] + b"12345678", ": the compressed data are cut off or damaged"),
        (TSV.replace("é", "e").encode("utf-16-le"), ", line 1: not text"),
        (TSV + TSV.replace("v_call\tj_call", "J_CALL\tV_CALL"), ", line 7: a second header"),
        (CLEAN.assign(remark="one\na,b,c,d,e").to_csv(index=False), ", line 2: a quote is not closed"),
        (b"PAR1 and no more", ": the Parquet data are cut off or damaged"),
        (TSV.replace("IGH", "TRB"), ": no usable heavy chain (loci found: TRB 5;"),
    ],
)
def test_bad_files_get_one_line_and_no_output(grouped, content, message):
    assert grouped(content, status=1).startswith(message)


@pytest.mark.parametrize("room", [0, 30_000, 1 << 20])
def test_a_compressed_file_comes_back_whether_or_not_it_stays_in_memory(grouped, monkeypatch, room):
    monkeypatch.setattr("clonelink.tables.delimited.BLOCK_BYTES", 4096)
    monkeypatch.setattr("clonelink.airr.reader._MOST_REMEMBERED", room)
    content = TSV + "".join(BODY.replace("row", f"row{number}_") for number in range(200))
    assert grouped(gzip.compress(content.encode())) == grouped(content)


def test_a_long_row_and_a_ragged_one_far_into_a_block(tmp_path):
    rows = [f"IGHV1-2\tIGHJ4\t{JUNCTION}\tx"] * 60_000
    rows[30_000] += "x" * 1_500_000
    path = tmp_path / "in.tsv"
    path.write_text("\n".join(["v_call\tj_call\tjunction\tremark", *rows]))
    assert clonelink.read_repertoire(path).remark.str.len().sum() == 1_560_000
    rows[30_000], rows[50_000] = rows[0], "IGHV1-2\tIGHJ4"
    path.write_text("\n".join(["v_call\tj_call\tjunction\tremark", *rows]))
    with pytest.raises(clonelink.DataError, match="line 50002: 2 values"):
        clonelink.read_repertoire(path)


def test_line_past_the_limit(grouped, monkeypatch):
    monkeypatch.setattr("clonelink.tables.delimited.MAX_LINE_BYTES", 4 << 20)
    assert grouped(TSV + "x" * (9 << 20), status=1) == ", line 7: longer than 4 MB\n"


def test_files_with_different_columns_are_joined(cli, tmp_path):
    first = write_tsv(repertoire([JUNCTION], subject_id="a", clone_id="old"), tmp_path / "a.tsv")
    second = write_tsv(
        repertoire([JUNCTION] * 2, extra="x", subject_id=["b", "a"]).iloc[:, ::-1], tmp_path / "b.tsv.gz"
    )
    cli("clones", first, second, "-o", tmp_path / "out.tsv.gz")
    found = read_tsv(tmp_path / "out.tsv.gz")[["junction", "previous_clone_id", "extra", "clone_id"]]
    assert found.to_numpy().tolist() == [[JUNCTION, "old", "", "1"], [JUNCTION, "", "x", "2"], [JUNCTION, "", "x", "1"]]


def test_parquet_gives_the_same_text(grouped):
    typed = CLEAN.assign(productive=[True, False, None, True, True], count=pd.array([1, None, 3, 4, 5], "Int64"))
    text = CLEAN.assign(productive=["T", "F", "", "T", "T"], count=["1", "", "3", "4", "5"])
    assert grouped(typed.astype({"j_call": "category"}).to_parquet()) == grouped(text.to_csv(index=False))


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(TSV)),
            st.sampled_from([b'"', b"\t", b"\n", b"\r", b",", b"\xff", b"\0", b'""', b""]),
            st.integers(0, 3),
        ),
        max_size=5,
    )
)
def test_damaged_files_are_read_or_refused(tmp_path, edits):
    content = bytearray(TSV.encode())
    for place, inserted, removed in edits:
        content[place : place + removed] = inserted
    (tmp_path / "in").write_bytes(content)
    with contextlib.suppress(clonelink.DataError):
        assert len(clonelink.read_repertoire(tmp_path / "in")) in (4, 5, 6)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('a",;\t\n\r é', max_size=6), min_size=5, max_size=5), st.sampled_from("\t,;"))
@example(["\n\t\t\t\t", "\n\t\t\t\ta", "", "", "\n\t\t\t\t"], "\t")
@pytest.mark.usefixtures("_blocks")
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path, remarks, delimiter):
    CLEAN.assign(remark=remarks).to_csv(tmp_path / "in", sep=delimiter, index=False, lineterminator="\r\n")
    assert clonelink.read_repertoire(tmp_path / "in").remark.tolist() == remarks
