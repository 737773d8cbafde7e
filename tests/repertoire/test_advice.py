"""A wrong file is named for what it is, and doing as a refusal says gives the clean file's result."""

import re
import shlex
import zipfile

import pandas as pd
import pytest

import clonelink
from tables import partition, read_tsv, write_tsv

CLEAN = clonelink.simulate(rows=300, subjects=2, seed=4).astype(str)
NARROW = CLEAN[["subject_id", "v_call", "j_call"]]
CDR3, CDR3_AA = CLEAN.junction.str[3:-3], CLEAN.junction_aa.str[1:-1]
_OPTION = re.compile(r"--(?:query-|sequence-)?column (?:'.*?'(?= |$)|[\w.=-]+)")


def advised(said):
    return shlex.split(" ".join(_OPTION.findall(said.strip())))


@pytest.fixture
def clones(cli, tmp_path):
    def run(frame, *options, status=0):
        path = write_tsv(frame, tmp_path / "in.tsv")
        said = cli("clones", path, "-o", tmp_path / "out.tsv", "--threshold", 0.2, *options, status=status).err
        return said if status else read_tsv(tmp_path / "out.tsv")

    return run


@pytest.mark.parametrize(
    ("columns", "clean"),
    [
        ({"x": CLEAN.junction}, []),
        ({"Donor's CDR3": CLEAN.junction, "CDR3 length": "9"}, []),
        ({"cdr3_aa": CLEAN.junction}, []),
        ({"Light CDR3 nt": "TGTCAACAGAGTTACAGTACCCCTCTCACTTTC", "Heavy CDR3 nt": CLEAN.junction}, []),
        ({"CDR3": CLEAN.junction_aa}, ["--sequence-column", "junction_aa"]),
        ({"CDRH3": CDR3_AA}, ["--sequence-column", "junction_aa", "--cdr3"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
def test_the_advised_column_gives_the_clean_clones(clones, columns, clean):
    frame = NARROW.assign(**columns)
    options = advised(clones(frame, status=1))
    assert partition(clones(frame, *options).clone_id) == partition(clones(CLEAN, *clean).clone_id)


def test_a_cdr3_is_never_advised_as_the_junction(clones):
    frame = NARROW.assign(CDR3_nucleotides=CDR3, CDR3_translation=CDR3_AA)
    found = clones(frame, *advised(clones(frame, status=1)))
    assert found.junction.tolist() == ("TGT" + CDR3 + "TGG").tolist()


def test_amino_acids_that_were_named_as_bases(clones):
    frame = NARROW.assign(H3=CDR3_AA)
    options = advised(clones(frame, "--column", "junction=H3", status=1))
    assert options == ["--column", "cdr3_aa=H3", "--sequence-column", "cdr3_aa"]
    assert clones(frame, *options).clone_id.ne("").all()


def test_a_whole_domain_is_not_advised_as_the_gene(clones):
    frame = CLEAN[["j_call", "junction"]].assign(VH="EVQLVESGGG" * 9, **{"V gene name": CLEAN.v_call})
    assert advised(clones(frame, status=1)) == ["--column", "v_call=V gene name"]


@pytest.mark.parametrize("column", [{"H3 loop, CDR3": CDR3_AA}, {"my CDR3": CLEAN.junction_aa}, {"CDR3": CDR3}])
def test_search_can_take_its_advice(cli, tmp_path, column):
    queries = write_tsv(pd.DataFrame({"CDRH3": CDR3_AA[:5]}), tmp_path / "q.tsv")
    out = ("-o", tmp_path / "hits.tsv")
    cli("search", queries, write_tsv(CLEAN, tmp_path / "clean.tsv"), *out)
    expected = read_tsv(tmp_path / "hits.tsv")[["v_call", "query_id", "differences"]]
    call = ("search", queries, write_tsv(NARROW.assign(**column), tmp_path / "r.tsv"), *out)
    cli(*call, *advised(cli(*call, status=1).err))
    assert len(expected) >= 5
    assert read_tsv(tmp_path / "hits.tsv")[expected.columns].equals(expected)


def test_barcodes_that_repeat_across_any_column(clones):
    cells = clonelink.simulate(rows=200, paired=True, seed=6).astype(str)
    numbers = cells.cell_id.factorize()[0]
    frame = cells.assign(cell_id=[f"cell{number // 2}" for number in numbers], flowcell=numbers % 2)
    expected = partition(clones(cells).clone_id)
    options = advised(clones(frame, status=1))
    assert options == ["--column", "library=flowcell"]
    assert partition(clones(frame, *options).clone_id) == expected
    assert len(clonelink.clone_table(frame.assign(clone_id=frame.true_clone))) > 0  # a stored result still opens
    for name in ("library", "Time point", "seq_batch_id"):
        assert partition(clones(frame.rename(columns={"flowcell": name})).clone_id) == expected


def test_true_doublets_blame_no_column(clones):
    cells = clonelink.simulate(rows=200, paired=True, seed=6).astype(str)
    numbers = cells.cell_id.factorize()[0]
    frame = cells.assign(cell_id=[f"cell{number // 2 if number < 80 else number}" for number in numbers])
    assert "multiple_heavy_chains" in set(clones(frame).clone_note)


def test_a_sheet_does_not_pool_the_subjects_of_a_file(cli, tmp_path):
    call = ("clones", "--sample-sheet", tmp_path / "sheet.csv", "-o", tmp_path / "out.tsv")
    for name in ("subject_id", "Donor"):
        write_tsv(CLEAN.rename(columns={"subject_id": name}), tmp_path / "a.tsv")
        (tmp_path / "sheet.csv").write_text("file,subject,tissue\na.tsv,P,blood\n")
        assert f"its column {name} has 2 subjects" in cli(*call, status=1).err
        (tmp_path / "sheet.csv").write_text("file,subject,tissue\na.tsv,,blood\n")
        assert f"2 subjects ({name})" in cli(*call).err


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wrong")
    grouped = clonelink.assign_clones(CLEAN)
    clonelink.report(grouped, folder / "page")
    clonelink.lineages(grouped, output=folder)
    clonelink.fit(CLEAN, folder / "model")
    write_tsv(CLEAN, folder / "ungrouped")
    write_tsv(grouped.drop(columns=["sequence", "sequence_alignment", "germline_alignment"]), folder / "narrow")
    write_tsv(grouped.assign(sequence="ACGT", sequence_alignment=""), folder / "unaligned")
    (folder / "matrix").write_text("gene,a,b,c,d\nCD19,1,0,3.5,2\nCD3D,0,2,1,1\n")
    (folder / "sheet").write_text("File,donor\nungrouped,P\n")
    (folder / "summary").write_text('{\n  "schema_version": 1,\n  "rows": 3\n}\n')
    (folder / "h5ad").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(99))
    return folder


@pytest.mark.parametrize(
    ("command", "name", "message"),
    [
        ("clones", "page", "a page or a figure"),
        ("clones", "matrix", "`clonelink iterate`"),
        ("clones", "h5ad", "`clonelink iterate`"),
        ("clones", "sheet", "--sample-sheet"),
        ("clones", "model", "after --model"),
        ("report", "summary", "after --run"),
        ("report", "trees.nwk", "Newick"),
        ("report", "clones.json", "JSON"),
        ("lineages", "lineages.tsv", "rows.tsv"),
        ("lineages", "nodes.tsv", "rows.tsv"),
        ("lineages", "ungrouped", "run `clonelink clones`"),
        ("public", "ungrouped", "run `clonelink clones`"),
        ("lineages", "narrow", "there is no column of whole sequences"),
        ("lineages", "unaligned", "no row could be aligned"),
        ("annotate", "matrix", "`clonelink iterate`"),
        ("iterate", "ungrouped", "`clonelink clones`"),
        ("iterate", "page", "a page or a figure"),
    ],
)
def test_a_wrong_file_is_named(cli, files, tmp_path, command, name, message):
    assert message in cli(command, files / name, "-o", tmp_path / "out", status=1).err
    assert not (tmp_path / "out").exists()


def test_annotating_nothing_is_an_error_unless_the_reasons_are_asked_for(cli, tmp_path):
    (tmp_path / "a.fa").write_text(">a\n" + "ACGTTGCA" * 30)
    call = ("annotate", tmp_path / "a.fa", "--species", "human", "-o", tmp_path / "out.tsv")
    assert "no read could be annotated: no_v_gene 1" in cli(*call, status=1).err
    cli(*call, "--failed", tmp_path / "failed.tsv")
    assert read_tsv(tmp_path / "failed.tsv").annotation_note.tolist() == ["no_v_gene"]


def test_an_archive_loses_no_table(cli, tmp_path):
    table, call = write_tsv(CLEAN, tmp_path / "a.tsv"), ("clones", tmp_path / "all.zip", "-o", tmp_path / "out.tsv")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(table, "a.tsv")
        archive.writestr("logo.png", b"\x89PNG\0")
    assert "reading a.tsv; the needed columns are not in logo.png" in cli(*call).err
    with zipfile.ZipFile(tmp_path / "all.zip", "a") as archive:
        archive.write(write_tsv(CLEAN, tmp_path / "b.tsv.gz"), "b.tsv.gz")
    assert "several tables (a.tsv, b.tsv.gz)" in cli(*call, status=1).err
