"""The default method on a million rows: from reads, on more cores, and with more to write."""

import os

from timing import CLONELINK, LARGE, row, table

SERVER_CORES = 16
COHORT_SUBJECTS = 200  # each of which is just large enough for a model of its own


def reads(bench, arguments):
    """From FASTA to clones and trees, beside IgBLAST and then HILARy."""
    if not (arguments.hilary and arguments.igblast):
        return
    # Late, and this suite comes last: a child's peak memory is never below this process's own, and that imports pandas.
    from annotation_speed import PEER_READS, igblast

    fasta, few = (bench.folder / f"reads{count}.fasta" for count in (LARGE, PEER_READS))
    for path, count in ((fasta, LARGE), (few, PEER_READS)):
        bench.simulated(f"{path.stem}.tsv", count, "--reads", path)
    command, env = igblast(*arguments.igblast, bench.folder)
    # IgBLAST would take hours, so its time is scaled up, and it is granted a perfect use of every core.
    sample = bench.run(*command, "-query", few, "-out", os.devnull, env=env, repeats=1)
    annotating = sample.cpu_seconds * LARGE / PEER_READS / os.cpu_count()
    grouped = bench.result("reads.clones.tsv", "clones", fasta)
    theirs, ours = bench.hilary(arguments.hilary, grouped), bench.discarding(fasta)
    table(f"{LARGE:,} reads", "Time and memory", "Ratio")
    row("IgBLAST, and then HILARy", f"{annotating:,.0f} s + {theirs.seconds:.0f} s", "")
    row("`clones`, output discarded", ours, f"{(annotating + theirs.seconds) / ours.seconds:.0f}x")
    written = bench.clones(fasta)
    row("`clones`, output written", written, f"{(annotating + theirs.seconds) / written.seconds:.0f}x")
    trees = bench.run(*CLONELINK, "lineages", grouped, "-o", bench.out)
    row("That, and then `lineages`", f"{written.seconds + trees.seconds:.0f} s, {trees.megabytes:.0f} MB", "")


def cores(bench, arguments):
    """What a second thread gains. The time in which it idles is serial, and limits any number of cores (Amdahl)."""
    table("Input", "One thread", "Two threads", "Gain", "Serial share", f"Most gain from {SERVER_CORES} cores")
    cohort = bench.simulated(f"cohort{LARGE}.tsv", LARGE, "--subjects", COHORT_SUBJECTS)
    for path in (*arguments.donors[:1], bench.wide(LARGE), cohort):
        one, two = (bench.discarding(path, "--threads", threads) for threads in (1, 2))
        serial = (2 * two.seconds - two.cpu_seconds) / two.cpu_seconds
        bound = 1 / (serial + (1 - serial) / SERVER_CORES)
        row(
            path.name.partition(".")[0], one, two, f"{one.seconds / two.seconds:.2f}x", f"{serial:.0%}", f"{bound:.1f}x"
        )


def extras(bench, arguments):
    """The CPU time of further outputs and of lineages, beside plain `clones` on the same rows."""
    study = bench.simulated(f"study{LARGE}.tsv", LARGE, "--subjects", 4, "--samples", 5)
    paired = bench.simulated(f"paired{LARGE}.tsv", LARGE, "--paired")
    grouped = bench.result(f"study{LARGE}.clones.tsv", "clones", study)
    plain = {path: bench.discarding(path) for path in (study, paired)}
    jobs = {
        "clones --keep-ids": (study, bench.discarding(study, "--keep-ids", grouped)),
        "clones --clone-table": (study, bench.discarding(study, "--clone-table", os.devnull)),
        "clones --cell-table": (paired, bench.discarding(paired, "--cell-table", os.devnull)),
        "lineages": (study, bench.run(*CLONELINK, "lineages", grouped, "-o", bench.out)),
    }
    table("Job", "Time and memory", "CPU time", "That of `clones`", "Ratio")
    for name, (path, timing) in jobs.items():
        own, usual = timing.cpu_seconds, plain[path].cpu_seconds
        row(f"`{name}`", timing, f"{own:.1f} s", f"{usual:.1f} s", f"{own / usual:.2f}x")
