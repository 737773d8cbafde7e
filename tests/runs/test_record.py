"""The record of a run: its stored form, and damaged summaries."""

import contextlib
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clonelink
from clonelink import DataError
from clonelink.runs.record import RunRecord
from tables import read_tsv

OLD = Path(__file__).parents[1] / "stored/0.1.0"
OLD_RUNS = ("hierarchical", "gmm", "identical", "likelihood")
RUNS = {
    "likelihood": {"error_rate": 0.02},
    "automatic threshold": {"method": "hierarchical"},
    "given threshold": {"threshold": 0.1, "linkage": "average", "distance": "hh_s5f", "group_by": "subject_id"},
    "mixture": {"estimator": "gmm", "mixture": "gamma-norm"},
    "identical": {"method": "identical", "distance": "aa"},
}


def stored(summary):
    return json.loads(json.dumps(summary))


def old_summary(name):
    return json.loads((OLD / f"{name}.json").read_text())


@pytest.mark.parametrize("name", RUNS)
def test_summary_comes_back_whole(name):
    summary = stored(clonelink.assign_clones(read_tsv(OLD / "input.tsv"), **RUNS[name]).attrs["clonelink"])
    assert stored(RunRecord.from_summary(summary).as_summary()) == summary


@pytest.mark.parametrize("text", [b"", b"[]", b"null", b"{}", b"\xff\xfe{", b"[" * 100_000, b'{"schema_version": 1'])
def test_other_files_are_refused(text, tmp_path):
    (tmp_path / "run.json").write_bytes(text)
    with pytest.raises(DataError, match=r"run\.json: not the summary"):
        RunRecord.read(tmp_path / "run.json")


@pytest.mark.parametrize(
    "damage",
    [
        {"rows": "many"},
        {"assigned": [3]},
        {"singletons": 0.5},
        {"unassigned": {"no_junction": "x"}},
        {"threshold": float("nan")},
        {"threshold": None},
        {"threshold_source": "guess"},
        {"options": {"method": "hierarchical", "linkage": "ward"}},
        {"options": {"method": "likelihood"}},
        {"mixture": {"related": 1}},
        {"inputs": "input.tsv"},
        {"inputs": [1]},
        {"version": None},
        {"partition": 7},
    ],
    ids=str,
)
def test_damaged_summaries_are_refused(damage):
    with pytest.raises(DataError, match="not the summary"):
        RunRecord.from_summary(old_summary("hierarchical") | damage)


def test_a_compressed_summary_is_read(tmp_path):
    (tmp_path / "run.json.gz").write_bytes(gzip.compress((OLD / "hierarchical.json").read_bytes()))
    assert RunRecord.read(tmp_path / "run.json.gz").counts == RunRecord.read(OLD / "hierarchical.json").counts


def test_later_schema_asks_for_an_upgrade():
    with pytest.raises(DataError, match="upgrade"):
        RunRecord.from_summary({"schema_version": 2, "version": "9.0"})


_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
_JUNK = _SCALARS | st.lists(_SCALARS, max_size=2) | st.dictionaries(st.text(max_size=2), _SCALARS, max_size=2)


@settings(max_examples=400)
@given(st.sampled_from(OLD_RUNS), st.data())
def test_fuzzed_summary_is_refused_or_usable(name, data):
    summary = old_summary(name)
    part = data.draw(
        st.sampled_from([summary, *(value for value in summary.values() if value and type(value) is dict)])
    )
    key = data.draw(st.sampled_from(sorted(part)))
    if data.draw(st.booleans()):
        part[key] = data.draw(_JUNK)
    else:
        del part[key]
    with contextlib.suppress(DataError):
        record = RunRecord.from_summary(summary)
        assert stored(record.as_summary())["rows"] == summary["rows"]
        if record.settings:
            assert record.settings.method.describe(record.settings.chains, record.basis)
