"""Fits the simulator's recombination model to real, unmutated junctions, and writes data/germline/recombination.json.

    python benchmarks/fit_recombination.py "$CLONELINK_REFERENCE_DATA"

Real and simulated junctions are cut into V, N, D, N and J by the same greedy rule. Each table of the model is then
scaled by the ratio of its real to its simulated counts, again and again, so that the rule's errors cancel.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import clonelink
from clonelink.germline.recombination import recombination_models
from clonelink.germline.reference import human_genes
from clonelink.simulation.options import Design
from clonelink.simulation.simulator import Materials, Simulation
from clonelink.tables.open_table import read_columns

ROUNDS = 20
CELLS = 60_000
SHORTEST_D = 7
PSEUDOCOUNT = 3
# The stored model says which alleles the simulator uses.
CHOSEN = sorted(name for model in recombination_models().values() for kind in "vdj" for name in model[kind])
GENES = {name: human_genes()[name].bases for name in CHOSEN}
ALLELES = {name.partition("*")[0]: name for name in reversed(GENES)}
IN_JUNCTION = {
    name: sequence[human_genes()[name].anchor :] if name[3] == "V" else sequence[: human_genes()[name].anchor + 3]
    for name, sequence in GENES.items()
}
D_STRETCHES = {
    sequence[start:end]: (name, start, len(sequence) - end)
    for name, sequence in GENES.items()
    if name[3] == "D"
    for start in range(len(sequence))
    for end in range(start + SHORTEST_D, len(sequence) + 1)
}


def real_junctions(data):
    """IgD heavy chains of two of Ghraichy's four donors, and King's light chains with an unmutated V."""
    donors = [data / f"repertoires/real/ghraichy2020_HC_0{number}.tsv.gz" for number in (2, 3)]
    heavy = pd.concat(pd.read_csv(path, sep="\t") for path in donors).query("c_call == 'IGHD'")
    light = pd.read_csv(data / "repertoires/single-cell/king2020_tonsil.tsv.gz", sep="\t").query("locus != 'IGH'")
    light = light[light.sequence_alignment.str[30:250] == light.germline_alignment.str[30:250]]
    rows = pd.concat([heavy.drop_duplicates("junction"), light])
    for call in ("v_call", "j_call"):
        allele = rows[call].str.extract(r"(IG[^ ,]+)")[0].str.replace("IGKV1-33", "IGKV1D-33")
        rows[call] = allele.where(allele.isin(GENES), allele.str.partition("*")[0].map(ALLELES))
    return rows[rows.junction.str.fullmatch("([ACGT]{3})+")].dropna(subset=["v_call", "j_call"])


def shared_start(one, other):
    shorter = min(len(one), len(other))
    return next((position for position in range(shorter) if one[position] != other[position]), shorter)


def longest_d(middle):
    start, length = 0, SHORTEST_D - 1
    for position in range(len(middle)):
        while position + length < len(middle) and middle[position : position + length + 1] in D_STRETCHES:
            start, length = position, length + 1
    return (start, length) if length >= SHORTEST_D else None


def count_features(rows):
    """For each table of the model, named by its path, how often each entry was seen."""
    counts = defaultdict(Counter)
    for locus, v, j, junction in zip(rows.locus, rows.v_call, rows.j_call, rows.junction, strict=True):
        from_v = shared_start(junction[:-3], IN_JUNCTION[v])
        from_j = shared_start(junction[from_v:][::-1], IN_JUNCTION[j][::-1])
        middle = junction[from_v : len(junction) - from_j]
        seen = {
            ("v",): v,
            ("j",): j,
            ("v", v, "trim3"): len(IN_JUNCTION[v]) - from_v,
            ("j", j, "trim5"): len(IN_JUNCTION[j]) - from_j,
            ("length_survival",): len(junction) // 3,
        }
        insertions = [middle]
        if locus != "IGH":
            seen["insertion1",] = len(middle)
        elif match := longest_d(middle):
            start, length = match
            d, trim5, trim3 = D_STRETCHES[middle[start : start + length]]
            insertions = [middle[:start], middle[start + length :]]
            seen |= {("d",): d, ("d", d, "trim5"): trim5, ("d", d, "trim3"): trim3}
            seen["d", d, "frame_survival"] = (from_v + start - trim5) % 3
            seen["insertion1",], seen["insertion2",] = map(len, insertions)
        for path, entry in seen.items():
            counts[locus, *path][entry] += 1
        for bases in insertions:
            for before, base in zip(bases, bases[1:], strict=False):  # noqa: RUF007
                counts[locus, "base_after", "ACGT".index(before)]["ACGT".index(base)] += 1
    return counts


def first_guess(locus):
    def lengths(mean, count):
        return [(length + 1) * (mean / (mean + 2)) ** length for length in range(count)]

    def genes(kind, tables):
        return {name: {"usage": 1, **tables(name)} for name in GENES if name.startswith(locus + kind)}

    def d_tables(name):
        return {"trim5": lengths(5, len(GENES[name])), "trim3": lengths(5, len(GENES[name])), "frame_survival": [1] * 3}

    heavy = locus == "IGH"
    return {
        "v": genes("V", lambda name: {"trim3": lengths(2, len(IN_JUNCTION[name]) - 2)}),
        "d": genes("D", d_tables),
        "j": genes("J", lambda name: {"trim5": lengths(6 if heavy else 2, len(IN_JUNCTION[name]) - 2)}),
        "insertion1": lengths(6, 36) if heavy else lengths(1, 14),
        "insertion2": lengths(6, 36) if heavy else [1],
        "base_after": [[1] * 4 for _ in range(4)],
        "length_survival": [0] * 5 + [1] * (31 if heavy else 13),
    }


def rescale(models, path, real, simulated, boost):
    """`boost` raises the entries that were seen against those that cannot be."""
    table = models
    for key in path:
        table = table[key]
    entries = list(table) if isinstance(table, dict) else range(len(table))
    old = np.array([table[entry]["usage"] for entry in entries] if isinstance(table, dict) else table)
    wanted, got = (np.array([counts[entry] for entry in entries], float) for counts in (real, simulated))
    new = old * np.sqrt((wanted + PSEUDOCOUNT) / (got * wanted.sum() / max(got.sum(), 1) / boost + PSEUDOCOUNT))
    new /= new.max()
    if path[-1] == "length_survival":  # a rare length should not make all the others improbable
        new = np.minimum(new / np.quantile(np.repeat(new, wanted.astype(int)), 0.98), 1)
    for entry, weight in zip(entries, new, strict=True):
        holder, key = (table[entry], "usage") if isinstance(table, dict) else (table, entry)
        holder[key] = float(f"{weight:.3g}")


def main(data):
    rows = real_junctions(data)
    print(rows.locus.value_counts().to_string())
    real = count_features(rows)
    share = rows.query("locus != 'IGH'").locus.value_counts(normalize=True).round(2)
    models = {locus: {"usage": share.get(locus, 1), **first_guess(locus)} for locus in ("IGH", "IGK", "IGL")}
    for seed in range(ROUNDS):
        design = Design(rows=2 * CELLS, seed=seed, naive_share=1, paired=True, narrow=True)
        simulation = Simulation(design, Materials(models=models))
        simulated = count_features(pa.table(read_columns(simulation, simulation.header)).to_pandas())
        with_d = [counts["IGH", "d"].total() / counts["IGH", "v"].total() for counts in (real, simulated)]
        for path in real.keys() & simulated.keys():
            is_d_trim = path[1] == "d" and path[-1] in ("trim5", "trim3")
            rescale(models, path, real[path], simulated[path], (with_d[0] / with_d[1]) ** 2 if is_d_trim else 1)
    print("Share with a D gene that can be named: {:.3f} real, {:.3f} simulated".format(*with_d))
    text = re.sub(r' (?="IG)', "\n", json.dumps(models)).replace('{"IG', '{\n"IG')
    (Path(clonelink.__file__).parent / "data/germline/recombination.json").write_text(text + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
