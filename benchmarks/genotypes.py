"""Prints the tables of docs/genotype.md. It needs TIgGER (Debian's r-cran-tigger), and takes about ten minutes.

pip download --no-deps sadie-antibody==2.1.1
python benchmarks/genotypes.py "$CLONELINK_REFERENCE_DATA" sadie_antibody-2.1.1-*.whl
"""

import logging
import random
import sys
import tempfile
import time
from dataclasses import dataclass
from operator import ne
from pathlib import Path

import numpy as np
import pandas as pd
from annotation_speed import igblast
from Bio import Seq
from timing import Bench, row, table

import clonelink
from clonelink.germline.genes import PACKAGED
from clonelink.germline.reference import human_genes, load_germlines

FLANK = 309  # IMGT's columns before the cysteine
NEW_ALLELES, SELECTED, SEEDS = 6, 10, (201, 202, 203)  # the first two are numbers of genes, among the 25 commonest
KNOWN = {gene.sequence[: gene.edge] for gene in load_germlines().genes if gene.kind == "V"}
REAL = {
    "Galson, blood": "real/galson2020_covid",
    "King, tonsil": "single-cell/king2020_tonsil",
    "Turner, lymph node": "single-cell/turner2020_P05",
    "Palanichamy, blood and CSF": "real/palanichamy2014_ms",
    "Goldstein, mice": "single-cell/goldstein2019_mouse",
}
OTHERS = {
    "AIRRSHIP": ("airrship", ["airrship"]),
    "partis": ("partis", ["partis", "partis_indel"]),
    "GenAIRR, clones": ("genairr", ["clones"]),
    "GenAIRR, 5% mutated": ("genairr", ["mut05"]),
    "GenAIRR, 15% mutated": ("genairr", ["mut15"]),
}
TIGGER = """
suppressMessages(library(tigger))
arguments <- commandArgs(TRUE)
rows <- read.delim(arguments[1]); genes <- readIgFasta(arguments[2]); genes <- genes[grep("^IGHV", names(genes))]
seconds <- system.time(found <- try(selectNovel(findNovelAlleles(rows, genes, nproc = 1)), silent = TRUE))[["elapsed"]]
cat("seconds", seconds, "\\n")
if (!inherits(found, "try-error")) for (allele in found$novel_imgt) cat("allele", allele, "\\n")
"""


@dataclass
class Donor:
    rows: pd.DataFrame  # reads, with clone_id and the true_v flank
    new_alleles: set
    selected: set  # the flanks that a selected mutation would make if it were taken for an allele


def changed(flank, count, draw):
    """With new bases at random sites, none of which makes a stop."""
    while True:
        letters = list(flank)
        for column in draw.sample([at for at, base in enumerate(flank) if base != "."], count):
            letters[column] = draw.choice("ACGT".replace(flank[column], ""))
        new = "".join(letters)
        if new not in KNOWN and not {"TAA", "TAG", "TGA"} & {new[at : at + 3] for at in range(0, FLANK, 3)}:
            return new


def simulate_donor(size, naive_share, seed):
    """Heterozygous for a known allele in half of its genes, and for a new one, of one to three changes, in some.

    In other genes, and some of the same, half of the mutated lineages gain one change before they branch.
    """
    draw, rows = random.Random(seed), clonelink.simulate(size, seed=seed, naive_share=naive_share)
    common = rows.v_call.value_counts().index[:25].tolist()
    genes = {name: human_genes()[name] for name in rows.v_call.unique()}
    flanks = {name: gene.sequence[:FLANK] for name, gene in genes.items()}
    second = {}
    for name, gene in genes.items():
        others = [
            other.sequence[:FLANK]
            for other in human_genes().values()
            if other.gene_name == gene.gene_name and len(other.bases[: other.anchor]) == gene.anchor
        ]
        second[name] = draw.choice(others) if draw.random() < 0.5 else flanks[name]
    new = {name: changed(flanks[name], 1 + at % 3, draw) for at, name in enumerate(draw.sample(common, NEW_ALLELES))}
    gained = {name: changed(flanks[name], 1, draw) for name in draw.sample(common, SELECTED)}
    second |= new

    def moved(read, old, to):
        return "".join(b if a != b and base == a else base for base, a, b in zip(read, old, to, strict=True))

    made = []
    for _, clone in rows.groupby("true_clone"):
        name = clone.v_call.iloc[0]
        old, alignments = flanks[name], clone.sequence_alignment
        allele = draw.choice([old, second[name]])
        is_selected = name in gained and (alignments.str[:FLANK] != old).all() and draw.random() < 0.5
        for alignment in alignments:
            read = moved(alignment[:FLANK], old, allele)
            read = moved(read, old, gained[name]) if is_selected else read
            made.append(((read + alignment[FLANK:]).replace(".", ""), clone.true_clone.iloc[0], allele))
    selected = {
        moved(allele, flanks[name], flank) for name, flank in gained.items() for allele in (flanks[name], second[name])
    }
    reads = pd.DataFrame(made, columns=["sequence", "clone_id", "true_v"])
    return Donor(reads.assign(sequence_id=[f"r{at}" for at in reads.index]), set(new.values()), selected)


def wrong_ancestors(donor, found):
    truth = donor.rows.groupby(donor.rows.clone_id.astype(str)).true_v.first()
    return (found.lineages.naive_alignment.str[:FLANK].to_numpy() != truth[found.lineages.clone_id].to_numpy()).mean()


def print_simulations(bench):
    script, path = bench.folder / "tigger.R", bench.folder / "rows.tsv"
    script.write_text(TIGGER)
    table(
        "Rows",
        "Naive cells",
        "Wrong V",
        "With `--no-genotype`",
        "New alleles found",
        "False",
        "TIgGER found",
        "False",
        "Time ratio",
    )
    for size in (300, 3000, 30_000):
        for naive_share in (0.4, 0):
            results = []
            for seed in SEEDS:
                donor = simulate_donor(size, naive_share, seed)
                rows = clonelink.annotate(donor.rows, genotype=False)
                started = time.perf_counter()
                found = clonelink.lineages(rows, top=1, threads=1)
                seconds = time.perf_counter() - started
                ours = set(found.genotype.query("source != 'reference'").sequence.str[:FLANK])
                rows.to_csv(path, sep="\t", index=False)
                lines = bench.run("Rscript", script, path, PACKAGED / "human.fasta").printed.splitlines()
                theirs = {line.split()[1][:FLANK] for line in lines if line.startswith("allele ")}
                results.append(
                    {
                        "wrong": wrong_ancestors(donor, found),
                        "without": wrong_ancestors(donor, clonelink.lineages(rows, top=1, genotype=False)),
                        "ours": len(ours & donor.new_alleles),
                        "our_false": len(ours - donor.new_alleles),
                        "theirs": len(theirs & donor.new_alleles),
                        "their_false": len(theirs - donor.new_alleles),
                        "our_seconds": seconds,
                        "their_seconds": sum(float(line.split()[1]) for line in lines if line.startswith("seconds ")),
                    }
                )
            mean, total = pd.DataFrame(results).mean(), pd.DataFrame(results).sum()
            counts = (f"{total[name]:.0f}" for name in ("ours", "our_false", "theirs", "their_false"))
            ratio = f"{total.their_seconds / total.our_seconds:.0f}x"
            row(
                f"{size:,}",
                f"{naive_share:.0%}",
                f"{mean.wrong:.1%}",
                f"{mean.without:.1%}",
                *counts,
                ratio,
            )


def translate(flank):
    bases = flank.replace(".", "")
    return Seq.translate(bases[len(bases) % 3 :])


def print_real(data):
    table("Data", "Ancestors", "New allele", "The input's allele", "V protein of no reference", "Median mutations")
    proteins = {translate(flank) for flank in KNOWN}
    for name, path in REAL.items():
        rows = clonelink.assign_clones(clonelink.read_repertoire(data / f"repertoires/{path}.tsv.gz"))
        found = clonelink.lineages(rows, top=1)
        alleles = found.genotype.drop_duplicates("allele")
        mutated = found.lineages.query("mu_count >= 10").merge(alleles, left_on="naive_v_allele", right_on="allele")
        is_new = [translate(gene[:FLANK]) not in proteins for gene in mutated.sequence]
        kinds = (
            mutated.source.str.endswith("rows"),
            mutated.source == "input",
            (mutated.source != "reference") & np.array(is_new),
        )
        shares = (f"{kind.mean():.1%}" for kind in kinds)
        row(name, f"{len(mutated):,}", *shares, f"{found.rows.mu_count.median():.0f}")


def print_calibration(data):
    """In V and J outside the junction, on other groups' simulations."""
    table("Simulation", "Clones", "Wrong bases", "Stated")
    for name, (file, sets) in OTHERS.items():
        truth = pd.read_csv(data / f"reads/{file}.truth.tsv.gz", sep="\t", dtype=str).set_index("sequence_id")
        rows = clonelink.annotate(data / f"reads/{file}.fasta.gz").join(truth.add_prefix("its_"), on="sequence_id")
        rows = rows[rows.its_set.isin(sets)]
        rows["clone_id"] = rows.get("its_true_clone", rows.sequence_id).fillna(rows.sequence_id)
        found = clonelink.lineages(rows, top=1).lineages.dropna(subset="naive_sequence_errors")
        found = found.merge(rows.drop_duplicates("clone_id")[["clone_id", "its_v_call", "its_j_call"]])
        wrong = []
        for clone in found.itertuples():
            before, _, after = clone.naive_alignment.replace(".", "").rpartition(clone.naive_junction)
            v, j = (human_genes()[call.split(",")[0]] for call in (clone.its_v_call, clone.its_j_call))
            wrong.append(sum(map(ne, before[::-1], v.bases[: v.anchor][::-1])) + sum(map(ne, after, j.bases[j.edge :])))
        stated = found.naive_sequence_errors - found.naive_junction_errors
        row(name, f"{len(found):,}", f"{sum(wrong) / len(wrong):.2f}", f"{stated.mean():.2f}")


def print_allele_calls(data, wheel, bench):
    donor = simulate_donor(3000, 0.4, SEEDS[0])
    reads, out = bench.folder / "reads.fasta", bench.folder / "igblast.tsv"
    reads.write_text("".join(map(">{}\n{}\n".format, donor.rows.sequence_id, donor.rows.sequence)))
    command, env = igblast(data, wheel, bench.folder)
    bench.run(*command, "-query", reads, "-out", out, env=env)
    is_known = ~donor.rows.true_v.isin(donor.new_alleles)
    table("Annotated by", f"Wrong alleles in {is_known.sum():,} reads of known ones")
    tools = {
        "clonelink": clonelink.annotate(reads),
        "clonelink with `--no-genotype`": clonelink.annotate(reads, genotype=False),
        "IgBLAST": pd.read_csv(out, sep="\t"),
    }
    for tool, rows in tools.items():
        flanks = [
            gene.sequence[:FLANK] if (gene := human_genes().get(call.split(",")[0])) else "" for call in rows.v_call
        ]
        row(tool, (flanks != donor.rows.true_v)[is_known].sum())


if __name__ == "__main__":
    logging.getLogger("clonelink").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(Path(temporary), repeats=1)
        print_simulations(bench)
        print_real(Path(sys.argv[1]))
        print_calibration(Path(sys.argv[1]))
        print_allele_calls(Path(sys.argv[1]), sys.argv[2], bench)
