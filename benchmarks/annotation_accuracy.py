"""Prints the tables of accuracy in docs/annotation.md.

python benchmarks/annotation_accuracy.py "$CLONELINK_REFERENCE_DATA"
"""

import logging
import random
import runpy
import sys
from pathlib import Path

import pandas as pd
from timing import row, table

import clonelink

SIMULATED = ("genairr", "airrship", "partis")
MEASURES = {"v_gene": "V gene", "v_allele": "V allele", "d_gene": "D gene", "j_gene": "J gene", "junction": "Junction"}
# Tables of real reads with another tool's calls, and the column that holds the reads.
REAL = {
    "Cell Ranger, whole contigs": ("formats/cellranger_airr_igh.tsv", "sequence"),
    "OAS, whole contigs": ("formats/oas_paired_SRR10358523.csv.gz", "sequence"),
    "IMGT/V-QUEST, whole reads": ("formats/imgt_vquest_airr.tsv", "sequence"),
    "BD Rhapsody, partial contigs": ("formats/bd_rhapsody_dominant_contigs.csv", "sequence"),
    "King et al. 2021, tonsil": ("single-cell/king2020_tonsil.tsv.gz", "sequence_alignment"),
    "Turner et al. 2020, lymph node": ("single-cell/turner2020_P05.tsv.gz", "sequence_alignment"),
    "Galson et al. 2020, blood": ("real/galson2020_covid.tsv.gz", "sequence_alignment"),
    "Goldstein et al. 2019, mouse": ("single-cell/goldstein2019_mouse.tsv.gz", "sequence_alignment"),
}


def read(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def annotations(folder, name):
    ours = clonelink.annotate(folder / f"{name}.fasta.gz")
    return {"clonelink": ours, "IgBLAST": read(folder / f"{name}.igblast.tsv.gz")}


def outcomes(folder, name):
    """For each read, tool and measure: 100 if it is right and 0 if not, as the data's own scorer judges."""
    score = runpy.run_path(str(folder / "score.py"))["score"]
    truth, found = read(folder / f"{name}.truth.tsv.gz").to_dict("records"), []
    for tool, rows in annotations(folder, name).items():
        calls = {call["sequence_id"]: call for call in rows.to_dict("records")}
        for true in truth:
            scores = score([true], [calls[true["sequence_id"]]])[true["set"]]
            found.append({"file": name, "set": true["set"], "tool": tool} | scores)
    return pd.DataFrame(found)


def print_sets(folder):
    found = pd.concat(outcomes(folder, name) for name in (*SIMULATED, "real"))
    table("Set", "Reads", *MEASURES.values())
    for name, own in found.groupby("set", sort=False):
        means = own.groupby("tool", sort=False)[list(MEASURES)].mean()
        row(name, f"{len(own) // 2:,}", *(" / ".join(f"{mean:.1f}" for mean in means[key]) for key in MEASURES))
    simulated = found[found.file.isin(SIMULATED)]
    errors = (simulated[list(MEASURES)] == 0).groupby(simulated.tool, sort=False).sum()
    row("Errors in all simulated", f"{len(simulated) // 2:,}", *(" / ".join(map(str, errors[key])) for key in MEASURES))


def print_clones(folder):
    truth = read(folder / "genairr.truth.tsv.gz").query("set == 'clones'")[["sequence_id", "true_clone"]]
    table("Annotated by", "Sensitivity", "PPV", "F1")
    for tool, rows in annotations(folder, "genairr").items():
        scores = clonelink.evaluate(clonelink.assign_clones(truth.merge(rows))).as_dict()
        row(tool, *(f"{100 * scores[key]:.2f}" for key in ("sensitivity", "ppv", "f1")))


def share(are_equal):
    return f"{100 * are_equal.mean():.1f} of {len(are_equal):,}" if len(are_equal) else ""


def print_real(folder):
    table("Reads", "Same junction", "Same isotype class")
    for name, (path, column) in REAL.items():
        theirs = clonelink.read_repertoire(folder / path)
        theirs = theirs[theirs.v_call.str.contains("IG") & (theirs.junction != "")]
        ours = clonelink.annotate(pd.DataFrame({"sequence": theirs[column].str.replace("[.-]", "", regex=True)}))
        classes = theirs.get("c_call", theirs.junction.str[:0]).str[:4]
        has_class = (classes != "") & (column == "sequence")
        row(
            name,
            share(ours.junction == theirs.junction.str.upper()),
            share((ours.c_call.str[:4] == classes)[has_class]),
        )


def print_strangers(data):
    draw, real = random.Random(1), read(data / "reads/real.igblast.tsv.gz").sequence.tolist()
    contigs = clonelink.read_repertoire(data / "repertoires" / REAL["BD Rhapsody, partial contigs"][0])
    kinds = {
        "Random": ["".join(draw.choices("ACGT", k=draw.randrange(100, 700))) for _ in range(50_000)],
        "Shuffled": ["".join(draw.sample(bases, len(bases))) for bases in draw.choices(real, k=50_000)],
        "T-cell receptors": contigs.sequence[contigs.v_call.str.startswith("TR")].tolist(),
    }
    table("Reads", "Count", "With a call")
    for name, reads in kinds.items():
        ours = clonelink.annotate(pd.DataFrame({"sequence": reads}), species="human")
        row(name, f"{len(reads):,}", (ours.v_call != "").sum())


if __name__ == "__main__":
    logging.getLogger("clonelink").setLevel(logging.ERROR)
    data = Path(sys.argv[1])
    print_sets(data / "reads")
    print_clones(data / "reads")
    print_real(data / "repertoires")
    print_strangers(data)
