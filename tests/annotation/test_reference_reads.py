"""Other people's simulated and real reads, beside their truth and IgBLAST's answers."""

import runpy

import pandas as pd

import clonelink
from tables import read_tsv


def test_fewer_errors_than_igblast(reference_data):
    folder, names = reference_data / "reads", ("genairr", "airrship", "partis")
    score = runpy.run_path(str(folder / "score.py"))["score"]
    truth = pd.concat(read_tsv(folder / f"{name}.truth.tsv.gz") for name in names).fillna("").assign(set="all")

    def errors(tables):
        scores = score(truth.to_dict("records"), pd.concat(tables).to_dict("records"))["all"]
        return 100 - pd.Series(scores)

    ours = errors(clonelink.annotate(folder / f"{name}.fasta.gz") for name in names)
    theirs = errors(read_tsv(folder / f"{name}.igblast.tsv.gz") for name in names)
    assert (ours <= theirs)[["v_gene", "v_allele", "d_gene"]].all()
    assert (ours <= 2 / 3 * theirs)[["j_gene", "junction"]].all()


def test_cell_rangers_junctions_and_isotypes(reference_data):
    theirs = read_tsv(reference_data / "repertoires/formats/cellranger_airr_igh.tsv")
    ours = clonelink.annotate(theirs[["sequence"]])
    assert (ours.junction == theirs.junction).mean() >= 0.99
    assert (ours.c_call.str[:4] == theirs.c_call.str[:4]).mean() >= 0.99


def test_t_cell_receptors_among_antibodies_get_no_call(reference_data):
    theirs = clonelink.read_repertoire(reference_data / "repertoires/formats/bd_rhapsody_dominant_contigs.csv")
    ours = clonelink.annotate(theirs[["sequence"]])
    assert set(ours.annotation_note[theirs.v_call.str.startswith("TR")]) == {"no_v_gene"}
