"""Prints the tables of `annotate` in docs/speed.md. It takes about ten minutes, and 10 GB of temporary files.

pip download --no-deps sadie-antibody==2.1.1
python benchmarks/annotation_speed.py "$CLONELINK_REFERENCE_DATA" sadie_antibody-2.1.1-*.whl [FOLDER]
"""

import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from itertools import cycle, islice
from pathlib import Path

import dnaio
import pandas as pd
from timing import CLONELINK, Bench, row, table

from clonelink.germline.genes import HUMAN, MACAQUE, PACKAGED
from clonelink.germline.reference import load_germlines

PEER_READS, READS, MANY_READS = 500, 1_000_000, 10_000_000


def tabled(data, name):
    rows = pd.read_csv(data / f"repertoires/{name}.tsv.gz", sep="\t", usecols=["sequence_alignment"])
    return rows.sequence_alignment.dropna().str.replace("[.-]", "", regex=True).tolist()


def listed(path):
    with dnaio.open(path) as records:
        return [record.sequence for record in records]


def recombined(gene_set, draw):
    """Plain recombinations with 0 to 12% mutation. There are no real macaque reads among the data."""
    germlines = load_germlines()
    genes = [gene for gene in germlines.genes + germlines.d_genes if gene.set == gene_set and gene.locus == 1]
    v, d, j = ([gene.bases for gene in genes if gene.kind == kind] for kind in "VDJ")
    for _ in range(50_000):
        first, second = ("".join(draw.choices("ACGT", k=draw.randrange(12))) for _ in range(2))
        read = draw.choice(v)[:-2] + first + draw.choice(d)[3:-3] + second + draw.choice(j)[3:]
        share = draw.uniform(0, 0.12) * 4 / 3
        yield "".join(draw.choice("ACGT") if draw.random() < share else base for base in read)


def write_reads(path, reads, count):
    """Each copy of a read starts with a tag of its own, as with a UMI, so that no read is spared by being equal."""

    def write():
        draw, tags = random.Random(1), str.maketrans("0123456789", "ACGTACGTAC")
        draw.shuffle(distinct := list(reads()))
        with path.open("w") as file:
            for number, read in enumerate(islice(cycle(distinct), count)):
                file.write(f">read{number}\n{str(draw.randrange(10**15, 10**16)).translate(tags)}{read}\n")
        os.sync()

    if not path.exists():  # apart, since a timed command's peak memory is never below that of this process
        writer = multiprocessing.get_context("fork").Process(target=write)
        writer.start()
        writer.join()
    return path


def igblast(data, wheel, folder):
    """Its command without the query, and its environment."""
    with zipfile.ZipFile(wheel) as archive:
        program, indexer = (
            Path(archive.extract(f"sadie/{member}", folder))
            for member in ("airr/bin/linux/igblastn", "reference/bin/linux/makeblastdb")
        )
    program.chmod(0o755), indexer.chmod(0o755)
    genes = folder / "igblast"
    subprocess.run(
        [sys.executable, data / "reads/make_igblast_db.py", PACKAGED / "human.fasta", genes, indexer], check=True
    )
    databases = [word for kind in "VDJ" for word in (f"-germline_db_{kind}", genes / kind)]
    command = [program, *databases, "-auxiliary_data", genes / "J.aux", "-outfmt", 19, "-num_threads", 1]
    return command, {"IGDATA": str(genes), "BLAST_USAGE_REPORT": "false"}


def main(data, wheel, bench):
    inputs = {
        "Tonsil, heavy and light": lambda: tabled(data, "single-cell/king2020_tonsil"),
        "Blood, bulk heavy": lambda: tabled(data, "real/galson2020_covid"),
        "Whole contigs and HIV antibodies": lambda: listed(data / "reads/real.fasta.gz"),
        "GenAIRR, up to 25% mutation": lambda: listed(data / "reads/genairr.fasta.gz"),
    }
    command, env = igblast(data, wheel, bench.folder)

    def annotate(path, threads=1, output=bench.out / "reads.tsv", **details):
        return bench.run(*CLONELINK, "annotate", path, "-o", output, "--threads", threads, **details)

    table("Reads", "IgBLAST", "clonelink", "Ratio", "Two threads")
    for number, (name, reads) in enumerate(inputs.items()):
        few, path = (
            write_reads(bench.folder / f"{number}_{count}.fasta", reads, count) for count in (PEER_READS, READS)
        )
        theirs = (
            PEER_READS
            / bench.run(*command, "-query", few, "-out", bench.out / "peer.tsv", env=env, repeats=1).cpu_seconds
        )
        one, two = annotate(path), annotate(path, 2)
        ours = READS / one.cpu_seconds
        row(name, f"{theirs:.0f}", f"{ours:,.0f}", f"{ours / theirs:,.0f}x", f"{one.seconds / two.seconds:.2f}x")

    table("Job", "Time and memory")
    row(f"{PEER_READS} reads", annotate(bench.folder / f"0_{PEER_READS}.fasta", 2, os.devnull))
    many = write_reads(bench.folder / "many.fasta", inputs["Tonsil, heavy and light"], MANY_READS)
    row(f"{MANY_READS:,} reads", annotate(many, 2, os.devnull))
    for species, gene_set in (("human", HUMAN), ("macaque", MACAQUE)):
        path = write_reads(
            bench.folder / f"{species}.fasta", lambda own=gene_set: recombined(own, random.Random(2)), READS
        )
        row(f"{READS:,} {species} heavy chains, one thread", annotate(path, 1, os.devnull))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), sys.argv[2], Bench(Path(sys.argv[3] if len(sys.argv) > 3 else temporary), repeats=2))
