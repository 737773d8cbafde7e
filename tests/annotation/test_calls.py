"""What is found in a read."""

import random
import re

import pandas as pd
import pytest
from Bio.Seq import translate

import clonelink
from clonelink import _core
from clonelink.germline.genes import HUMAN, MACAQUE, MOUSE
from reads import (
    GENES,
    HEAVY,
    JUNCTION,
    LEADER,
    V,
    annotated,
    genes_of,
    is_among,
    other_strand,
    random_bases,
    recombined,
)

REGIONS = ["fwr1", "cdr1", "fwr2", "cdr2", "fwr3", "cdr3", "fwr4"]


def test_a_plain_read():
    row = annotated(HEAVY).iloc[0]
    assert (row.locus, row.v_call, row.d_call, row.j_call) == ("IGH", "IGHV3-23*01", "IGHD3-10*01", "IGHJ4*02")
    assert (row.junction, row.np1, row.np2) == (JUNCTION, "CCCCTCC", "CCGCCC")
    assert (row.v_cigar, row.d_cigar, row.j_cigar) == ("294M76S2N", "301S5N21M48S5N", "328S6N42M")
    assert (row.productive, row.complete_vdj, row.rev_comp, row.v_identity) == (True, True, False, 1)
    assert (row.cdr1_aa, row.cdr2_aa, row.fwr4_aa) == ("GFTFSSYA", "ISGSGGST", "WGQGTLVTVSS")
    assert row.sequence_alignment == GENES["IGHV3-23*01"].sequence[:309] + HEAVY[285:]
    assert row.germline_alignment == row.sequence_alignment.replace("CCCCTCC", "N" * 7).replace("CCGCCC", "N" * 6)
    assert row.annotation_note == ""


@pytest.mark.parametrize("isotype", ["IGHM", "IGHD", "IGHG1", "IGHG2", "IGHG3", "IGHG4", "IGHA1", "IGHA2", "IGHE"])
def test_a_whole_transcript_on_either_strand(isotype):
    whole = LEADER + HEAVY + GENES[isotype].bases[:200] + "AGATCGGAAGAGCACACGTC"
    rows = annotated(whole, other_strand(whole), whole.lower().replace("t", "u"))
    assert rows.rev_comp.tolist() == [False, True, False]
    assert rows.sequence[1] == other_strand(whole)
    assert len(rows.drop(columns=["sequence_id", "sequence", "rev_comp"]).drop_duplicates()) == 1
    assert (rows.c_call[0], rows.junction[0], rows.v_sequence_start[0]) == (isotype, JUNCTION, len(LEADER) + 1)


def test_what_a_read_cannot_tell_apart_is_listed():
    row = annotated(HEAVY[200:] + GENES["IGHA1"].bases[:30]).iloc[0]
    assert row.c_call == "IGHA1,IGHA2"
    assert {"IGHV3-23*01", "IGHV3-23*04"} <= set(row.v_call.split(","))
    assert (row.junction, row.fwr1, row.complete_vdj) == (JUNCTION, "", False)
    assert row.sequence_alignment.index(JUNCTION) == 309


@pytest.mark.parametrize("at", [18, 90, 160, 240, 270])
@pytest.mark.parametrize("length", [-9, -3, -1, 1, 2, 6])
def test_an_indel_anywhere_in_v(at, length):
    row = annotated(HEAVY[:at] + ("TATTAT"[:length] + HEAVY[at:] if length > 0 else HEAVY[at - length :])).iloc[0]
    assert (row.v_call, row.junction) == ("IGHV3-23*01", JUNCTION)
    assert re.findall(r"\d+[ID]", row.v_cigar) == [f"{abs(length)}{'I' if length > 0 else 'D'}"]
    assert row.v_frameshift == (length % 3 != 0)
    assert row.productive == (length % 3 == 0 and not row.stop_codon)


def test_an_indel_in_the_junction_or_in_j():
    in_junction, in_j = (row for _, row in annotated(HEAVY[:298] + HEAVY[299:], HEAVY[:-18] + HEAVY[-17:]).iterrows())
    assert (in_junction.junction_length, in_junction.vj_in_frame) == (len(JUNCTION) - 1, False)
    assert (in_j.junction, in_j.j_frameshift) == (JUNCTION, True)
    assert not in_junction.productive and not in_j.productive


def test_a_stop_and_unknown_bases():
    rows = annotated(HEAVY[:99] + "TAA" + HEAVY[102:], HEAVY[:50] + "N" * 20 + HEAVY[70:286] + "R" + HEAVY[287:])
    assert rows.stop_codon.tolist() == [True, False]
    assert rows.productive.tolist() == [False, True]
    assert (rows.v_identity[1], rows.junction[1]) == (1, "TNT" + JUNCTION[3:])


def test_each_reason():
    reasons = {
        "": "empty_sequence",
        translate(HEAVY[:369]): "not_dna",
        HEAVY + "A" * 20_000: "too_long",
        LEADER + GENES["IGHM"].bases: "no_v_gene",
        V[:250]: "no_j_gene",
    }
    rows = annotated(*reasons)
    assert rows.annotation_note.tolist() == list(reasons.values())
    assert rows.sequence.tolist() == list(reasons)
    assert set(rows.junction) == {""}
    assert [call[:8] for call in rows.v_call] == ["", "", "", "", "IGHV3-23"]


def test_a_read_that_ends_in_its_junction_gets_no_shorter_one():
    rows = annotated(*(HEAVY[:end] for end in range(280, len(HEAVY))))
    assert set(rows.junction) == {"", JUNCTION}
    assert set(rows.annotation_note) == {"no_j_gene", "partial_junction", ""}


def test_random_and_shuffled_reads_get_no_call():
    draw = random.Random(1)
    reads = [random_bases(draw, draw.randrange(30, 900)) for _ in range(3000)]
    reads += ["".join(draw.sample(HEAVY, len(HEAVY))) for _ in range(3000)] + ["A" * 500, "TG" * 250, "N" * 400]
    assert set(annotated(*reads).annotation_note) == {"no_v_gene"}


@pytest.mark.parametrize("locus", ["IGH", "IGK", "IGL"])
@pytest.mark.parametrize(("species", "gene_set"), [("human", HUMAN), ("mouse", MOUSE), ("macaque", MACAQUE)])
def test_every_species_and_locus(species, gene_set, locus):
    true = recombined(300, gene_set, locus, share=0.02)
    rows = annotated(*true.sequence, species=species)
    assert set(rows.locus) == {locus}
    assert (rows.junction == true.junction).mean() >= 0.99
    assert is_among(true.v_call, rows.v_call).mean() >= 0.95


def test_a_third_of_the_bases_may_be_mutated():
    true = recombined(300, share=0.35)
    rows = annotated(*true.sequence)
    assert (rows.v_call.str[:5] == true.v_call.str[:5]).mean() >= 0.95
    # Half of the few bases of a J gene are then often mutated. Such a read gets no junction rather than a wrong one.
    assert (rows.junction == true.junction).mean() >= 0.7
    assert (rows.junction == true.junction)[rows.junction != ""].mean() >= 0.98


@pytest.fixture(scope="module")
def flawed():
    flaws = {"v_indels": 0.02, "junction_indels": 0.01, "unknown_bases": 0.002}
    draw, reads = random.Random(2), []
    for read in clonelink.simulate(1200, seed=5, paired=True, **flaws).sequence:
        whole = LEADER + read + draw.choice(genes_of(HUMAN, "C")).bases[:60]
        piece = whole[draw.randrange(250) : len(whole) - draw.randrange(110)]
        reads.append(other_strand(piece) if draw.random() < 0.3 else piece)
    return reads


def test_the_columns_agree_with_each_other(flawed):
    rows = annotated(*flawed)
    assert rows.v_cigar.str.contains("[ID]").sum() > 10
    for row in rows.to_dict("records"):
        read = other_strand(row["sequence"]) if row["rev_comp"] else row["sequence"]
        assert len(row["sequence_alignment"]) == len(row["germline_alignment"])
        assert re.sub("[.-]", "", row["sequence_alignment"]) in read
        for kind in filter(lambda kind: row[f"{kind}_call"], "vdjc"):
            gene = GENES[row[f"{kind}_call"].split(",")[0]].bases
            for side, whole, letters in (("sequence", read, "SMI"), ("germline", gene, "NMD")):
                stretch = whole[row[f"{kind}_{side}_start"] - 1 : row[f"{kind}_{side}_end"]]
                assert re.sub("[.-]", "", row[f"{kind}_{side}_alignment"]) == stretch
                assert sum(map(int, re.findall(rf"(\d+)[{letters}]", row[f"{kind}_cigar"]))) == len(whole)
        for region in filter(row.get, REGIONS):
            assert read[row[f"{region}_start"] - 1 : row[f"{region}_end"]] == row[region]
        assert "".join(map(row.get, REGIONS)) in read
        if row["productive"]:
            assert row["junction"][3:-3] == row["cdr3"]
            assert "".join(row[f"{region}_aa"] for region in REGIONS[4:]) in row["sequence_aa"]
            assert "N" in row["junction"] or row["junction_aa"] == translate(row["junction"])


def test_results_depend_on_neither_threads_nor_order_nor_instructions(flawed):
    expected = annotated(*flawed, threads=1).drop(columns="sequence_id")
    for spaces, level in enumerate(_core.simd_supported(), 1):
        _core.use_simd(level)
        # A read that was seen before is not aligned again, so each round spells them otherwise.
        found = annotated(*(read + " " * spaces for read in reversed(flawed)), threads=2)[::-1]
        columns = expected.columns.drop("sequence")
        pd.testing.assert_frame_equal(found[columns].reset_index(drop=True), expected[columns])
