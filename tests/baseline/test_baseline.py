"""The default method's results on one stored input, so that no result changes by accident.

If a change is meant, run this file as a program to store the new results, and say in the commit why they differ.
input.tsv.xz is the work of `make_input`. It is stored, so that a change of the simulator leaves the baseline alone.
"""

import io
import json
import lzma
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink.cli.main import main

INPUT, EXPECTED = Path(__file__).with_name("input.tsv.xz"), Path(__file__).with_name("expected")
TABLES = ("rows", "lineages", "nodes", "groups", "clone_table")
ISOTYPES = ["IGHM", "IGHD", "IGHG3", "IGHG1", "IGHA1", "IGHG2", "IGHG4", "IGHE", "IGHA2", ""]


def make_input():
    """Single cells, bulk rows in two samples, and one crowded class. A tenth of the rows come without a germline."""
    flaws = {"junction_indels": 0.004, "v_indels": 0.003, "own_alleles": 0.3, "unknown_bases": 0.001, "samples": 2}
    crowded = {"v_gene": "IGHV3-23", "j_gene": "IGHJ4", "junction_length": 30}
    parts = {
        "cells": clonelink.simulate(1200, seed=1, paired=True, clone_exponent=2.1, miscalls=0.04, **flaws),
        "bulk": clonelink.simulate(1800, seed=2, clone_exponent=2.0, miscalls=0.04, **flaws),
        "crowded": clonelink.simulate(600, seed=3, clone_exponent=2.2, **crowded, **flaws),
    }
    rows = pd.concat([part.assign(subject_id=name) for name, part in parts.items()], ignore_index=True)
    rows["sequence_id"] = [f"r{number}" for number in range(len(rows))]
    rows["c_call"] = np.where(rows.locus == "IGH", np.random.default_rng(0).choice(ISOTYPES, len(rows)), "")
    rows.loc[::10, "germline_alignment"] = ""
    kept = "sequence_id subject_id sample_id cell_id locus productive v_call j_call c_call junction duplicate_count"
    return rows[[*kept.split(), "sequence_alignment", "germline_alignment"]]


def results(folder):
    """The summary, and the tables without the columns that only repeat the input or spell out whole sequences."""
    for call in (
        f"clones {INPUT} -o OUT/clones.tsv --summary OUT/run.json --tables OUT --clone-table OUT/clone_table.tsv",
        "lineages OUT/clones.tsv -o OUT",
    ):
        assert main([word.replace("OUT", str(folder)) for word in call.split()]) == 0
    tables = {name: pd.read_csv(folder / f"{name}.tsv", sep="\t", dtype=str) for name in ("clones", *TABLES)}
    rows = tables.pop("clones")[["sequence_id", "clone_id", "heavy_clone_id", "clone_link", "clone_note"]]
    of_lineages = ["sequence_id", "mu_count_r", "mu_count_s", "indel_count", "node", "lineage_note"]
    lineages, clones = tables["lineages"], tables["clone_table"]
    tables |= {
        "rows": rows.merge(tables["rows"][of_lineages], "left"),
        "lineages": lineages[lineages.sequences != "1"].drop(columns=["naive_alignment", "naive_junction_certainty"]),
        "nodes": tables["nodes"][["node", "parent", "abundance", "changes", "changes_light"]],
        "clone_table": clones[clones["size"] != "1"].filter(regex="^(?!representative_sequence(_light)?$|count_)"),
    }
    summary = json.loads((folder / "run.json").read_text())
    del summary["version"], summary["inputs"]
    texts = {f"{name}.tsv": table.to_csv(sep="\t", index=False) for name, table in tables.items()}
    return texts | {"summary.json": json.dumps(summary, indent=2) + "\n"}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return results(tmp_path_factory.mktemp("baseline"))


def test_the_summary_is_as_before(found):
    assert json.loads(found["summary.json"]) == json.loads((EXPECTED / "summary.json").read_text())


@pytest.mark.parametrize("name", TABLES)
def test_the_tables_are_as_before(found, name):
    """A number may differ in its last digit, as one platform's logarithm may from another's."""
    ours, stored = (pd.read_csv(at, sep="\t") for at in (io.StringIO(found[f"{name}.tsv"]), EXPECTED / f"{name}.tsv"))
    pd.testing.assert_frame_equal(ours, stored, rtol=0, atol=1.5e-6)


if __name__ == "__main__":
    if not INPUT.exists():
        INPUT.write_bytes(lzma.compress(make_input().to_csv(sep="\t", index=False).encode()))
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in results(Path(scratch)).items():
            (EXPECTED / name).write_text(text)
