"""Sets simulated repertoires beside real donors of the same size, and prints the tables of docs/simulation.md.

    python benchmarks/realism.py "$CLONELINK_REFERENCE_DATA"

Both are measured the same way: first V and J call, and single linkage at 0.12 for clones. No true clone is used.
"""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

import clonelink
from clonelink.evaluation.options import KINDS
from clonelink.germline.s5f import s5f_rates

DONORS = {
    "blood": [f"ghraichy2020_HC_0{number}" for number in (2, 3, 4, 5)],
    "memory": [f"mikelov2022_{name}" for name in ("AT", "D01", "IM")],
    "infection": ["galson2020_covid"],
}
DISTANCE_EDGES = (0, 0.04, 0.08, 0.12, 0.2, 0.3, 1)
SETTINGS = {"gene_calls": "first", "threads": 1}


def describe(frame):
    frame = clonelink.assign_clones(clonelink.nearest_distances(frame, **SETTINGS), threshold=0.12, **SETTINGS)
    frame = frame.dropna(subset="clone_id")
    lengths = frame.junction.str.len()
    genes = [frame[call].str.replace(r"\*.*", "", regex=True) for call in ("v_call", "j_call")]
    classes, clones = frame.groupby([*genes, lengths]).size(), frame.clone_id.value_counts()
    shares = np.histogram(frame.dist_nearest.dropna(), DISTANCE_EDGES)[0] / frame.dist_nearest.count()
    return {
        "Junction length, mean (nt)": lengths.mean(),
        "Junction length, SD (nt)": lengths.std(),
        "Junctions under 30 nt (%)": 100 * (lengths < 30).mean(),
        "Distinct junctions (% of rows)": 100 * frame.junction.nunique() / len(frame),
        "Classes": len(classes),
        "Class size of the median row": np.median(np.repeat(classes, classes)),
        "Largest class": classes.max(),
        "Rows alone in their clone (%)": 100 * (clones == 1).sum() / len(frame),
        "Rows in clones of 2 to 9 (%)": 100 * clones[clones.between(2, 9)].sum() / len(frame),
        "Rows in clones of 10 to 99 (%)": 100 * clones[clones.between(10, 99)].sum() / len(frame),
        "Rows in clones of 100 or more (%)": 100 * clones[clones >= 100].sum() / len(frame),
        "Largest clone": clones.max(),
        **{
            f"Nearest distance {low} to {high} (%)": 100 * share
            for low, high, share in zip(DISTANCE_EDGES, DISTANCE_EDGES[1:], shares, strict=False)
        },
    }


def span(values):
    low, high = (f"{value:,.0f}" if max(values) >= 10 else f"{value:.1f}" for value in (min(values), max(values)))
    return low if low == high else f"{low}-{high}"


def realism_table(data):
    columns = {}
    for kind, names in DONORS.items():
        donors = [clonelink.read_repertoire(data / f"repertoires/real/{name}.tsv.gz") for name in names]
        rows = round(np.mean([len(donor) for donor in donors]))
        design = asdict(KINDS[kind]) | {"rows": rows, "narrow": True}
        simulated = [clonelink.simulate(**design | {"seed": seed}) for seed in range(3)]
        for title, frames in ((f"{names[0].partition('2')[0].title()}", donors), (f"`{kind}`", simulated)):
            columns[title] = pd.DataFrame(map(describe, frames)).apply(span)
    return pd.DataFrame(columns)


def model_correlation():
    """Between each 5-mer's mutability and its mutation frequency outside the junction, where it occurs 2,000 times."""
    frame = clonelink.simulate(rows=100_000, naive_share=0, max_clone_size=1, mutation_load=0.01)
    sequence, germline = (
        np.frombuffer(
            "NN".join(frame[name]).replace(".", "").translate(str.maketrans("ACGTN", "\0\1\2\3\4")).encode(), "u1"
        )
        for name in ("sequence_alignment", "germline_alignment")
    )
    windows = np.lib.stride_tricks.sliding_window_view(germline, 5)
    known = (windows < 4).all(axis=1)
    contexts = sum(windows[known, place].astype(np.int16) * 5 ** (4 - place) for place in range(5))
    seen = np.bincount(contexts, minlength=5**5)
    mutated = np.bincount(contexts, (sequence != germline)[2:-2][known], minlength=5**5)
    common = seen >= 2000
    mutability = s5f_rates().sum(axis=1)
    return common.sum(), np.corrcoef(mutability[common], mutated[common] / seen[common])[0, 1]


def print_table(table):
    """A table of text, as Markdown."""
    lines = [["", *table.columns], ["---"] * (len(table.columns) + 1), *table.reset_index().astype(str).to_numpy()]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines))


if __name__ == "__main__":
    print_table(realism_table(Path(sys.argv[1])))
    print("Mutation frequency against S5F mutability, over {:,} 5-mers: r = {:.3f}".format(*model_correlation()))
