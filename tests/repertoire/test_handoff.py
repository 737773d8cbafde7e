"""The output is what the next tool takes: valid AIRR, with ids that mean one thing."""

import json
import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import clonelink
from clonelink import _core
from clonelink.airr.standard import RESPELL
from layouts import AA, LAYOUTS, SINGLE_CELL
from tables import JUNCTION, mutated, read_tsv, repertoire, write_tsv

REQUIRED = """sequence_id sequence rev_comp productive v_call d_call j_call sequence_alignment germline_alignment
junction junction_aa v_cigar d_cigar j_cigar"""
PATTERNS = {"boolean": "[TF]", "integer": "-?[0-9]+", "number": r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"}
OPTIONS = ("--threshold", 0.1, "--pool-subjects")


def two_samples(folder, layout):
    return [write_tsv(LAYOUTS[layout], folder / f"{name}.tsv") for name in ("one", "two")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_format_comes_out_as_airr_by_every_way(cli, tmp_path, layout):
    files, out = two_samples(tmp_path, layout), tmp_path / "out.tsv"
    cli("clones", *files, "-o", out, *OPTIONS)
    found = read_tsv(out)
    assert set(REQUIRED.split()) <= set(found.columns)
    assert set(found.productive) <= {"T", "F", ""}
    assert found.filter(regex="^(umi|duplicate|consensus)_count$").map(str.isdigit).all(axis=None)
    assert found.sequence_id.is_unique
    assert layout not in SINGLE_CELL or (found.cell_id.is_unique and set(found.locus) == {"IGH"})

    frame = clonelink.read_repertoire(files, pool_subjects=True)
    assert frame.to_numpy().tolist() == found[frame.columns].to_numpy().tolist()

    cli("split", *files, "-o", tmp_path / "shards", "--shards", 2, "--pool-subjects")
    shards = sorted((tmp_path / "shards").iterdir())
    for shard in shards:
        cli("clones", shard, "-o", tmp_path / shard.name, *OPTIONS)
    cli("merge", *(tmp_path / shard.name for shard in shards), "-o", tmp_path / "merged.tsv")
    assert (tmp_path / "merged.tsv").read_bytes() == out.read_bytes()


def test_invalid_values_are_respelled_and_kept(cli, tmp_path):
    odd = {
        "productive": (["True", "no", "NA"], ["T", "F", ""]),
        "duplicate_count": (["10716.64", "2400,0", "0.2"], ["10717", "2400", "1"]),
        "umi_count": (["1,234", "12 345 678", "#DIV/0!"], ["1234", "12345678", ""]),
        "v_identity": (["0,98", "1e-3", "high"], ["0.98", "1e-3", ""]),
    }
    frame = repertoire([JUNCTION, JUNCTION[:-1], JUNCTION.lower().replace("gat", "nat")], v_score=["1.5", "", "2"])
    frame = frame.assign(**{name: old for name, (old, _) in odd.items()})
    cli("clones", write_tsv(frame, tmp_path / "in.tsv"), "-o", tmp_path / "out.tsv")
    found = read_tsv(tmp_path / "out.tsv")
    assert {name: (found[f"previous_{name}"].tolist(), found[name].tolist()) for name in odd} == odd
    assert "previous_v_score" not in found
    assert found.junction_aa.tolist() == [AA, "", AA.replace("D", "X", 1)]
    assert found.junction_length.tolist() == ["30", "29", "30"]


@settings(max_examples=300)
@given(st.text("01.,-+eETF x", max_size=5), st.sampled_from(list(PATTERNS)))
def test_the_check_of_values_and_their_respelling(text, kind):
    def fits(value):
        return _core.rows.all_fit(_core.rows.take([value], [0]), kind)

    assert fits(text) == (not text or bool(re.fullmatch(PATTERNS[kind], text)))
    assert fits(RESPELL[kind](text.strip()))


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*map(st.sampled_from, ("PQ", ["a", "a_b", "P"], ["1", "a_1", "b_1", ""]))), min_size=1))
def test_only_ids_that_clash_between_samples_change(tmp_path, rows):
    old = pd.DataFrame(rows, columns=["subject_id", "sample_id", "sequence_id"])
    new = clonelink.read_repertoire(write_tsv(repertoire([JUNCTION] * len(old), **old), tmp_path / "in.tsv"))
    clashes = [bool(name) and any(row[2] == name and row[:2] != (p, s) for row in rows) for p, s, name in rows]
    assert (new.sequence_id != old.sequence_id).tolist() == clashes
    assert new.get("previous_sequence_id", new.sequence_id).tolist() == old.sequence_id.tolist()
    filled = old.sequence_id != ""
    assert new.sequence_id[filled].nunique() == len(old[filled].drop_duplicates())


def test_failed_rows_go_to_their_own_file(cli, tmp_path):
    path = write_tsv(repertoire([JUNCTION, "", JUNCTION, "x"]), tmp_path / "in.tsv")
    cli("clones", path, "-o", tmp_path / "all.tsv")
    for _ in range(2):
        cli("clones", path, "-o", tmp_path / "out.tsv", "--failed", tmp_path / "failed.tsv.gz")
    whole = read_tsv(tmp_path / "all.tsv")
    for name, rows in (("out.tsv", [0, 2]), ("failed.tsv.gz", [1, 3])):
        assert read_tsv(tmp_path / name).equals(whole.iloc[rows].reset_index(drop=True))


def test_the_same_junction_in_another_subject_is_at_distance_0():
    frame = repertoire([JUNCTION, JUNCTION, mutated(JUNCTION, 9), mutated(JUNCTION, 9)], subject_id=list("abaa"))
    found = clonelink.nearest_distances(frame, cross="subject_id")
    assert found.cross_dist_nearest.tolist() == [0, 0, 0.0333, 0.0333]
    with pytest.raises(clonelink.OptionError, match="can do nothing"):
        clonelink.nearest_distances(frame.assign(subject_id="a"), cross="subject_id")


PEERS_SCRIPT = """
import json, sys, airr, awkward, scirpy
found = {}
for path in sys.argv[1:]:
    found[path] = {"valid": airr.validate_rearrangement(path)}
    if "cell_id" in open(path).readline().split() and "cells" in json.load(open(path + ".json")):
        data = scirpy.io.read_airr(path)
        scirpy.pp.index_chains(data)
        scirpy.tl.chain_qc(data)
        ids = [set(filter(None, cell)) for cell in awkward.to_list(data.obsm["airr"]["clone_id"])]
        found[path] |= {
            "cells": len(data),
            "clones in a cell": max(map(len, ids)),
            "no receptor": sum(bool(i) and kind == "no IR" for i, kind in zip(ids, data.obs.receptor_type)),
        }
print(json.dumps(found))
"""


def test_the_airr_validator_and_scirpy_take_every_format(cli, reference_data, tmp_path):
    if "CLONELINK_PEERS" not in os.environ:
        pytest.skip("CLONELINK_PEERS is not set")
    real = [
        path
        for path in sorted((reference_data / "repertoires/formats").iterdir())
        if path.name not in ("airr_extra_rearrangement.tsv", "igblast_airr_old_mouse.tsv")  # refused
    ]
    expected = {}
    for number, source in enumerate([*LAYOUTS, *real]):
        out = tmp_path / f"{number}.tsv"
        files = two_samples(tmp_path, source) if source in LAYOUTS else [source]
        cli("clones", *files, "-o", out, "--summary", f"{out}.json", *OPTIONS)
        cells = json.loads(Path(f"{out}.json").read_text()).get("cells")
        in_scirpy = {"cells": cells, "clones in a cell": 1, "no receptor": 0} if cells else {}
        expected[str(out)] = {"valid": True, **in_scirpy}
    python = Path(os.environ["CLONELINK_PEERS"]) / "python"
    run = subprocess.run([python, "-c", PEERS_SCRIPT, *expected], capture_output=True, text=True)
    if "No module named" in run.stderr:
        pytest.skip("airr or scirpy is not among the peers")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout.splitlines()[-1]) == expected
