"""Which genes the reads are compared with."""

import random

import pytest

import clonelink
from clonelink.germline.genes import HUMAN, MACAQUE, MOUSE, Gene
from reads import (
    GENES,
    HEAVY,
    JUNCTION,
    D,
    J,
    V,
    annotated,
    genes_of,
    is_among,
    random_bases,
    recombined,
    with_mutations,
    write_fasta,
)
from tables import read_tsv


def as_fasta(rows, path):
    return write_fasta(path, rows.sequence_id, rows.sequence)


@pytest.mark.parametrize("share", [0, 0.06, 0.2])
@pytest.mark.parametrize(("species", "gene_set"), [("human", HUMAN), ("mouse", MOUSE), ("macaque", MACAQUE)])
def test_the_species_is_recognised_and_named(cli, tmp_path, species, gene_set, share):
    reads = as_fasta(recombined(200, gene_set, share=share), tmp_path / "reads.fasta")
    assert f"compared with the {species} genes" in cli("annotate", reads, "-o", tmp_path / "out.tsv").err


@pytest.fixture
def stranger():
    """A species whose V genes differ from human ones in an eighth of their bases, and its reads."""
    draw = random.Random(3)
    genes = []
    for number, gene in enumerate(genes_of(HUMAN, "V")[::20]):
        motif = gene.anchor - 21
        bases = with_mutations(gene.bases[:motif], 0.13, draw) + gene.bases[motif:]
        genes.append(Gene(f"V{number}", "V", bases, HUMAN))
    return genes, recombined(300, share=0.02, v_genes=genes)


def test_a_species_that_we_lack_stops_the_run_and_the_advice_works(cli, tmp_path, stranger):
    genes, true = stranger
    reads, out = as_fasta(true, tmp_path / "reads.fasta"), tmp_path / "out.tsv"
    for command in ("annotate", "clones"):
        message = cli(command, reads, "-o", out, status=1).err
        assert "no reference fits" in message and "--germlines" in message
        assert not out.exists()
    own = [*genes, *genes_of(HUMAN, "J"), *genes_of(HUMAN, "D")]
    names = [f"my{gene.name.removeprefix('IGH')}" for gene in own]
    fasta = write_fasta(tmp_path / "genes.fasta", names, (gene.bases for gene in own))
    for command in ("annotate", "clones"):
        cli(command, reads, "--germlines", fasta, "-o", tmp_path / f"{command}.tsv")
        rows = read_tsv(tmp_path / f"{command}.tsv")
        assert is_among("my" + true.v_call, rows.v_call).all()
        assert (rows.junction == true.junction).mean() > 0.99
    assert (rows.clone_id != "").mean() > 0.99
    assert "compared with the human genes" in cli("annotate", reads, "--species", "human", "-o", out).err


def test_genes_need_neither_gaps_nor_imgt_names(tmp_path):
    constant = GENES["IGHG1"].bases
    fasta = write_fasta(tmp_path / "genes.fa", ["big one", "middle", "end", "tail"], [V.lower(), D, J, constant])
    ours, theirs = (annotated(HEAVY + constant[:90], germlines=genes).iloc[0] for genes in ([], [str(fasta)]))
    calls = ["v_call", "d_call", "j_call", "c_call"]
    assert theirs[calls].tolist() == ["big", "middle", "end", "tail"]
    assert theirs.drop(calls).equals(ours.drop(calls))


def test_a_file_of_v_genes_is_completed_from_the_packaged(tmp_path):
    fasta = write_fasta(tmp_path / "genes.fa", ["IGHV3-23*99"], [V])
    light = recombined(1, locus="IGK")
    rows = annotated(HEAVY, light.sequence[0], germlines=[str(fasta)], species=None)
    assert (rows.v_call[0], rows.j_call[0], rows.junction[0]) == ("IGHV3-23*99", "IGHJ4*02", JUNCTION)
    assert rows.junction[1] == light.junction[0]


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (random_bases(random.Random(1), 400), "no read has the V gene of an antibody"),
        ("EVQLLESGGGLVQPGGSLRLSCAASGFTFS", "proteins cannot be annotated"),
        (HEAVY * 60, "longer than 20,000 bases"),
        ("", "the sequences are empty"),
    ],
    ids=["random", "protein", "genome", "empty"],
)
def test_a_file_without_any_antibody_is_refused_with_the_cause(tmp_path, read, cause):
    with pytest.raises(clonelink.DataError, match=cause):
        clonelink.annotate(write_fasta(tmp_path / "reads.fasta", ["a"], [read]))


def test_reads_after_the_genes_are_not_lost_among_them(cli, tmp_path):
    genes, reads = write_fasta(tmp_path / "g.fasta", ["V"], [V]), write_fasta(tmp_path / "r.fasta", ["a"], [HEAVY])
    assert "put the reads before it" in cli("annotate", "--germlines", genes, reads, "-o", "-", status=2).err
    assert JUNCTION in cli("clones", "--group-by", "locus", reads, "-o", "-").out
