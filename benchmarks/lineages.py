"""Prints the tables of docs/lineages.md, and the times of lineages in docs/speed.md.
Each part takes under three minutes.

python benchmarks/lineages.py "$CLONELINK_REFERENCE_DATA" [dnapars] [trees] [junctions] [scale]
"""

import io
import resource
import sys
import tempfile
import zipfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from Bio import Phylo, SeqIO
from timing import CLONELINK, Bench, row, table
from tree_peers import dnapars_length, dnapars_tree, iqtree_tree, run_dnapars

import clonelink
from clonelink import _core
from clonelink.ancestry.models import mutation_model
from clonelink.germline.s5f import s5f_rates

DNAPARS_SECONDS = 30  # for one clone
TO_CODES = bytes.maketrans(b"ACGT", bytes(range(4)))


def read(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def beside_dnapars(data, bench):
    """Our whole command on every row, against dnapars alone on the clones with three or more distinct sequences."""
    clones = bench.folder / "galson.tsv"
    bench.run(*CLONELINK, "clones", data / "repertoires/real/galson2020_covid.tsv.gz", "-o", clones, repeats=1)
    ours = bench.run(*CLONELINK, "lineages", clones, "-o", bench.out)
    rows, nodes = read(bench.out / "rows.tsv").query("node != ''"), read(bench.out / "nodes.tsv")
    roots = nodes.query("parent == ''").set_index("clone_id").sequence_alignment
    substitutions = nodes.changes.str.count(r"\b[ACGT]\d+[ACGT]\b").groupby(nodes.clone_id).sum()
    found = []
    for clone, sequences in rows.groupby("clone_id").sequence_alignment.unique().items():
        if len(sequences) >= 3:
            letters = np.array([list(sequence) for sequence in (roots[clone], *sequences)])
            letters = np.where(np.isin(letters, list("ACGT")), letters, "?")[:, letters[0] != "."]
            started = children_seconds()
            report = run_dnapars(list(map("".join, letters)), DNAPARS_SECONDS)
            length = dnapars_length(report) if report else -1
            found.append((len(sequences), substitutions[clone], length, children_seconds() - started))
    found = pd.DataFrame(found, columns=["size", "ours", "theirs", "seconds"])
    stopped, found = found.query("theirs < 0"), found.query("theirs >= 0")
    table("Distinct sequences", "Clones", "Shorter", "As short", "Longer", "Our mutations", "dnapars's")
    for name, part in (("3 or more", found), ("Over 20", found.query("size > 20"))):
        outcomes = (f"{(np.sign(part.ours - part.theirs) == sign).sum():,}" for sign in (-1, 0, 1))
        row(name, f"{len(part):,}", *outcomes, f"{part.ours.sum():,}", f"{part.theirs.sum():,}")
    seconds = found.seconds.sum() + stopped.seconds.sum()
    print(f"\nclonelink lineages: {ours}. dnapars: {seconds:.0f} s, {seconds / ours.seconds:.0f} times as long.")
    print(f"That includes {DNAPARS_SECONDS} s for each clone on which it was stopped, of sizes", *stopped["size"])


def clonaltree_lineages(data):
    """Each as its true tree, whose unsampled nodes have no sequence, and the abundance of each sampled sequence."""
    with zipfile.ZipFile(data / "lineages/clonaltree_simulations.zip") as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".fasta") and "/." not in name):
            records = list(SeqIO.parse(io.StringIO(archive.read(name).decode()), "fasta"))
            sequences = {record.id: str(record.seq) for record in records}
            clades = [Phylo.read(io.StringIO(archive.read(name[:-5] + "GT.nk").decode()), "newick").root]
            tree = [(-1, sequences["naive"])]
            for place, clade in enumerate(clades):
                clades += clade.clades
                tree += [(place, sequences.get(child.name)) for child in clade.clades]
            in_tree = {sequence for _, sequence in tree}  # one file has four sequences that its tree lacks
            yield tree, Counter(str(record.seq) for record in records[1:] if str(record.seq) in in_tree)


def simulated_lineages(count, generations, per_division, seed):
    """Germinal centres of 150 cells with S5F hot spots and some fitter mutants, of which 60 cells are sampled."""
    random, rates = np.random.default_rng(seed), s5f_rates()
    for naive in clonelink.simulate(rows=count, naive_share=1, seed=seed).sequence:
        tree, fitness, cells, sampled = [(-1, naive)], [1.0], [0], []
        for generation in range(generations):
            weights = np.array(fitness)[cells]
            cells = random.choice(cells, min(2 * len(cells), 150), p=weights / weights.sum()).tolist()
            for cell, mutations in enumerate(random.poisson(per_division, len(cells))):
                for _ in range(mutations):
                    bases = tree[cells[cell]][1]
                    codes = np.frombuffer(b"\4\4" + bases.encode().translate(TO_CODES) + b"\4\4", np.uint8)
                    chances = rates[np.convolve(codes, 5 ** np.arange(5), "valid")].ravel().cumsum()
                    site, base = divmod(np.searchsorted(chances, random.random() * chances[-1]), 4)
                    tree.append((cells[cell], bases[:site] + "ACGT"[base] + bases[site + 1 :]))
                    fitness.append(fitness[cells[cell]] * random.lognormal(-0.1, 0.3))
                    cells[cell] = len(tree) - 1
            if generations - generation in (1, 6):
                sampled += random.choice(cells, 30).tolist()
        yield tree, Counter(tree[node][1] for node in sampled)


def our_tree(root, abundances):
    sequences, counts = list(abundances), np.array(list(abundances.values()), float)
    parents, nodes, _ = _core.ancestry.tree_of(
        root, sequences, counts, np.zeros(len(counts), np.int32), mutation_model()
    )
    return list(zip(parents, nodes, strict=True))


def paths_of(tree, sampled):
    """For each sampled sequence, the nodes from the root to the first that has it."""
    paths = [[0]]
    for node, (parent, _) in enumerate(tree[1:], 1):
        paths.append([*paths[parent], node])
    return {tree[path[-1]][1]: path for path in sorted(paths, key=len, reverse=True) if tree[path[-1]][1] in sampled}


def answers(tree, sampled, pairs):
    """Each sequence's nearest sampled ancestor, or the root; and each pair's last common ancestor."""
    paths = paths_of(tree, sampled)
    sequences_on = {own: [tree[node][1] for node in path] for own, path in paths.items()}
    parents = [
        next((above for above in reversed(sequences_on[own]) if above in sampled and above != own), tree[0][1])
        for own in sorted(sampled - {tree[0][1]})
    ]
    return np.array(parents, object), np.array([tree[max({*paths[a]} & {*paths[b]})][1] for a, b in pairs], object)


def tree_accuracy(data, _):
    sets = {
        "ClonalTree's": clonaltree_lineages(data),
        "Ours, 12 generations": simulated_lineages(80, 12, 0.5, seed=1),
        "Ours, 30 generations": simulated_lineages(80, 30, 1.0, seed=2),
    }
    table("Simulation", "Lineages", "Program", "Parent links right (%)", "Common ancestors right (%)")
    for name, lineages in sets.items():
        scores = {"clonelink": [], "dnapars": [], "IQ-TREE": []}
        for truth, abundances in lineages:
            root, sampled = truth[0][1], set(abundances)
            sequences, pairs = [root, *sorted(sampled - {root})], list(combinations(sorted(sampled), 2))
            true_parents, true_ancestors = answers(truth, sampled, pairs)
            known = true_ancestors.astype(bool)
            trees = (our_tree(root, abundances), dnapars_tree(sequences), iqtree_tree(sequences))
            for found, tree in zip(scores.values(), trees, strict=True):
                parents, ancestors = answers(tree, sampled, pairs)
                found.append([np.mean(parents == true_parents), np.mean((ancestors == true_ancestors)[known])])
        for program, found in scores.items():
            row(name, len(found), program, *(f"{100 * mean:.2f}" for mean in np.mean(found, axis=0)))


def consensus(junctions, length):
    letters = zip(*(junction for junction in sorted(junctions) if len(junction) == length), strict=True)
    return "".join(Counter(column).most_common(1)[0][0] for column in letters)


def wrong_bases(found, true):
    """A junction of another length is compared from both ends, and each base that it lacks or adds is wrong."""
    short, long = sorted((found, true), key=len)
    gap = len(long) - len(short)
    cuts = range(len(short) + 1 if gap else 1)
    return gap + min(sum(map(str.__ne__, short, long[:cut] + long[cut + gap :])) for cut in cuts)


def junction_accuracy(data, _):
    """With the true clones given."""
    sets = {
        "partis's": read(data / "lineages/partis_paired_igh.tsv.gz"),
        "Ours, 6% mutated": clonelink.simulate(rows=6000, seed=11, naive_share=0, mutation_load=0.06),
        "Ours, 15% mutated": clonelink.simulate(rows=6000, seed=12, naive_share=0, mutation_load=0.15),
    }
    table("Simulation", "Clones", "Wrong bases", "Expected", "Consensus", "partis")
    stated = []
    for name, rows in sets.items():
        ours = clonelink.lineages(rows.assign(clone_id=rows.true_clone)).lineages.set_index("clone_id")
        scores = []
        for clone, members in rows.groupby("true_clone"):
            true, found = members.true_naive_junction.iloc[0], ours.loc[str(clone)]
            if not found.naive_junction:  # too mutated to align; the table of rows says so
                continue
            theirs = wrong_bases(members.partis_naive_junction.mode()[0], true) if "partis_clone" in rows else np.nan
            voted = consensus(members.junction, members.junction.str.len().mode()[0])
            scores.append(
                [
                    wrong_bases(found.naive_junction, true),
                    found.naive_junction_errors,
                    wrong_bases(voted, true),
                    theirs,
                ]
            )
            if len(found.naive_junction) == len(true):
                certainties = map(float, found.naive_junction_certainty.split(","))
                stated += [
                    (name, sure, a == b) for sure, a, b in zip(certainties, found.naive_junction, true, strict=True)
                ]
        row(name, f"{len(scores):,}", *(f"{mean:.2f}".replace("nan", "") for mean in np.mean(scores, axis=0)))

    stated = pd.DataFrame(stated, columns=["name", "sure", "right"])
    bins = stated.groupby([pd.cut(stated.sure, [0, 0.6, 0.8, 0.9, 0.98, 1]), "name"], observed=False).mean()
    table("Stated certainty", *(f"{name}: stated, right (%)" for name in sets))
    for limits, part in bins.groupby(level=0, observed=False):
        shares = (part.droplevel(0).loc[name] for name in sets)
        row(f"{limits.left:g} to {limits.right:g}", *(f"{100 * one.sure:.1f}, {100 * one.right:.1f}" for one in shares))


def scale(_, bench):
    table("Input", "Time and memory")
    random = np.random.default_rng(0)
    # Each sequence descends from a random earlier one, or all from the first.
    for shape, parent_of in (("branching", random.integers), ("star-shaped", lambda _: 0)):
        for size in (2000, 20_000):
            edges = [("big", "naive", "s0", 5), *(("big", f"s{parent_of(n)}", f"s{n}", 3) for n in range(1, size))]
            trees = pd.DataFrame(edges, columns=["tree_id", "parent", "child", "mutations"])
            clonelink.simulate(trees=trees).assign(clone_id=1).to_csv(bench.folder / "one.tsv", sep="\t", index=False)
            timing = bench.run(*CLONELINK, "lineages", bench.folder / "one.tsv", "-o", bench.out)
            row(f"One {shape} clone of {size:,} sequences", timing)


PARTS = {"dnapars": beside_dnapars, "trees": tree_accuracy, "junctions": junction_accuracy, "scale": scale}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[2:] or PARTS:
            PARTS[part](Path(sys.argv[1]), Bench(Path(folder), repeats=3))
