"""Inputs of ordinary size whose work could grow with a square. Each runs in a process of its own, with 4 GB."""

import resource
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from tables import JUNCTION, read_tsv, repertoire, write_tsv

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


def capped(*arguments, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "clonelink", *map(str, arguments), "--threads", "2"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stderr


def test_one_cdr3_in_100_000_subjects(tmp_path):
    rows = repertoire([JUNCTION] * 100_000, subject_id=range(100_000), clone_id=1)
    capped(
        "public", write_tsv(rows, tmp_path / "in.tsv"), "-o", tmp_path / "out.tsv", "--table", tmp_path / "table.tsv"
    )
    assert read_tsv(tmp_path / "table.tsv").subjects.tolist() == ["100000"]


def test_a_search_with_many_hits_and_with_too_many(tmp_path):
    rows = write_tsv(repertoire([JUNCTION] * 20_000), tmp_path / "in.tsv")

    def search(queries, **expected):
        path = write_tsv(pd.DataFrame({"junction": [JUNCTION] * queries}), tmp_path / "q.tsv")
        return capped("search", path, rows, "-o", tmp_path / "hits.tsv", **expected)

    assert "100,000 hits" in search(5)
    hits = read_tsv(tmp_path / "hits.tsv")
    assert hits.sequence_id.tolist() == [f"row{row}" for row in range(1, 20_001) for _ in range(5)]
    assert hits.query_id.tolist() == [f"row {query}" for query in range(1, 6)] * 20_000
    assert "million pairs of sequences are this alike" in search(100_000, status=1)


@pytest.mark.parametrize("cell", ["BZ1048576", "XFD50000"])
def test_a_stray_cell_far_from_the_table(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active.append(["v_call", "j_call", "junction"])
    book.active.append(["IGHV1-2", "IGHJ4", JUNCTION])
    book.active[cell].number_format = "0.00"  # a format alone takes no room
    book.save(tmp_path / "in.xlsx")
    assert "1 of 1 rows" in capped("clones", tmp_path / "in.xlsx", "-o", tmp_path / "out.tsv")
    book.active[cell] = "x"
    book.save(tmp_path / "in.xlsx")
    assert "delete the stray cells" in capped("clones", tmp_path / "in.xlsx", "-o", tmp_path / "out.tsv", status=1)


@pytest.mark.parametrize("is_stray", [False, True])
def test_a_stray_cell_in_an_open_document(tmp_path, is_stray):
    def row(*texts, before=""):
        cells = (
            f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>' for text in texts
        )
        return f"<table:table-row>{before}{''.join(cells)}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="77"/>'
    rows = row("v_call", "j_call", "junction") + row("IGHV1-2", "IGHJ4", JUNCTION)
    rows += f'<table:table-row table:number-rows-repeated="1048000">{gap}</table:table-row>'
    rows += row("x", before=gap) * is_stray
    with zipfile.ZipFile(tmp_path / "in.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<office:body><table:table table:name="a">{rows}</table:table></office:body>')
    said = capped("clones", tmp_path / "in.ods", "-o", tmp_path / "out.tsv", status=int(is_stray))
    assert ("row 1,048,003 and column 78" if is_stray else "1 of 1 rows") in said
