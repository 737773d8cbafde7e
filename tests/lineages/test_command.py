"""`clonelink lineages` and its library call, on the tables that people have."""

import json
import os
import random
import re
import subprocess
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from Bio import Phylo, SeqIO

import clonelink
from chains import JUNCTION, J, V, changed, clone, flank
from clonelink.ancestry import build, plan
from clonelink.ancestry.options import LineageOptions
from clonelink.options import as_flag
from tables import read_tsv, write_tsv

FLAWS = {"junction_indels": 0.01, "v_indels": 0.01, "own_alleles": 0.3, "miscalls": 0.1, "unknown_bases": 0.002}
FILES = ("rows.tsv", "lineages.tsv", "nodes.tsv", "trees.nwk", "clones.json", "genotype.tsv", "genotype.fasta")


def differences(a, b):
    return sum(x != y and x in "ACGT" and y in "ACGT" for x, y in zip(a, b, strict=True))


@pytest.fixture(scope="module")
def bulk():
    rows = clonelink.simulate(rows=500, seed=7, naive_share=0.1, clone_exponent=1.8, max_clone_size=60)
    isotypes = random.Random(0).choices(["IGHM", "IGHG1*01", "IGHA2", ""], k=len(rows))
    return rows.assign(clone_id=rows.true_clone, c_call=isotypes)


@pytest.fixture(scope="module")
def cells():
    rows = clonelink.simulate(rows=300, seed=8, paired=True, naive_share=0, clone_exponent=1.8, max_clone_size=20)
    return rows.assign(clone_id=rows.true_clone)


@pytest.fixture
def run(cli, tmp_path):
    def call(frame, *options, folder="out", status=0):
        said = cli("lineages", write_tsv(frame, tmp_path / "in.tsv"), "-o", tmp_path / folder, *options, status=status)
        return said.err if status else tmp_path / folder

    return call


def test_the_files_agree_with_each_other(run, bulk):
    out = run(bulk)
    rows, lineages, nodes = (read_tsv(out / name) for name in FILES[:3])
    assert rows.sequence_id.tolist() == bulk.sequence_id.tolist()
    assert ((rows.node == "") != (rows.lineage_note == "")).all()
    assert (rows.groupby("clone_id").germline_alignment_d_mask.nunique() == 1).all()
    naive = lineages.set_index("clone_id").naive_junction
    germlines = (
        g.replace(j, "N" * len(j)) for g, j in zip(rows.germline_alignment, rows.clone_id.map(naive), strict=True)
    )
    counted = list(map(differences, rows.sequence_alignment, germlines))
    assert rows.mu_count.astype(int).tolist() == counted
    assert (rows.mu_count_r.astype(int) + rows.mu_count_s.astype(int)).tolist() == counted
    assert lineages.clone_id.tolist() == [str(name) for name in sorted(set(bulk.clone_id))]

    nodes, lineages = nodes.set_index("node"), lineages.set_index("clone_id")
    in_trees = rows[rows.node != ""]
    assert nodes.rows.astype(int).loc[lambda rows: rows > 0].to_dict() == in_trees.node.value_counts().to_dict()
    assert not any(map(differences, in_trees.sequence_alignment, nodes.sequence_alignment[in_trees.node]))
    for node in nodes.itertuples():
        above = nodes.sequence_alignment[node.parent] if node.parent else lineages.naive_alignment[node.clone_id]
        assert differences(above, node.sequence_alignment) == int(node.mutations)
        for change in filter(None, node.changes.split(",")):
            assert (above[int(change[1:-1]) - 1], node.sequence_alignment[int(change[1:-1]) - 1]) == (
                change[0],
                change[-1],
            )
    lengths = nodes.mutations.astype(int).groupby(nodes.clone_id).sum()
    assert lengths.to_dict() == lineages.tree_mutations[lengths.index].astype(int).to_dict()
    assert set(lengths.index) == set(lineages.index[lineages.sequences.astype(int) >= 2])

    airr = json.loads((out / "clones.json").read_text())
    trees = [Phylo.read(StringIO(each["tree"]), "newick") for each in airr["Clone"]]
    branches = {
        (child.name, clade.name, child.branch_length)
        for tree in trees
        for clade in tree.find_clades()
        for child in clade
    }
    assert branches == {(node.Index, node.parent, int(node.mutations)) for node in nodes.itertuples() if node.parent}
    records = {record.id: str(record.seq) for path in out.glob("fasta/*") for record in SeqIO.parse(path, "fasta")}
    assert records == nodes.sequence_alignment.to_dict()
    assert [node for each in airr["Clone"] for node in each["nodes"]] == airr["Node"]
    for tree, tipped in zip(trees, Phylo.parse(out / "trees.nwk", "newick"), strict=True):
        depths = {clade.name: depth for clade, depth in tree.depths().items()}
        tips = {clade.name: depth for clade, depth in tipped.depths().items() if clade.is_terminal()}
        assert tips == {name: depth for name, depth in depths.items() if "_inferred" not in name}
        assert tipped.total_branch_length() == tree.total_branch_length()
    observed = {node["node_id"]: node["sequence_id"] for node in airr["Node"] if node["node_type"] == "observed"}
    assert observed == in_trees.groupby("node").sequence_id.min().to_dict()


@pytest.mark.parametrize("kind", ["bulk", "cells", "flawed"])
def test_neither_row_order_nor_threads_nor_batches_matter(run, request, monkeypatch, kind):
    if kind == "flawed":
        frame = clonelink.simulate(rows=600, seed=9, naive_share=0, clone_exponent=1.7, max_clone_size=80, **FLAWS)
        frame = frame.assign(clone_id=frame.true_clone)
    else:
        frame = request.getfixturevalue(kind)
    first = run(frame, "--threads", 2)
    monkeypatch.setattr(build, "_BATCH_DESCENDANTS", 50)
    second = run(frame.sample(frac=1, random_state=0), "--threads", 1, folder="other")
    for name in FILES[1:]:
        assert (first / name).read_bytes() == (second / name).read_bytes(), name
    assert sorted((first / FILES[0]).read_text().splitlines()) == sorted((second / FILES[0]).read_text().splitlines())


def test_the_library_gives_the_commands_tables(run, cells, tmp_path):
    out, before = run(cells), cells.copy()
    for given in (cells, tmp_path / "in.tsv"):
        found = clonelink.lineages(given)
        for name in ("lineages", "nodes", "rows"):
            ours = read_tsv(write_tsv(getattr(found, name), tmp_path / "library.tsv")).replace(r"\.0$", "", regex=True)
            pd.testing.assert_frame_equal(ours, read_tsv(out / f"{name}.tsv")[ours.columns])
        assert list(found.trees.values()) == (out / "trees.nwk").read_text().split()
    pd.testing.assert_frame_equal(cells, before)
    assert read_tsv(out / "rows_heavy.tsv").sequence_id.tolist() == cells.sequence_id[cells.locus == "IGH"].tolist()


def test_plain_sequences_get_the_lineages_of_aligned_ones(bulk):
    plain = clonelink.lineages(bulk.drop(columns=["sequence_alignment", "germline_alignment"]))
    aligned = clonelink.lineages(bulk)
    assert plain.rows.sequence_alignment.tolist() == bulk.sequence_alignment.tolist()
    assert (plain.lineages.naive_alignment == aligned.lineages.naive_alignment).mean() > 0.97


def test_replacement_and_silent_mutations():
    assert V[:6] == "GAGGTG"
    rows = clonelink.lineages(clone(["GAA" + V[3:], "GAT" + V[3:], "GAAGCG" + V[6:], V])).rows
    assert rows[["mu_count_r", "mu_count_s"]].to_numpy().tolist() == [[0, 1], [1, 0], [1, 1], [0, 0]]
    assert rows.node[3] == "1_unmutated"


def test_a_subjects_own_allele_is_no_mutation():
    own = changed(V, 100)
    junctions = [JUNCTION[:12] + "GGC" * extra + JUNCTION[12:] for extra in range(8)]
    rows = clone([changed(own, 10 + at) for at in range(8)], junctions, clone_id=list("abcdefgh"), subject_id="A")
    found = clonelink.lineages(pd.concat([rows, rows[:1].assign(subject_id="B", clone_id="z", sequence_id="z")]))
    assert found.rows.mu_count.tolist() == [1] * 8 + [2]
    assert found.lineages.naive_alignment[0].replace(".", "").startswith(own)


def test_an_indel_is_one_event_wherever_the_aligner_put_it():
    mutant = changed(V, 30)
    deleted, inserted = mutant[:150] + mutant[156:], mutant[:99] + "TTTCCC" + mutant[99:]
    found = clonelink.lineages(clone([mutant, deleted, changed(deleted, 149), inserted, mutant[60:]]))
    assert found.rows.indel_count.tolist() == [0, 1, 1, 1, 0]
    assert found.rows.sequence_alignment.str.len().nunique() == 1
    assert found.nodes.mutations.tolist() == [0, 1, 1, 1, 1]
    assert found.nodes.changes.str.count("del|ins").sum() == 2
    assert found.rows.node[0] == found.rows.node[4]  # a late start is no deletion


def test_a_clone_may_span_genes_and_junction_lengths():
    v = flank("IGHV4-61*01")
    junctions = [JUNCTION, JUNCTION, JUNCTION[:15] + JUNCTION[18:], JUNCTION[:15] + "AAAAAA" + JUNCTION[15:]]
    calls = ["IGHV4-61*01", "IGHV4-59*01", "IGHV4-61*01", "IGHV4-61*01"]  # the second gene is two codons shorter
    found = clonelink.lineages(clone([changed(v, 200, at) for at in (10, 20, 30, 40)], junctions, v_call=calls))
    assert found.lineages.naive_junction.tolist() == [JUNCTION]
    assert found.rows.mu_count.tolist() == [2, 3, 2, 2]  # each against its own gene, as in the tables of a study
    assert list(map(differences, found.rows.sequence_alignment, found.rows.germline_alignment)) == [2, 2, 2, 2]
    assert found.lineages.tree_mutations.tolist() == [1 + 4 + 2]


def test_a_germline_that_no_reference_has():
    choose = random.Random(2)
    v, j = ("".join(choose.choices("ACGT", k=size)) for size in (200, 30))
    junction = "TGTCATCATCATAAACCCGGGTTTACACACTGG"
    reads = [changed(v, 5) + changed(junction, 7) + j, changed(v, 5, 50) + changed(junction, 7) + j]
    rows = clone(["", ""], changed(junction, 7), sequence="", v_call="V1", j_call="J1", sequence_alignment=reads)
    found = clonelink.lineages(rows.assign(germline_alignment=v + junction[:15] + "NNNNNN" + junction[21:] + j))
    assert found.lineages.naive_alignment.tolist() == ["." + v + junction + j]  # padded to whole codons
    assert found.rows.mu_count.tolist() == [1, 2]  # outside the junction
    assert found.nodes.mutations.sum() == 3


def test_a_germline_without_n_is_no_known_ancestor():
    """IgBLAST writes one whenever it sees no insertion, and pastes its genes together even if that makes a stop."""
    with_stop = JUNCTION[:12] + "TAG" + JUNCTION[15:]
    rows = clone([V, changed(V, 3)], germline_alignment=V + with_stop + J)
    assert clonelink.lineages(rows.assign(sequence_alignment=rows.sequence)).lineages.naive_junction[0] == JUNCTION


def test_a_cells_chains_share_one_tree(cells):
    found = clonelink.lineages(cells)
    assert (found.rows.groupby("cell_id").node.nunique() == 1).all()
    assert (found.lineages.groupby("clone_id").size() == 2).all()
    light = found.rows[(found.rows.locus != "IGH") & (found.rows.node != "")]
    at_nodes = found.nodes.set_index("node").sequence_alignment_light[light.node]
    assert light.sequence_alignment.tolist() == at_nodes.tolist()
    lengths = found.nodes.groupby("clone_id").mutations.sum()
    assert lengths.equals(found.lineages.groupby("clone_id").tree_mutations.sum()[lengths.index])

    heavy, light = (cells[is_it].set_index("cell_id") for is_it in (cells.locus == "IGH", cells.locus != "IGH"))
    columns = ["v_call", "j_call", "junction", "sequence_alignment", "germline_alignment"]
    wide = heavy.join(light[columns].add_suffix("_light")).reset_index(drop=True)
    assert clonelink.lineages(wide).trees == found.trees


def test_other_light_chains_are_subgroups(cells):
    sizes = cells.clone_id.value_counts()
    large, small = sizes.index[0], sizes.index[-1]
    rows = cells[cells.clone_id == large].copy()
    odd_cell = rows.cell_id == rows.cell_id.iloc[0]
    other = cells[(cells.clone_id == small) & (cells.locus != "IGH")][:1].assign(
        clone_id=large, cell_id=rows.cell_id.iloc[0]
    )
    found = clonelink.lineages(pd.concat([rows[~odd_cell | (rows.locus == "IGH")], other]))
    assert found.lineages.clone_subgroup.tolist() == [1, 1, 2]
    assert (found.rows.clone_subgroup == 1 + (found.rows.cell_id == rows.cell_id.iloc[0])).all()
    assert (found.rows.node != "").all()


def test_every_row_has_a_node_or_a_reason(run):
    rows = clone([changed(V, 1), changed(V, 2), V, V, V, V], clone_id=["1", "1", "1", "2", "3", "NA"])
    rows.loc[[2, 4], "sequence"] = ""
    out = run(rows)
    found = read_tsv(out / "rows.tsv")
    assert found.lineage_note.tolist() == ["", "", "no_alignment", "too_few_sequences", "no_alignment"]
    assert found.germline_alignment_d_mask[:3].nunique() == 1
    assert read_tsv(out / "no_clone.tsv")[["sequence_id", "lineage_note"]].to_numpy().tolist() == [["row5", "no_clone"]]
    assert read_tsv(out / "lineages.tsv").lineage_note.tolist() == ["", "too_few_sequences", "no_alignment"]


def test_a_row_of_another_lineage_stays_out():
    flanks, calls = [changed(V, 1), changed(V, 2), flank("IGHV1-2*02")], ["IGHV3-23", "IGHV3-23", "IGHV1-2"]
    found = clonelink.lineages(clone(flanks, v_call=calls))
    assert found.rows.lineage_note.tolist() == ["", "", "unlike_its_clone"]
    assert found.lineages.tree_mutations.tolist() == [2]


def test_a_table_without_sequences_or_clones(run):
    rows = clone([V, V]).drop(columns="sequence")
    assert "there can be no ancestors or trees" in run(rows, status=1)
    assert "clone_id" in run(rows.drop(columns="clone_id"), status=1)
    assert "no row has a clone_id" in run(rows.assign(clone_id=""), status=1)


def test_too_large_a_clone_is_refused_alone(bulk, monkeypatch, caplog):
    monkeypatch.setattr(plan, "MOST_SEQUENCES", 20)
    found = clonelink.lineages(bulk).lineages
    assert set(found.lineage_note[found.sequences > 20]) == {"too_many_sequences"}
    assert set(found.lineage_note[found.sequences.between(2, 20)]) == {""}
    assert (found.naive_junction != "").all()
    assert "but no tree" in caplog.text


def test_another_tools_ids(run):
    pair = [changed(V, 1), changed(V, 2)]
    ids = ["../a b;(c)"] * 2 + ["=A/b"] * 2 + ["=a/B"] * 2
    out = run(clone(pair * 3, clone_id=ids))
    assert sorted(path.name for path in out.glob("fasta/*")) == ["_._a_b__c_.fasta", "_A_b.fasta", "_a_B.2.fasta"]
    assert read_tsv(out / "rows.tsv").clone_id.tolist() == ids
    assert len(list(Phylo.parse(out / "trees.nwk", "newick"))) == 3

    two = clone(pair * 2, subject_id=list("AABB"))
    assert clonelink.lineages(two).rows.clone_id.tolist() == ["A_1", "A_1", "B_1", "B_1"]
    assert list(clonelink.lineages(two.rename(columns={"subject_id": "run"}), group_by="run").trees) == ["A_1", "B_1"]
    assert list(clonelink.lineages(two, pool_subjects=True).trees) == ["1"]


def test_choosing_clones_and_reusing_the_folder(run, bulk):
    out = run(bulk)
    lineages = read_tsv(out / "lineages.tsv").astype({"sequences": int})
    largest, single = lineages.nlargest(2, "sequences").clone_id, lineages.query("sequences == 1").clone_id.iloc[0]
    (out / "fasta/mine.fasta").write_text(">mine\nACGT\n")
    run(bulk, "--top", 2, "--clone", single)
    assert {path.stem for path in out.glob("fasta/*")} == {*largest, single, "mine"}
    assert read_tsv(out / "lineages.tsv").naive_alignment.equals(lineages.naive_alignment)
    assert "not_chosen" in set(read_tsv(out / "rows.tsv").lineage_note)
    assert set(read_tsv(run(bulk, "--min-size", 9) / "nodes.tsv").clone_id) == set(
        lineages.query("sequences >= 9").clone_id
    )
    assert "there is no clone x" in run(bulk, "--clone", "x", status=2)
    (out / "nodes.tsv").write_text("my\tnotes\n")
    assert "--force" in run(bulk, status=2)


def test_the_trees_feed_the_simulator(run, bulk):
    out = run(pd.concat([bulk, clone([V, changed(V, 9)], clone_id="with a sampled root")]))
    nodes = read_tsv(out / "nodes.tsv").query("rows != '0'")
    assert nodes.node.str.endswith("unmutated").any()
    again = clonelink.simulate(trees=out / "trees.nwk")
    assert sorted(again.true_clone.value_counts()) == sorted(nodes.clone_id.value_counts())


def test_the_report_and_figures(run, cells, tmp_path):
    page, plots = tmp_path / "trees.html", tmp_path / "plots"
    marked = cells.assign(
        clone_id="<b>" + cells.clone_id.astype(str), tissue=["<i>blood", "node $1"] * (len(cells) // 2)
    )
    run(marked.sample(frac=1, random_state=1), "--top", 2, "--report", page, "--plots", plots, "--colour-by", "tissue")
    text = page.read_text()
    assert text.count("<img") == 2
    assert "Clone &lt;b&gt;" in text
    assert "IGH against its ancestor" in text
    drawn = [path.read_text() for path in plots.glob("clone_*.svg")]
    assert len(drawn) == 2
    assert all("&lt;i&gt;blood" in svg and "Mutations from the naive ancestor" in svg for svg in drawn)
    clonelink.lineages(cells.assign(day=range(len(cells))), top=1, plots=plots, plot_format="pdf", colour_by="day")
    assert [path.suffix for path in plots.iterdir()] == [".pdf"]
    assert "absent" in run(cells, "--colour-by", "absent", status=1)


def test_the_manual_names_every_option_reason_and_column(cells):
    manual = (Path(__file__).parents[2] / "docs/lineages.md").read_text()
    found = clonelink.lineages(cells)
    columns = [*found.rows.columns[len(cells.columns) :], *found.lineages, *found.nodes]
    options = map(as_flag, LineageOptions.declared().keys() - {"subject_per_file", "genotype"})
    assert [name for name in (*columns, *plan.REASONS[1:], *options, "--no-genotype") if f"`{name}" not in manual] == []


def test_the_next_tools_take_the_files(run, bulk, tmp_path):
    if "CLONELINK_PEERS" not in os.environ:
        pytest.skip("CLONELINK_PEERS is not set")
    peers = Path(os.environ["CLONELINK_PEERS"])
    rows = bulk[["sequence_id", "v_call", "j_call", "junction", "sequence_alignment", "clone_id"]][100:200].copy()
    rows.loc[[100, 199], "sequence_alignment"] = ""  # a singleton, and a row of a larger clone
    out = run(rows)
    check = "from airr import *; assert validate_airr(read_airr('clones.json')) and validate_rearrangement('rows.tsv')"
    subprocess.run([peers / "python", "-c", check], cwd=out, check=True)
    said = subprocess.run(
        [peers / "BuildTrees.py", "-d", "rows.tsv"], cwd=out, check=True, capture_output=True, text=True
    )
    assert int(re.search(r"PASS> (\d+)", said.stdout)[1]) >= 98


@pytest.mark.parametrize(("umis", "expected"), [([2, 3, None], 6), ([2, None, None], 600)])
def test_abundance_is_the_count_of_the_clone_table(umis, expected):
    rows = clone([changed(V, site) for site in (10, 20, 30)], umi_count=umis, duplicate_count=[100, 200, 300])
    assert clonelink.lineages(rows).nodes.abundance.sum() == clonelink.clone_table(rows)["count"].sum() == expected


def test_only_the_largest_trees_get_a_fasta_file_unless_clones_are_chosen(cli, tmp_path, bulk, monkeypatch):
    monkeypatch.setattr("clonelink.workflows.lineages.MOST_FASTA_FILES", 3)
    for options, files in ((["--top", 5], 5), ([], 3)):  # the second run also clears away the first one's others
        cli("lineages", write_tsv(bulk, tmp_path / "in.tsv"), "-o", tmp_path / "out", *options)
        assert len(list((tmp_path / "out" / "fasta").iterdir())) == files
