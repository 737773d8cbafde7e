"""Ancestors of real clones, and what the next programs demand of our files."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
from Bio.Seq import translate

import clonelink
from chains import JUNCTION, J, V, changed, clone, flank
from tables import read_tsv

STUDIES = ("real/galson2020_covid", "single-cell/king2020_tonsil", "single-cell/turner2020_P05")
MICE = "single-cell/goldstein2019_mouse"
COUNT_TIPS = "cat(sapply(ape::read.tree(commandArgs(TRUE), keep.multi = TRUE), ape::Ntip))"


def assert_dowser_takes(rows):
    """It stops unless each chain of a clone has one junction length, and each cell one row of each light subgroup."""
    rows = rows[rows.germline_alignment_d_mask != ""]
    is_heavy = rows.locus == "IGH"
    assert rows[is_heavy].groupby("clone_id").junction_length.nunique().max() == 1
    if not is_heavy.all():
        light = rows[~is_heavy]
        assert light.groupby(["clone_id", "clone_subgroup"]).junction_length.nunique().max() == 1
        assert not light.duplicated(["clone_id", "cell_id", "clone_subgroup"]).any()


def test_the_files_suit_dowser(tmp_path):
    heavy = clone([V, changed(V, 4), changed(V, 9)], [JUNCTION, JUNCTION, JUNCTION[:12] + JUNCTION[15:]], locus="IGH")
    heavy["cell_id"] = ["a", "b", "c"]
    junction = "TGTCAACAGAGTTACAGTACCCCTTGGACGTTC"
    chain = flank("IGKV1-39*01") + junction + flank("IGKJ1*01")
    light = heavy.assign(
        locus="IGK", v_call="IGKV1-39*01", j_call="IGKJ1*01", junction=junction, cell_id=["a", "a", "b"]
    )
    light = light.assign(sequence_id=["k1", "k2", "k3"], sequence=[chain, changed(chain, 50), chain])
    clonelink.lineages(pd.concat([heavy, light], ignore_index=True), output=tmp_path / "out")
    rows = read_tsv(tmp_path / "out/rows.tsv")
    assert_dowser_takes(rows)
    assert set(rows.rev_comp) == {"F"}
    assert all(each["repertoire_id"] for each in json.loads((tmp_path / "out/clones.json").read_text())["Clone"])


def test_a_tree_of_one_sequence_has_two_tips():
    """ape cannot read a tree of one node, and its older versions misread one without a comma."""
    rows = clone([V, changed(V, 3)], clone_id=["1", "2"]).assign(
        sequence=lambda rows: rows.sequence.str[: -len(J) // 2]
    )
    assert all("," in tree for tree in clonelink.lineages(rows, min_size=1).trees.values())


@pytest.mark.parametrize("study", [*STUDIES, MICE])
def test_real_studies(reference_data, cli, tmp_path, study):
    cli("clones", reference_data / f"repertoires/{study}.tsv.gz", "-o", tmp_path / "clones.tsv")
    cli("lineages", tmp_path / "clones.tsv", "-o", tmp_path / "out")
    rows, lineages, genotype = (read_tsv(tmp_path / f"out/{name}.tsv") for name in ("rows", "lineages", "genotype"))
    assert_dowser_takes(rows)

    lineages = lineages[lineages.naive_sequence != ""]
    assert set(lineages.naive_v_allele) == set(genotype.allele)
    if study == MICE:
        assert pd.to_numeric(rows.mu_count).median() == 0
    else:
        of_mutated = lineages.naive_v_allele[pd.to_numeric(lineages.mu_count) >= 10]
        assert of_mutated.isin(genotype.allele[genotype.source.str.endswith("_rows")]).mean() <= 0.03

    # Some rows are marked as productive although their junction is out of frame or has a stop.
    with_stop = lineages[lineages.naive_sequence_aa.str.contains("*", regex=False)]
    for _, members in rows.merge(with_stop[["clone_id", "locus"]]).groupby("clone_id"):
        is_whole = [len(junction) % 3 == 0 and "*" not in translate(junction) for junction in members.junction]
        assert not (members.productive.eq("T").all() and all(is_whole))

    if shutil.which("Rscript"):
        trees = tmp_path / "out/trees.nwk"
        tips = subprocess.run(["Rscript", "-e", COUNT_TIPS, trees], capture_output=True, text=True, check=True).stdout
        assert list(map(int, tips.split())) == [tree.count(",") + 1 for tree in trees.read_text().split()]


def test_an_hiv_lineage_has_one_ancestor_alone_and_among_others(reference_data):
    rows = clonelink.assign_clones(clonelink.read_repertoire(reference_data / "lineages/catnap_heavy.tsv.gz"))
    together = clonelink.lineages(rows, top=1).lineages.set_index("clone_id").naive_sequence
    assert len(together) > 50
    for name, own in rows.groupby("clone_id"):
        assert clonelink.lineages(own, top=1).lineages.naive_sequence.tolist() == [together[str(name)]]
