"""How each job knows the tables of an earlier run, by any release, so that it may replace them unasked."""

from clonelink.airr.formats import SHARD_TOTAL
from clonelink.tables.earlier import PAGE, starting_with, table_ending, table_with

# Our columns come last. If others follow, someone has added to the table.
ROWS = table_ending("clone_note", "dist_nearest", "cross_dist_nearest")
SHARD = table_ending(SHARD_TOTAL)
SIMULATION = starting_with(
    rb"sequence_id\tsubject_id\tsample_id\t[^\n]*\tduplicate_count\t[^\n]*true_clone(\ttrue_\w+)*\n"
)
SCORES = table_with("sensitivity", "ppv", "sequence_f1")

COMPARISON = {
    "report.html": PAGE,
    "entropy.tsv": table_with("junctions", "among", "bits"),
    **dict.fromkeys(
        (
            *("distances.tsv", "failures.tsv", "ighj6.tsv", "scores.tsv", "scores_by_length.tsv", "summary.tsv"),
            *("tests.tsv", "thresholds.tsv"),
        ),
        table_with("has_truth"),
    ),
}
