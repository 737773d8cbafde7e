"""What counts as an inherited allele, and what as a mutation."""

import random
from operator import ne

import pandas as pd
import pytest

import clonelink
from chains import GENES, J, V, changed, flank
from clonelink.germline.genes import HUMAN
from reads import random_bases, with_mutations
from tables import write_tsv

NEW, OTHER = changed(V, 40, 200), flank("IGHV3-23*04")  # which differs from V in one base
SELECTED = 91  # the middle base of IMGT's codon 36


def unrelated(v_flanks, subject="A"):
    """One clone of one row for each."""
    draw = random.Random(subject)
    junctions = [f"TGTGCGAAA{random_bases(draw, 3 * draw.randrange(4, 40))}GACTACTGG" for _ in v_flanks]
    rows = pd.DataFrame({"v": v_flanks, "junction": junctions, "v_call": "IGHV3-23*01", "j_call": "IGHJ4*02"})
    ids = [f"{subject}{number}" for number in rows.index]
    return rows.assign(sequence_id=ids, clone_id=ids, subject_id=subject, sequence=rows.pop("v") + rows.junction + J)


def mutated(germline, count, seed=1, share=0.04):
    draw = random.Random(seed)
    return [with_mutations(germline, share, draw) for _ in range(count)]


def ancestors(found):
    """The V gene of each row's."""
    return found.lineages.set_index("clone_id").naive_sequence.str[: len(V)][found.rows.clone_id].tolist()


def new_alleles(found):
    new = found.genotype.query("source != 'reference'")
    return list(zip(new.subject_id, new.sequence.str.replace(".", "").str[: len(V)], new.source, strict=True))


@pytest.mark.parametrize("naive_cells", [0, 60])
@pytest.mark.parametrize("carriers", [50, 85])
def test_a_selected_mutation_is_no_allele(naive_cells, carriers):
    reads = [*mutated(changed(V, SELECTED), carriers), *mutated(V, 100 - carriers, seed=2), *[V] * naive_cells]
    found = clonelink.lineages(unrelated(reads))
    assert new_alleles(found) == []
    assert {ancestor[SELECTED] for ancestor in ancestors(found)} == {V[SELECTED]}
    assert found.rows.mu_count.sum() >= 0.98 * sum(sum(map(ne, read, V)) for read in reads)


def test_a_new_allele_is_found_whole_and_only_in_its_subject():
    reads = [*[V] * 20, *[NEW] * 20, *mutated(V, 40), *mutated(NEW, 40, seed=2)]
    rows = pd.concat([unrelated(reads), unrelated([*[V] * 30, NEW], "B")], ignore_index=True)
    for options in ({}, {"pool_subjects": True}):
        found = clonelink.lineages(rows, **options)
        assert new_alleles(found) == [("A", NEW, "unmutated_rows")]
        truth = [*[V] * 20, *[NEW] * 20, *[V] * 40, *[NEW] * 40, *[V] * 31]
        assert sum(map(ne, ancestors(found), truth)) == 1  # one read lost one of the two changes, and fits both
        assert found.rows.mu_count.tolist()[:40] == [0] * 40 and found.rows.mu_count.iloc[-1] == 2
    new = found.genotype.query("source != 'reference'").iloc[0]
    assert (new.closest_allele, new.changes, new.clones, new.unmutated_clones) == ("IGHV3-23*01", "C44G,G225T", 59, 20)
    assert new_alleles(clonelink.lineages(rows, genotype=False)) == []


def test_without_naive_cells_only_linked_changes_make_an_allele():
    linked = clonelink.lineages(unrelated([*mutated(V, 100), *mutated(NEW, 100, seed=2)]))
    assert new_alleles(linked) == [("A", NEW, "mutated_rows")]
    apart = [
        read
        for seed, sites in enumerate([(), (40,), (200,), (40, 200)])
        for read in mutated(changed(V, *sites), 50, seed)
    ]
    random.Random(0).shuffle(apart)
    assert new_alleles(clonelink.lineages(unrelated(apart))) == []


def test_one_large_clone_makes_no_allele():
    rows = unrelated([*[V] * 30, *[NEW] * 60])
    rows.loc[30:, ["clone_id", "junction", "sequence"]] = rows.loc[30, ["clone_id", "junction", "sequence"]].to_numpy()
    assert new_alleles(clonelink.lineages(rows)) == []


def test_a_mutation_that_imitates_a_known_allele_is_counted():
    imitating = changed(OTHER, 10, 100, 150, 250)
    rows = unrelated([*[V] * 40, imitating])
    assert clonelink.lineages(rows).rows.mu_count.iloc[-1] == 5
    assert clonelink.lineages(rows, genotype=False).rows.mu_count.iloc[-1] == 4
    reads = rows[["sequence_id", "sequence"]]
    assert clonelink.annotate(reads).v_call.iloc[-1].startswith("IGHV3-23*01")
    assert clonelink.annotate(reads, genotype=False).v_call.iloc[-1] == "IGHV3-23*04"


def test_annotate_keeps_subjects_apart_in_any_order(monkeypatch):
    monkeypatch.setattr("clonelink.airr.read_sample._SAMPLED_READS", 80)
    monkeypatch.setattr("clonelink.airr.annotated._PART_ROWS", 16)
    rows = pd.concat([unrelated([V] * 200), unrelated([OTHER] * 200, "B")], ignore_index=True)
    rows.loc[[0, 200], "sequence"] = unrelated([changed(OTHER, 10, 100, 150, 250)]).sequence[0]
    reads = rows[["sequence_id", "sequence", "subject_id"]]
    calls = clonelink.annotate(reads).set_index("sequence_id").v_call
    assert (calls["A0"][:11], calls["B0"]) == ("IGHV3-23*01", "IGHV3-23*04")
    shuffled = reads.sample(frac=1, random_state=1).assign(sequence=lambda rows: rows.sequence.str.lower())
    assert clonelink.annotate(shuffled).set_index("sequence_id").v_call[calls.index].equals(calls)


def test_without_a_genotype_each_row_gets_the_closest_allele(simd):
    """The kernel's obvious twin: every allele, base by base."""
    alleles = [flank(name) for name, gene in GENES.items() if gene.set == HUMAN and name.startswith("IGHV3-")]
    alleles = [allele for allele in alleles if len(allele) == len(V)]
    draw = random.Random(3)
    reads = [with_mutations(draw.choice(alleles), draw.uniform(0, 0.1), draw) for _ in range(150)]
    found = clonelink.lineages(unrelated(reads), genotype=False)
    assert found.rows.mu_count.tolist() == [min(sum(map(ne, read, allele)) for allele in alleles) for read in reads]


def test_every_table_counts_against_the_genotype(cli, tmp_path):
    rows = unrelated([*[V] * 20, *[NEW] * 20]).drop(columns="clone_id")
    cli("clones", write_tsv(rows, tmp_path / "in.tsv"), "-o", tmp_path / "out.tsv", "--tables", tmp_path / "tables")
    assert pd.read_csv(tmp_path / "tables/groups.tsv", sep="\t").unmutated_share.tolist() == [1]


def test_the_genotype_is_shown_and_serves_as_a_reference(tmp_path):
    rows = unrelated([*[V] * 20, *[NEW] * 20])
    clonelink.lineages(rows, output=tmp_path / "out", report=tmp_path / "page.html")
    assert "<td>IGHV3-23*01_C44G_G225T</td><td>new, seen in unmutated cells" in (tmp_path / "page.html").read_text()
    genes = [tmp_path / "out/genotype.fasta"]
    assert clonelink.lineages(rows[-1:], germlines=genes).rows.mu_count.tolist() == [0]
    assert clonelink.annotate(rows[-1:], germlines=genes).v_call.tolist() == ["IGHV3-23*01_C44G_G225T"]
