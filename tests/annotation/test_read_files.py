"""Reads as users have them, and what becomes of their headers."""

import gzip
import os
import subprocess
import textwrap
from pathlib import Path

import pandas as pd
import pytest

import clonelink
from clonelink.airr import reads as reader
from reads import GENES, HEAVY, JUNCTION, LEADER, V, recombined, write_fasta
from tables import partition, read_tsv, write_tsv

TRUE = recombined(5)
PAIRS = list(zip(TRUE.sequence_id, TRUE.sequence, strict=True))
FASTA = "".join(f">{name}\n{read}\n" for name, read in PAIRS)
FASTQ = "".join(f"@{name}\n{read}\n+\n{'I' * len(read)}\n" for name, read in PAIRS)
TABLE = TRUE[["sequence_id", "sequence"]]
SAVED = {
    "fasta": FASTA.encode(),
    "wrapped": "".join(f">{name}\n{textwrap.fill(read, 60)}\n\n" for name, read in PAIRS).encode(),
    "windows": ("\ufeff" + FASTA.replace("\n", "\r\n")).encode(),
    "utf-16": FASTA.encode("utf-16"),
    "titled": f"My reads\n\n{FASTA.rstrip()}".encode(),
    "gzip": gzip.compress(FASTA.encode()),
    "fastq": FASTQ.encode(),
    "fastq with an empty line": (FASTQ + "\n").encode(),
    "fastq with many": (FASTQ + "\n" * 9).replace("\n", "\r\n").encode(),
    "fastq.gz": gzip.compress(FASTQ.encode()),
    "tsv": TABLE.to_csv(sep="\t", index=False).encode(),
    "csv": TABLE.rename(columns=str.upper).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("kind", SAVED)
def test_every_way_of_saving_reads(tmp_path, kind):
    (path := tmp_path / "reads").write_bytes(SAVED[kind])
    rows = clonelink.annotate(path)
    columns = ["sequence_id", "sequence", "junction"]
    assert rows[columns].to_numpy().tolist() == TRUE[columns].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [FASTQ[:-100].encode(), FASTQ[:-500].encode(), gzip.compress(FASTA.encode())[:-50]],
    ids=["qualities", "bases", "gzip"],
)
def test_a_file_that_was_cut_off_is_an_error(cli, tmp_path, content):
    (path := tmp_path / "reads").write_bytes(content)
    assert "cut off" in cli("annotate", path, "-o", tmp_path / "out.tsv", status=1).err
    assert not (tmp_path / "out.tsv").exists()


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("a|DUPCOUNT=7|CONSCOUNT=12,9", {"sequence_id": "a", "duplicate_count": 7, "consensus_count": 9}),
        ("a|BARCODE=ACGTACGTAC|Sample=day 7", {"umi": "ACGTACGTAC", "sample": "day 7"}),
        ("a|PRCONS=Human-IGHG-InternalC", {"c_call": "IGHG"}),
        ("Uniq1;size=40;", {"sequence_id": "Uniq1", "duplicate_count": 40}),
        ("AAACCTGAGACTGTAA-1_contig_2", {"cell_id": "AAACCTGAGACTGTAA-1"}),
        (
            "gi|123|x one\tclone é",
            {"sequence_id": "gi|123|x", "sequence_description": "one\tclone é"},
        ),
        ("a|JUNCTION=old|SEQUENCE=other", {"junction": JUNCTION, "sequence": HEAVY, "header_sequence": "other"}),
    ],
)
def test_a_header_keeps_what_it_says(tmp_path, header, expected):
    out = tmp_path / "out.tsv"
    row = clonelink.annotate(write_fasta(tmp_path / "reads.fasta", [header], [HEAVY]), output=out).iloc[0]
    assert row[list(expected)].to_dict() == expected
    assert read_tsv(out).iloc[0][list(expected)].to_dict() == {name: str(value) for name, value in expected.items()}


def test_a_count_that_is_no_number_or_comes_too_late(tmp_path, monkeypatch):
    with pytest.raises(clonelink.DataError, match="not a whole number"):
        clonelink.annotate(write_fasta(tmp_path / "a.fasta", ["a;size=many"], [HEAVY]))
    monkeypatch.setattr(reader, "_LOOK_AHEAD", 1)
    with pytest.raises(clonelink.DataError, match="give the files one by one"):
        clonelink.annotate(write_fasta(tmp_path / "b.fasta", ["a", "b|DUPCOUNT=2"], [HEAVY] * 2))
    rows = clonelink.annotate(write_fasta(tmp_path / "c.fasta", ["a", "b|COLOUR=red"], [HEAVY] * 2))
    assert "COLOUR=red" in rows.sequence_description[1]


def test_failed_reads_and_the_closing_line(cli, tmp_path):
    light = recombined(1, locus="IGK", v_genes=[GENES["IGKV3-20*01"]]).sequence[0]
    reads = write_fasta(tmp_path / "reads.fasta", "abcde", [HEAVY, LEADER, light[:40] + light[41:], V[:200], HEAVY])
    out, failed = tmp_path / "out.tsv.gz", tmp_path / "failed.tsv"
    said = cli("annotate", reads, "-o", out, "--failed", failed).err
    assert read_tsv(out).sequence_id.tolist() == ["a", "c", "e"]
    assert read_tsv(failed).annotation_note.tolist() == ["no_v_gene", "no_j_gene"]
    assert "Annotated 3 of 5 reads: 2 IGH, 1 IGK; 66.7% productive; median V identity 100.0%" in said


def test_a_table_is_annotated_anew_and_keeps_its_other_columns(cli, tmp_path):
    table = TRUE.assign(v_call="wrong", c_call="IGHE", note='two\nlines "quoted"')
    cli("annotate", write_tsv(table, tmp_path / "in.tsv"), "-o", tmp_path / "out.tsv")
    before = table.copy()
    for rows in (read_tsv(tmp_path / "out.tsv"), clonelink.annotate(table)):
        assert rows.v_call.str.startswith("IGHV").all()
        assert rows[["c_call", "note"]].to_numpy().tolist() == table[["c_call", "note"]].to_numpy().tolist()
    pd.testing.assert_frame_equal(table, before)


@pytest.fixture
def simulated(cli, tmp_path):
    reads = tmp_path / "reads.fasta"
    cli("simulate", "-o", os.devnull, "--reads", reads, "--rows", 3000, "--subjects", 2, "--paired")
    with reads.open("a") as file:
        file.write(f">junk|SUBJECT_ID=S1\n{LEADER}\n")
    return reads


def test_clones_of_reads_are_those_of_the_annotated_table(cli, tmp_path, simulated):
    annotated, direct, stepwise = (tmp_path / f"{name}.tsv" for name in ("annotated", "direct", "stepwise"))
    cli("annotate", simulated, "-o", annotated)
    cli("clones", annotated, "-o", stepwise)
    assert "2 subjects" in cli("clones", simulated, "-o", direct).err
    rows = read_tsv(direct)
    pd.testing.assert_frame_equal(rows, read_tsv(stepwise))
    assert (rows.clone_id.iloc[-1], rows.annotation_note.iloc[-1]) == ("", "no_v_gene")
    assert clonelink.evaluate(rows[:-1]).as_dict()["f1"] > 0.98
    assert partition(clonelink.assign_clones(clonelink.annotate(simulated)).clone_id) == partition(rows.clone_id)
    assert clonelink.read_repertoire(simulated).junction.tolist() == rows.junction.tolist()


def test_other_commands_take_reads_or_say_what_comes_first(cli, tmp_path, simulated):
    cli("nearest", simulated, "-o", tmp_path / "nearest.tsv")
    assert len(read_tsv(tmp_path / "nearest.tsv")) == 3001
    assert "run `clonelink clones`" in cli("lineages", simulated, "-o", tmp_path / "trees", status=1).err


def test_a_sample_sheet_of_reads(cli, tmp_path):
    for name in "abc":
        write_fasta(tmp_path / f"{name}.fasta", ["1"], [HEAVY])
    sheet = pd.DataFrame({"file": ["a.fasta", "b.fasta", "c.fasta"], "subject_id": ["Ann", "Ann", "Bo"]})
    sheet = write_tsv(sheet, tmp_path / "sheet.tsv")
    cli("clones", "--sample-sheet", sheet, "-o", tmp_path / "direct.tsv")
    cli("annotate", "--sample-sheet", sheet, "-o", tmp_path / "annotated.tsv")
    cli("clones", tmp_path / "annotated.tsv", "-o", tmp_path / "stepwise.tsv")
    for rows in map(read_tsv, (tmp_path / "direct.tsv", tmp_path / "stepwise.tsv")):
        assert partition(rows.clone_id) == [1, 1, 2]
        assert rows.sequence_id.is_unique


def test_annotating_files_together_does_not_pool_their_subjects(cli, tmp_path):
    files = [write_fasta(tmp_path / f"{name}.fasta", ["1"], [HEAVY]) for name in "ab"]
    cli("annotate", *files, "-o", tmp_path / "annotated.tsv")
    for inputs in (files, [tmp_path / "annotated.tsv"]):
        assert "--pool-subjects" in cli("clones", *inputs, "-o", "-", status=2).err


@pytest.mark.parametrize("command", ["annotate", "clones"])
def test_contigs_give_their_sequences_to_cell_rangers_table(cli, tmp_path, command):
    cells = ["AAACCTGAGACTGTAA-1", "AAACCTGAGCCACTAT-1", "TTTCCTGAGCCACTAT-1"]
    ids = [f"{cell}_contig_1" for cell in cells]
    table = pd.DataFrame({"barcode": cells[:2], "is_cell": "true", "contig_id": ids[:2], "high_confidence": "true"})
    table = table.assign(chain="IGH", v_gene="IGHV3-23", j_gene="IGHJ4", c_gene="IGHM", productive="true")
    table.assign(cdr3_nt=JUNCTION, umis=[5, 8]).to_csv(tmp_path / "contigs.csv", index=False)
    reads = [LEADER + HEAVY, HEAVY, LEADER[9:] + HEAVY]
    fasta = write_fasta(tmp_path / "contigs.fasta", ids[::-1], reads[::-1])
    said = cli(command, fasta, tmp_path / "contigs.csv", "-o", tmp_path / "out.tsv").err
    rows = read_tsv(tmp_path / "out.tsv")
    assert (rows.sequence.tolist(), rows.cell_id.tolist(), rows.umi_count.tolist()) == (reads, cells, ["5", "8", ""])
    assert set(rows.v_call) == {"IGHV3-23*01"}
    assert "1 only in the second" in said


def test_the_airr_validator_and_define_clones_take_the_output(cli, tmp_path, simulated):
    if "CLONELINK_PEERS" not in os.environ:
        pytest.skip("CLONELINK_PEERS is not set")
    peers, out, theirs = Path(os.environ["CLONELINK_PEERS"]), tmp_path / "annotated.tsv", tmp_path / "theirs.tsv"
    cli("annotate", simulated, "-o", out)
    validate = "import sys, airr; sys.exit(not airr.validate_rearrangement(sys.argv[1]))"
    subprocess.run([peers / "python", "-c", validate, out], check=True)
    options = ["--model", "ham", "--norm", "len", "--dist", "0.1", "--nproc", "1"]
    subprocess.run([peers / "DefineClones.py", "-d", out, "-o", theirs, *options], check=True, capture_output=True)
    assert len(read_tsv(theirs)) == 3000
