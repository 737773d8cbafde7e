"""Whatever holds a table, and however its text is encoded, every reader sees the same UTF-8."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clonelink import DataError
from clonelink.tables.delimited import DelimitedTable
from clonelink.tables.input_file import InputFile
from clonelink.tables.open_table import needing, open_table
from tables import JUNCTION, mutated, repertoire

FRAME = repertoire(
    [JUNCTION, mutated(JUNCTION, 1), mutated(JUNCTION, *range(12))],
    subject_id="Müller",
    duplicate_count=[1, 20, 300],
    remark=["5 µl", "", "€"],
)
TEXT = FRAME.to_csv(sep="\t", index=False)
TSV = TEXT.encode()


def zipped(**members):
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stored.getvalue()


def workbook(**sheets):
    stored = io.BytesIO()
    with pd.ExcelWriter(stored, engine="openpyxl") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2)
            if "subject_id" in frame:
                book.sheets[name].merge_cells("E4:E6")
    return stored.getvalue()


def feather(frame):
    frame.to_feather(stored := io.BytesIO())
    return stored.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(stored := io.BytesIO()), mode="w:xz") as archive:
        member = tarfile.TarInfo("a.tsv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return stored.getvalue()


PACKED = {
    "bz2": bz2.compress(TSV),
    "xz": lzma.compress(TSV),
    "zst": pa.compress(TSV, "zstd", asbytes=True),
    "zip": zipped(table=TSV, **{"__MACOSX/._table": b"\0"}),
    "workbook": workbook(rows=FRAME),
    "feather": feather(FRAME),
    "parquet": FRAME.to_parquet(),
}
SAVED = PACKED | {
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "windows-1252": TEXT.encode("cp1252"),
    "windows-1252, gzipped": gzip.compress(TEXT.encode("cp1252")),
    "zip with metadata": zipped(info=b'{"a": 1}', table=TSV),
    "zipped parquet": zipped(table=FRAME.to_parquet()),
    "workbook with notes first": workbook(notes=pd.DataFrame({"who": ["me"]}), rows=FRAME),
}


@pytest.fixture
def grouped(cli, tmp_path):
    def run(content, status=0):
        (tmp_path / "in.gz").write_bytes(content)  # a misleading name: the content decides
        done = cli("clones", tmp_path / "in.gz", "-o", tmp_path / "out.tsv", "--threshold", 0.1, status=status)
        return done.err if status else (tmp_path / "out.tsv").read_bytes()

    return run


@pytest.mark.parametrize("kind", SAVED)
def test_saved_files_give_the_plain_files_bytes(grouped, kind):
    found = grouped(SAVED[kind])
    assert found == grouped(TSV)
    assert "Müller".encode() in found


@pytest.mark.parametrize("kind", PACKED)
def test_cut_off_files_are_named(grouped, kind):
    assert "damaged" in grouped(PACKED[kind][:-30], status=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(a=TSV, b=TSV), "holds several tables (a, b)"),
        (workbook(a=FRAME, b=FRAME), "holds several tables (a, b)"),
        (workbook(a=FRAME[["remark"]], b=FRAME.drop(columns="j_call")), "(b), line 3: the header has no column j_call"),
        (workbook(a=pd.DataFrame()), "the file is empty"),
        (tarred(TSV), "a tar archive"),
        (TSV + TSV[-60:] * 9000 + TEXT[-60:].encode("cp1252"), "not text in one of UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_ambiguous_files_are_refused(tmp_path, content, message):
    (tmp_path / "in").write_bytes(content)
    with pytest.raises(DataError) as refusal:
        list(open_table(tmp_path / "in", needing(["v_call", "j_call"])).parts(1))
    assert message in str(refusal.value)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text("aZ1\t\n éüßñÅøµ°±€–’", min_size=1, max_size=12),  # noqa: RUF001
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from([0, 7, (1 << 16) - 1, 600_001]),
    st.sampled_from([1, 5000]),
)
def test_text_comes_back_wherever_its_first_accent_is(tmp_path, word, encoding, plain_bytes, repeats):
    text = "x" * plain_bytes + f"\tM{word}r" * repeats
    try:
        expected = text.encode(encoding).decode()  # by chance, a few Windows-1252 pairs are UTF-8 too
    except UnicodeDecodeError:
        expected = text
    (tmp_path / "in").write_bytes(text.encode(encoding))
    file = InputFile(tmp_path / "in")
    for _ in range(2):
        with file.open() as stream:
            assert stream.read() == expected.encode()


def test_a_stored_index_comes_first_in_the_text(tmp_path):
    pd.DataFrame({"a": [1.5, None]}, index=["CD19", "CD27"]).to_parquet(tmp_path / "in")
    assert [line.text for line in InputFile(tmp_path / "in").head()] == ["\ta", "CD19\t1.5", "CD27\t"]


@pytest.mark.parametrize(("disk", "times"), [("free", 1), ("full", 2)])
def test_a_compressed_table_is_unpacked_once_if_there_is_room(cli, tmp_path, monkeypatch, disk, times):
    plain, packed = tmp_path / "in.tsv", tmp_path / "in.tsv.gz"
    cli("simulate", "--rows", 3000, "-o", plain)
    packed.write_bytes(gzip.compress(plain.read_bytes().replace(b"\nseq7\t", b"\n\nseq7\t"), 1))
    cli("clones", plain, "-o", tmp_path / "expected.tsv")
    passes, read_blocks = [], DelimitedTable._read_blocks
    monkeypatch.setattr(DelimitedTable, "_read_blocks", lambda *given: passes.append(1) or read_blocks(*given))
    if disk == "full":
        monkeypatch.setattr("tempfile.TemporaryFile", lambda buffering: io.FileIO("/dev/full", "r+"))
    cli("clones", packed, "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_bytes() == (tmp_path / "expected.tsv").read_bytes()
    assert len(passes) == times
