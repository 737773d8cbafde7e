"""`fit`, `--model`, and the default method on shards."""

import json
import random
import re

import pandas as pd
import pytest

import clonelink
from clonelink.clones.likelihood.model import Models
from tables import JUNCTION, repertoire, write_tsv

FLAWS = {"junction_indels": 0.003, "miscalls": 0.03, "own_alleles": 0.3, "unknown_bases": 0.002, "clone_exponent": 2.2}


@pytest.fixture(scope="module")
def study():
    """Cells, bulk rows with and without alignments, and a subject that has only a deep class."""
    deep = {"v_gene": "IGHV3-23", "j_gene": "IGHJ4", "junction_length": 24, "narrow": True}
    parts = [
        clonelink.simulate(2000, seed=1, paired=True, **FLAWS),
        clonelink.simulate(1500, seed=2, **FLAWS),
        clonelink.simulate(1000, seed=3, narrow=True, **FLAWS).assign(subject_id="S2"),
        clonelink.simulate(500, seed=4, **deep).assign(subject_id="S3"),
    ]
    frame = pd.concat(parts, ignore_index=True).astype("string").fillna("")
    frame.loc[2000::97, "v_call"] += ",IGHV5-51*01"
    return frame.assign(sequence_id=range(len(frame)))


@pytest.fixture(scope="module")
def model(study, tmp_path_factory):
    return clonelink.fit(study, tmp_path_factory.mktemp("model") / "model.json")


def test_a_stored_model_gives_the_clones_of_its_fit(study, model):
    fitted, applied = clonelink.assign_clones(study), clonelink.assign_clones(study, model=model)
    assert applied.equals(fitted)
    assert applied.attrs["clonelink"]["evidence"] == fitted.attrs["clonelink"]["evidence"]


def test_a_model_serves_other_genes_and_lengths(model):
    other = clonelink.simulate(3000, seed=5)
    other = other.assign(j_call=other.j_call.str.replace("IGHJ", "IGHJ1"))
    assert clonelink.evaluate(clonelink.assign_clones(other, model=model)).sequence_f1 > 0.995


@pytest.mark.parametrize("count", [1, 3, 16])
def test_shards_merge_to_the_single_run(cli, tmp_path, study, count, monkeypatch):
    given, model = write_tsv(study, tmp_path / "in.tsv"), tmp_path / "model.json.gz"
    cli("clones", given, "-o", tmp_path / "single.tsv", "--summary", tmp_path / "single.json", "--error-rate", 0.002)
    cli("fit", given, "-o", model, "--error-rate", 0.002)
    cli("split", given, "-o", tmp_path / "shards", "--shards", count)
    shards = sorted((tmp_path / "shards").iterdir())
    assert min(count, 4) <= len(shards) <= count
    for shard in shards:
        cli("clones", shard, "-o", f"{shard}.clones", "--model", model)
    cli(
        "merge",
        *(f"{shard}.clones" for shard in shards),
        "-o",
        tmp_path / "merged.tsv",
        "--summary",
        tmp_path / "merged.json",
    )
    assert (tmp_path / "merged.tsv").read_text() == (tmp_path / "single.tsv").read_text()

    merged, single = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("merged", "single"))
    assert merged["options"] == single["options"] | {"model": str(model), "error_rate": 0.05}
    rounded = {"expected_chance_links": 0.05 * len(shards), "aligned_share": 1e-4}
    for key, margin in rounded.items():
        assert merged["evidence"].pop(key) == pytest.approx(single["evidence"].pop(key), abs=margin)
    for summary in (merged, single):  # the histogram is of a subset, which each shard draws for itself
        del summary["inputs"], summary["options"], summary["evidence"]["score_counts"]
    assert merged == single
    monkeypatch.setattr("clonelink.runs.known.group", None)
    cli("report", tmp_path / "merged.tsv", "--run", tmp_path / "merged.json", "-o", tmp_path / "page.html")
    assert "read from model.json.gz" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([], []),
        (["--threshold", "auto"], ["--threshold", "auto"]),
        (["--threshold", 0.1], ["--threshold", 0.1, "--cdr3"]),
    ],
)
def test_merge_refuses_shards_that_were_grouped_differently(cli, tmp_path, first, second):
    given = write_tsv(clonelink.simulate(4000, narrow=True), tmp_path / "in.tsv")
    cli("split", given, "-o", tmp_path, "--shards", 2)
    for number, options in enumerate((first, second), 1):
        cli("clones", tmp_path / f"shard_00{number}.tsv.gz", "-o", tmp_path / f"{number}.tsv", *options)
    assert (
        "other settings"
        in cli("merge", tmp_path / "1.tsv", tmp_path / "2.tsv", "-o", tmp_path / "out.tsv", status=1).err
    )


def test_a_model_of_few_rows_is_the_same_whatever_their_sequences(tmp_path):
    """So no base can be read back from it. A sample with a close pair tells only what was learnt from that link."""
    models = []
    for seed in range(1, 7):
        frame = clonelink.simulate(
            20, seed=seed, v_gene="IGHV3-23", j_gene="IGHJ4", junction_length=60, naive_share=0, max_clone_size=1
        )
        models.append(json.loads(clonelink.fit(frame, tmp_path / f"{seed}.json").read_text())["model"]["common"])
    unlinked = [model for model in models if model["heavy"]["kinship"]["pairs"] == 0]
    assert 2 <= len(unlinked) < len(models)
    assert all(model == unlinked[0] for model in unlinked)
    for model in models:
        del model["heavy"]["kinship"], model["sizes"], model["cut"]
    assert all(model == models[0] for model in models)


def test_a_model_holds_no_text_of_the_data_but_gene_names(model):
    def words(value):
        values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return {value} if isinstance(value, str) else {word for inner in values for word in words(inner)}

    assert {word for word in words(json.loads(model.read_text())["model"]) if not word.startswith("IG")} == {"bases"}


def test_wrong_uses_of_a_model(cli, tmp_path, model):
    given, out = write_tsv(repertoire([JUNCTION]), tmp_path / "in.tsv"), tmp_path / "out.tsv"
    for options, status, message in [
        (["--model", model, "--cdr3"], 2, "fitted with another"),
        (["--model", model, "--error-rate", 0.01], 2, "its own error rate"),
        (["--model", model, "--threshold", 0.1], 2, "takes no --model"),
        (["--model", given], 1, "not a model"),
    ]:
        assert message in cli("clones", given, "-o", out, *options, status=status).err
    (tmp_path / "later.json").write_text(model.read_text().replace('"format_version":2', '"format_version":3'))
    assert "fit again" in cli("clones", given, "-o", out, "--model", tmp_path / "later.json", status=1).err
    assert (
        "not known as an earlier result"
        in cli("fit", given, "-o", write_tsv(repertoire([JUNCTION]), out), status=2).err
    )


def test_a_model_with_any_digit_changed_is_refused(model, tmp_path):
    text = model.read_text()
    first_digits = [found.end() for found in re.finditer(r"[\[,:]0\.(?=\d)", text)]
    for at in random.Random(0).sample(first_digits, 5):
        (tmp_path / "changed.json").write_text(f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}")
        with pytest.raises(clonelink.DataError, match=r"changed\.json: .* checksum"):
            Models.read(tmp_path / "changed.json")
