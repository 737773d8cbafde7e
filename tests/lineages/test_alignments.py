"""Mutations from every kind of file that has the sequence."""

import random

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink.airr.source import Source
from clonelink.germline.genes import HUMAN, MACAQUE, MOUSE
from clonelink.germline.reference import load_germlines
from clonelink.mutations.alignments import PROFILES, alignment_needs
from clonelink.mutations.rows import differences_of
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ChainOptions
from tables import partition, read_tsv, write_tsv

GENES = {gene.name: gene for gene in load_germlines().genes}
JUNCTION = "TGTGCGAGAGATCCGGGCTACTTTGACTACTGG"
J_FLANK = GENES["IGHJ4*02"].sequence[GENES["IGHJ4*02"].edge :]


def v_flank(name):
    return GENES[name].sequence[: GENES[name].edge].replace(".", "")


def changed(bases, *sites):
    return "".join("CGTA"["ACGT".index(base)] if site in sites else base for site, base in enumerate(bases))


def mutations_of(frame, germlines=()):
    """Each row's mutations and compared sites."""
    chains = Inputs.of(frame).read(ChainOptions(), alignment_needs(PROFILES, germlines=germlines))
    found = differences_of(chains, np.arange(chains.repertoire.rows, dtype=np.int32), 1)
    return list(zip(found.counts().tolist(), found.sites().tolist(), strict=True)) if found else None


def plain(flanks, v_call="IGHV3-23*01", j_flank=J_FLANK, **columns):
    sequences = [flank + JUNCTION + j_flank for flank in flanks]
    return pd.DataFrame({"sequence": sequences, "v_call": v_call, "j_call": "IGHJ4", "junction": JUNCTION} | columns)


@pytest.fixture(scope="module")
def simulated():
    return clonelink.simulate(rows=600, seed=3)


def test_every_packaged_v_gene_but_the_broken_has_its_cysteine():
    v_genes = [gene for gene in GENES.values() if gene.kind == "V"]
    assert sum(gene.set == HUMAN for gene in v_genes) >= 340
    assert sum(gene.set == MOUSE for gene in v_genes) >= 400
    assert sum(gene.set == MACAQUE for gene in v_genes) >= 2270
    assert sum(gene.edge != 309 for gene in v_genes if gene.set != MACAQUE) < 10


def test_an_indel_is_no_mutation():
    v = v_flank("IGHV3-23*01")
    mutant = changed(v, 20, 100, 250)
    rows = plain([mutant, mutant[:150] + mutant[156:], mutant[:90] + "GGGTTTCCA" + mutant[90:], mutant[110:]])
    sites = len(v) + len(J_FLANK)
    assert mutations_of(rows) == [(3, sites), (3, sites - 6), (3, sites), (1, sites - 110)]


def test_leaders_adapters_small_letters_and_the_other_strand():
    v = changed(v_flank("IGHV3-23*01"), 100)
    rows = plain(["ATGGAGTTTGGGCTGAGC" + v, "".join(changed(v[:12], *range(12))) + v[12:], v.lower(), v])
    rows.loc[3, "sequence"] = rows.sequence[3][::-1].translate(str.maketrans("ACGT", "TGCA"))
    rows.loc[0, "sequence"] += "CCTCCACCAAGGGCCCATCG"
    assert [count for count, _ in mutations_of(rows)] == [1, 1, 1, 1]


def test_a_germline_that_is_not_aligned_to_its_row():
    """As Cell Ranger writes it, and here of a gene that no reference has."""
    v = "".join(random.Random(1).choices("ACGT", k=288))
    constant = "CCTCCACCAAGGGCCCATCGGTCTTCCCCCTGGCACCCTCC"
    germline = v + "TGTGCGAGAGA" + GENES["IGHJ4*02"].sequence + "G" + constant
    reads = ["TTTCTTATATGGG" + flank + JUNCTION + J_FLANK + constant for flank in (changed(v, 5), v[:99] + v[102:])]
    rows = plain(["", ""], sequence_alignment=reads, germline_alignment=germline)
    assert mutations_of(rows) == [(1, 288 + 31), (0, 285 + 31)]


def test_a_gene_of_the_same_name_in_another_species_is_not_used():
    mouse = next(name for name, gene in GENES.items() if gene.set == MOUSE and name.startswith("IGHV"))
    mouse_j = "GGCCAAGGCACCACTCTCACAGTCTCCTCAG"
    for name in ("IGHV1-69", "IGHV3-23*01", "IGHV5-9-1*01"):
        assert mutations_of(plain([changed(v_flank(mouse), 50, 60)], name, mouse_j))[0][0] == 2
    unknown_species = changed(v_flank("IGHV3-23*01"), *range(0, 285, 5))
    assert mutations_of(plain([unknown_species], "IGHV1S40*01")) is None


def test_the_users_genes_come_before_the_packaged(tmp_path):
    own = changed(v_flank("IGHV3-23*01"), 30, 60, 90)
    fasta = tmp_path / "genes.fasta"
    fasta.write_bytes(f">M99660|IGHV3-23*01|Homo sapiens|F|V-REGION|\r\n{own.lower()}\r\ntgtgcgaaaga\r\n".encode())
    rows = plain([v_flank("IGHV3-23*01"), own, v_flank("IGHV1-2*02")], ["IGHV3-23", "IGHV3-23*01", "IGHV1-2*02"])
    assert [count for count, _ in mutations_of(rows)] == [0, 3, 0]
    assert [count for count, _ in mutations_of(rows, [str(fasta)])] == [3, 0, 0]
    assert mutations_of(rows, [str(tmp_path)]) == mutations_of(rows, [str(fasta)])


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [(None, 2, "no such file"), ("name,bases\n", 1, "not a FASTA"), (">IGHV1-2\nQVQLVQSGAE\n", 1, "not a sequence")],
)
def test_bad_germline_files(cli, tmp_path, simulated, content, status, message):
    fasta = tmp_path / "genes.fasta"
    if content:
        fasta.write_text(content)
    rows = write_tsv(simulated, tmp_path / "rows.tsv")
    arguments = ("--method", "likelihood", "--germlines", fasta, fasta, rows, "-o", tmp_path / "out.tsv")
    assert message in cli("clones", *arguments, status=status).err


def test_plain_sequences_give_the_clones_of_aligned_ones(cli, tmp_path, simulated):
    def clones(frame):
        cli("clones", write_tsv(frame, tmp_path / "in.tsv"), "-o", tmp_path / "out.tsv", "--method", "likelihood")
        return partition(read_tsv(tmp_path / "out.tsv").clone_id)

    unaligned = simulated.drop(columns=[name for name in simulated if "alignment" in name])
    assert mutations_of(unaligned) == mutations_of(simulated)
    assert clones(unaligned) == clones(simulated)


def test_a_row_depends_on_no_other(simulated):
    mixed = simulated.assign(sequence_alignment=simulated.sequence_alignment.where(simulated.index % 3 > 0))
    whole = mutations_of(mixed)
    assert [mutations_of(mixed[row : row + 1])[0] for row in range(12)] == whole[:12]


def test_the_sequence_is_not_read_beside_good_alignments(simulated, monkeypatch):
    read, asked = Source.read, set()
    monkeypatch.setattr(Source, "read", lambda *given: asked.update(given[2]) or read(*given))
    mutations_of(simulated)
    assert "sequence_alignment" in asked
    assert "sequence" not in asked


def test_real_rows_get_their_aligners_mutations(reference_data):
    rows = pd.read_csv(reference_data / "repertoires/single-cell/king2020_tonsil.tsv.gz", sep="\t", nrows=2000)
    unaligned = rows[["v_call", "j_call", "junction"]].assign(sequence=rows.sequence_alignment.str.replace("-", ""))
    theirs, ours = (np.array(mutations_of(frame))[:, 0] for frame in (rows, unaligned))
    assert np.mean(abs(ours - theirs) <= 2) > 0.995
    cell_ranger = mutations_of(reference_data / "repertoires/formats/cellranger_airr_igh.tsv")
    assert all(sites > 300 and count < 70 for count, sites in cell_ranger)
