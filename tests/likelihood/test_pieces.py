"""Each subject's own model, and runs that are searched in pieces."""

import json

import pandas as pd
import pytest

import clonelink
from clonelink.clones.likelihood import constants
from tables import partition, read_tsv, write_tsv

FLAWS = {"junction_indels": 0.003, "miscalls": 0.03, "own_alleles": 0.3, "unknown_bases": 0.002, "clone_exponent": 2.2}


def subject(name, rows, seed, **design):
    frame = clonelink.simulate(rows, seed=seed, **FLAWS | design).astype("string").fillna("")
    return frame.assign(subject_id=name, sequence_id=name + frame.sequence_id)


def clones(frame, **options):
    return partition(clonelink.assign_clones(frame, **options).clone_id)


def evidence(frame, **options):
    return clonelink.assign_clones(frame, **options).attrs["clonelink"]["evidence"]


@pytest.fixture(scope="module")
def subjects():
    return [
        subject("Ada", 4500, 1, narrow=True, mutation_load=0.12, junction_length=30),
        subject("Ben", 9000, 2, paired=True, mutation_load=0.02),
        subject("Cai", 600, 3),
    ]


@pytest.fixture(scope="module")
def study(subjects):
    frame = pd.concat(subjects, ignore_index=True).fillna("")
    frame.loc[5000::211, "v_call"] += ",IGHV5-51*01"
    return frame


@pytest.fixture
def in_pieces(monkeypatch):
    """From then on, a few thousand rows are treated as a million would be."""

    def shrink(**more):
        for name, value in ({"MOST_WHOLE": 1000, "PIECE_ROWS": 300} | more).items():
            monkeypatch.setattr(constants, name, value)

    return shrink


def test_a_subject_with_enough_rows_has_the_clones_that_it_has_alone(study, monkeypatch):
    def beside_others(name):
        return partition(
            clonelink.assign_clones(study).query("subject_id == @name", local_dict={"name": name}).clone_id
        )

    alone = {name: clones(study[study.subject_id == name]) for name in ("Ada", "Ben")}
    assert {name: beside_others(name) for name in alone} == alone
    monkeypatch.setattr(constants, "FEWEST_FOR_OWN_MODEL", 10**6)
    assert beside_others("Ada") != alone["Ada"]


def test_the_run_says_who_borrows(study):
    assert evidence(study)["remarks"][0].startswith("1 of the 3 subjects")
    for frame, options in ((study[study.subject_id != "Cai"], {}), (study, {"pool_subjects": True})):
        assert "borrow" not in " ".join(evidence(frame, **options)["remarks"])


@pytest.mark.parametrize("names", [["Ada", "Ben", "Cai"], ["Ada", "Ben"]])
def test_shards_find_their_subjects_models_without_a_name_in_the_file(cli, tmp_path, study, names):
    given, model = write_tsv(study[study.subject_id.isin(names)], tmp_path / "in.tsv"), tmp_path / "model.json"
    cli("clones", given, "-o", tmp_path / "single.tsv")
    cli("fit", given, "-o", model)
    assert len(json.loads(model.read_text())["model"]["own"]) == 2
    assert not any(f'"{name}"' in model.read_text() for name in names)
    cli("split", given, "-o", tmp_path / "shards", "--shards", 5)
    shards = sorted((tmp_path / "shards").iterdir())
    for shard in shards:
        cli("clones", shard, "-o", f"{shard}.clones", "--model", model)
    cli("merge", *(f"{shard}.clones" for shard in shards), "-o", tmp_path / "merged.tsv")
    assert (tmp_path / "merged.tsv").read_text() == (tmp_path / "single.tsv").read_text()
    newcomer = clonelink.assign_clones(subject("Dev", 2000, 4), model=model)
    assert clonelink.evaluate(newcomer).sequence_f1 > 0.98


@pytest.mark.parametrize("options", [{}, {"error_rate": 0.001}, {"pool_subjects": True, "cdr3": True}])
def test_pieces_give_the_clones_of_the_whole(study, in_pieces, options):
    whole = clonelink.assign_clones(study, **options)
    in_pieces()
    cut = clonelink.assign_clones(study, threads=3, **options)
    assert cut.equals(whole)
    for key in ("links", "across_classes", "used", "remarks"):
        assert cut.attrs["clonelink"]["evidence"][key] == whole.attrs["clonelink"]["evidence"][key]


def test_pieces_keep_light_chains_that_stand_beside(subjects, in_pieces):
    heavy, light = (rows.set_index("cell_id") for _, rows in subjects[1].groupby(subjects[1].locus != "IGH"))
    columns = ["v_call", "j_call", "junction", "sequence_alignment", "germline_alignment"]
    wide = heavy.join(light[columns].add_suffix("_light")).reset_index(drop=True)
    whole = clonelink.assign_clones(wide)
    in_pieces()
    assert "light chain" in evidence(wide)["used"]
    assert clonelink.assign_clones(wide).equals(whole)


def test_a_fit_to_a_sample_is_as_good_and_does_not_depend_on_order_or_threads(in_pieces, tmp_path):
    frame = subject("Ada", 20_000, 5)
    whole = clonelink.evaluate(clonelink.assign_clones(frame)).sequence_f1
    models = [clonelink.fit(frame, tmp_path / "whole.json").read_text()]
    in_pieces(SAMPLED_ROWS=5000, REFIT_ITEMS=2000, PIECE_ROWS=2000)
    found = clonelink.assign_clones(frame, threads=1)
    assert clonelink.evaluate(found).sequence_f1 > whole - 0.001
    shuffled = clonelink.assign_clones(frame.sample(frac=1, random_state=0), threads=4)
    assert partition(shuffled.sort_index().clone_id) == partition(found.clone_id)
    assert shuffled.attrs["clonelink"]["evidence"] == found.attrs["clonelink"]["evidence"]
    stored = clonelink.fit(frame, tmp_path / "sampled.json")
    assert stored.read_text() not in models
    assert clonelink.assign_clones(frame, model=stored).equals(found)


def test_a_real_donor_keeps_its_clones_beside_mice(reference_data):
    donor = read_tsv(reference_data / "repertoires/real/mikelov2022_MT.tsv.gz")
    mice = read_tsv(reference_data / "repertoires/single-cell/goldstein2019_mouse.tsv.gz")
    assert clones(pd.concat([donor, mice], ignore_index=True))[: len(donor)] == clones(donor)


def test_the_chimera_of_a_real_donor_fuses_nothing(reference_data):
    found = clonelink.assign_clones(read_tsv(reference_data / "repertoires/real/galson2020_covid.tsv.gz"))
    large = found[found.junction == "TGTGCGAGAGAATCATATGACAGTGGCTGGTTTGACTACTGG"].clone_id.mode()[0]
    of_other_gene = found[(found.clone_id == large) & found.v_call.str.startswith("IGHV3-53")]
    assert of_other_gene.junction.str.contains("ATCATATGA").tolist() == [True, True]  # the chimeras themselves
