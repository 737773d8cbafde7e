import json
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import DataError, OptionError
from clonelink.evaluation.scores import Scorer

COLUMNS = ["subject_id", "junction", "true_clone", "clone_id"]
ROW = st.tuples(
    st.sampled_from("AB"), st.sampled_from(["TGT", "TGTTGG"]), st.integers(0, 3), st.none() | st.integers(0, 3)
)
ROWS = st.lists(ROW, max_size=30).map(lambda rows: [("A", "TGT", 0, 0), ("B", "TGT", 0, 1), *rows])
SMALL = pd.DataFrame(
    {
        "sequence_id": list("abcdef"),
        "junction": "TGTTGG",
        "true_clone": [1, 1, 1, 2, 2, 3],
        "clone_id": [7, 7, None, 8, 8, 8],
    }
)


def ratio(part, whole):
    return part / whole if whole else None


def brute_force(rows, length=None, same_length=False):
    """Lists every pair."""
    rows = [
        (subject, len(junction), (subject, truth), -at - 1 if clone is None else clone)
        for at, (subject, junction, truth, clone) in enumerate(rows)
    ]
    chosen = [row for row in rows if length in (None, row[1])]
    pairs = [(a, b) for a, b in combinations(chosen, 2) if a[1] == b[1] or not same_length]
    count = Counter((a[2] == b[2], a[3] == b[3]) for a, b in pairs)
    hits, wrong, missed, apart = count[True, True], count[False, True], count[True, False], count[False, False]
    across = [a[3] != b[3] for a, b in pairs if a[0] != b[0]]
    precision = np.mean([np.mean([a[2] == b[2] for b in rows if a[3] == b[3]]) for a in chosen])
    recall = np.mean([np.mean([a[3] == b[3] for b in rows if a[2] == b[2]]) for a in chosen])
    return {
        "rows": len(chosen),
        "sensitivity": ratio(hits, hits + missed),
        "ppv": ratio(hits, hits + wrong),
        "specificity": ratio(apart, apart + wrong),
        "f1": ratio(2 * hits, 2 * hits + wrong + missed),
        "sequence_precision": precision,
        "sequence_recall": recall,
        "sequence_f1": 2 / (1 / precision + 1 / recall),
        "cross_subject_specificity": ratio(sum(across), len(across)),
        "cross_subject_row_share": np.mean([any(a[3] == b[3] and a[0] != b[0] for b in rows) for a in chosen]),
        "true_positives": hits,
        "false_positives": wrong,
        "false_negatives": missed,
        "true_negatives": apart,
    }


@given(ROWS, st.sampled_from([{}, {"same_length": True}]))
def test_scores_equal_a_count_of_pairs(rows, options):
    found = clonelink.evaluate(pd.DataFrame(rows, columns=COLUMNS), id_scope="all", **options)
    unassigned = sum(row[3] is None for row in rows)
    assert found.as_dict() == pytest.approx(brute_force(rows, **options) | {"unassigned": unassigned, "left_out": 0})
    assert list(found.lengths) == sorted({len(row[1]) for row in rows})
    for length, scores in found.lengths.items():
        assert scores.as_dict() == pytest.approx(brute_force(rows, length))


@given(ROWS)
def test_without_truth_specificity_is_across_subjects(rows):
    found = clonelink.evaluate(pd.DataFrame(rows, columns=COLUMNS).drop(columns="true_clone"), id_scope="all")
    expected = brute_force(rows)
    assert found.specificity == pytest.approx(expected["cross_subject_specificity"])
    assert found.cross_subject_row_share == pytest.approx(expected["cross_subject_row_share"])
    assert found.sensitivity is found.ppv is found.f1 is found.sequence_f1 is None


def test_counts_are_exact_past_32_bits():
    rows = np.zeros(200_000, np.int32)
    scores, _ = Scorer(rows, rows, rows).score(np.arange(200_000, dtype=np.int32) % 2)
    assert (scores.true_positives, scores.false_negatives) == (100_000 * 99_999, 100_000**2)


def test_the_command_prints_and_writes(cli, tmp_path):
    SMALL.rename(columns={"clone_id": "Family", "true_clone": "known"}).to_csv(tmp_path / "in.csv", na_rep="NA")
    files = ("--summary", tmp_path / "s.json", "--by-length", tmp_path / "l.tsv")
    run = cli("evaluate", tmp_path / "in.csv", "--clone-column", "family", "--truth-column", "known", *files)
    printed = {name: float(value) for name, value in map(str.split, run.out.splitlines())}
    expected = {"sensitivity": 2 / 4, "ppv": 2 / 4, "specificity": 9 / 11, "true_negatives": 9}
    summary = json.loads((tmp_path / "s.json").read_text())
    for found in (printed, summary, summary["by_length"][0], pd.read_csv(tmp_path / "l.tsv", sep="\t").iloc[0]):
        assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert printed["unassigned"] == 1


def test_a_separate_truth_supplies_the_rows_that_a_tool_dropped():
    output = SMALL.dropna()[["sequence_id", "clone_id"]][::-1]
    truth = SMALL.assign(clone_id=1)
    assert clonelink.evaluate(output, truth=truth) == clonelink.evaluate(SMALL)
    with pytest.raises(DataError, match="row 1: the truth has no row with this sequence_id"):
        clonelink.evaluate(output, truth=truth[:-1])
    with pytest.raises(DataError, match="row 1: sequence_id is empty or repeated"):
        clonelink.evaluate(pd.concat([output, output]), truth=truth)


def test_light_chains_and_unlabelled_rows_are_left_out():
    mixed = pd.concat([SMALL.assign(locus="IGH"), SMALL.assign(locus="IGK"), SMALL.assign(true_clone=None)])
    assert clonelink.evaluate(mixed).as_dict() == clonelink.evaluate(SMALL).as_dict() | {"left_out": 12}
    assert clonelink.evaluate(SMALL.assign(locus="TRB")).rows == 6


def test_lengths_can_come_from_their_own_column():
    found = clonelink.evaluate(SMALL.drop(columns="junction").assign(junction_length=[30, 30, 30, 33, 33, None]))
    assert found.by_length.set_index("junction_length").rows.to_dict() == {0: 1, 30: 3, 33: 2}


def test_ids_that_restart_in_each_subject_are_not_taken_for_errors():
    rows = clonelink.simulate(rows=600, subjects=2, narrow=True).rename(columns={"subject_id": "donor"})
    rows["clone_id"] = rows.groupby("donor").true_clone.rank("dense")
    with pytest.raises(OptionError, match="--id-scope subject"):
        clonelink.evaluate(rows, subject_column="donor")
    assert clonelink.evaluate(rows, subject_column="donor", id_scope="subject").f1 == 1
    assert clonelink.evaluate(rows, subject_column="donor", id_scope="all").cross_subject_row_share > 0.8


def test_unpooled_subjects_get_a_warning(caplog):
    assert clonelink.evaluate(SMALL.drop(columns="true_clone").assign(subject_id=list("AAABBB"))).specificity == 1
    assert "unless the subjects were pooled" in caplog.text


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (SMALL.drop(columns="clone_id"), {}, "no column clone_id"),
        (SMALL.drop(columns="true_clone"), {}, "neither true_clone nor two subjects"),
        (SMALL, {"truth_column": "other"}, "no column other"),
        (SMALL.assign(other=""), {"truth_column": "other"}, "other is empty"),
        (SMALL.assign(clone_id=None), {}, "no row that can be scored has a clone id"),
        (SMALL[:0], {}, "there are no rows"),
    ],
)
def test_nothing_to_score(frame, options, message):
    with pytest.raises(DataError, match=message):
        clonelink.evaluate(frame, **options)


@pytest.mark.parametrize("with_truth", [False, True])
def test_a_spreadsheets_row_of_totals_is_not_scored(with_truth, caplog):
    summed = pd.concat([SMALL, pd.DataFrame({"sequence_id": ["Total"], "true_clone": 10, "clone_id": 38})])
    assert clonelink.evaluate(summed, truth=SMALL if with_truth else None) == clonelink.evaluate(SMALL)
    assert "the last row, 'Total'" in caplog.text
