"""Reads made from the packaged genes, so that a test knows the right answer."""

import random

import pandas as pd

import clonelink
from clonelink.germline.genes import HUMAN
from clonelink.germline.reference import load_germlines

_GERMLINES = load_germlines()
_ALL = _GERMLINES.genes + _GERMLINES.d_genes + _GERMLINES.c_genes
GENES = {gene.name: gene for gene in _ALL if gene.set == HUMAN}

V, D, J = (GENES[name].bases for name in ("IGHV3-23*01", "IGHD3-10*01", "IGHJ4*02"))
# Bases 1 to 294 of V, 7 inserted, 6 to 26 of D, 6 inserted, and J from its 7th base.
HEAVY = V[:294] + "CCCCTCC" + D[5:26] + "CCGCCC" + J[6:]
JUNCTION = HEAVY[285:-31]
LEADER = "AGCTCTGAGAGAGGAGCCCAGCCCTGGGATTTTCAGGTGTTTTCATGGAGTTTGGGCTGAGCTGGCTTTTTCTTGTGGCTATTTTAAAAGGTGTCCAGTGT"


def other_strand(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def random_bases(draw, count):
    return "".join(draw.choices("ACGT", k=count))


def with_mutations(bases, share, draw):
    return "".join(draw.choice("ACGT".replace(base, "")) if draw.random() < share else base for base in bases)


def genes_of(gene_set, kind, locus="IGH"):
    return [gene for gene in _ALL if gene.set == gene_set and gene.kind == kind and gene.name.startswith(locus)]


def recombined(count, gene_set=HUMAN, locus="IGH", share=0.0, seed=1, v_genes=None):
    """Reads in frame, with their true genes and junctions."""
    draw, rows = random.Random(seed), []
    v_genes, j_genes = v_genes or genes_of(gene_set, "V", locus), genes_of(gene_set, "J", locus)
    for number in range(count):
        v, j = draw.choice(v_genes), draw.choice(j_genes)
        start, end = v.bases[: v.anchor + 6], j.bases[max(j.anchor - 6, 0) :]
        inserted = 3 * draw.randrange(4, 12) + -(min(j.anchor, 6) + len(start) - v.anchor) % 3
        read = with_mutations(start + random_bases(draw, inserted) + end, share, draw)
        rows.append((f"read{number}", read, v.name, j.name, read[v.anchor : j.edge - len(j.bases)]))
    return pd.DataFrame(rows, columns=["sequence_id", "sequence", "v_call", "j_call", "junction"])


def annotated(*reads, **options):
    return clonelink.annotate(pd.DataFrame({"sequence": reads}), **({"species": "human"} | options))


def write_fasta(path, headers, reads):
    path.write_text("".join(f">{header}\n{read}\n" for header, read in zip(headers, reads, strict=True)))
    return path


def is_among(names, calls):
    return pd.Series([name in call.split(",") for name, call in zip(names, calls, strict=True)])
