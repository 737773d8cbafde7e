"""Inputs that could be read in a wrong way without any error, each with its right result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import ClonelinkError, DataError
from clonelink.airr.layouts.roles import SAMPLE, SUBJECT
from clonelink.germline.genes import HUMAN
from clonelink.germline.reference import load_germlines
from layouts import LIGHT
from tables import JUNCTION, mutated, partition, read_tsv, repertoire, write_tsv

FOUR = repertoire([JUNCTION] * 4)
GENES = {gene.name: gene for gene in load_germlines().genes if gene.set == HUMAN}
V, J = GENES["IGHV1-2*02"], GENES["IGHJ4*02"]
READ = mutated(V.bases[: V.anchor], 20, 50, 95, 230, 260) + JUNCTION + J.bases[J.anchor + 3 :]
MIXCR = {"readCount": 5, "bestVHit": "IGHV1-2*00", "bestJHit": "IGHJ4*00"}


@pytest.fixture
def grouped(cli, tmp_path):
    def run(content, *options, status=0):
        path = tmp_path / "in.txt"
        path.write_bytes(content) if isinstance(content, bytes) else write_tsv(content, path)
        said = cli("clones", path, "-o", tmp_path / "out.tsv", "--threshold", 0.1, *options, status=status).err
        return said if status else (read_tsv(tmp_path / "out.tsv"), said)

    return run


@pytest.mark.parametrize(
    "name",
    [
        *("USUBJID", "SUBJID", "subj", "host_subject_id", "patient_uid", "case_id", "animal_tag", "PID", "ptid"),
        *(
            "PatientNumber",
            "vireo_donor",
            "donor.x",
            "Patient #",
            "id_donor",
            "Participant ID (anonymised)",
            "flu_cohort_donor_code",
            "obs.donor",
        ),
    ],
)
def test_a_subject_is_known_by_its_words(grouped, name):
    found, said = grouped(FOUR.assign(**{name: list("aabb")}))
    assert ("".join(found.clone_id), "".join(found.subject_id)) == ("1122", "aabb")
    assert f"2 subjects ({name})" in said


def test_what_is_said_of_a_subject_or_a_sample_is_neither():
    names = ["patient_age", "donor sex", "mouse_strain", "case", "host", "is_patient", "healthy_donor", "n_subjects"]
    names += [
        "previous_subject_id",
        "public_subjects",
        "p_value",
        "pident",
        "study_id",
        "sample_processing_id",
        "sample_date",
    ]
    assert SUBJECT.among(names) == SAMPLE.among([*names, "library", "downsample"]) == []
    assert SAMPLE.among(["library_id", "Specimen", "orig.ident", "sample", "sample_id", "BioSample accession"]) == [
        *("sample_id", "sample", "BioSample accession", "Specimen", "orig.ident", "library_id")
    ]


def test_several_samples_without_a_subject_get_a_line(grouped):
    frame = FOUR.assign(sample_id=list("aabb"), who=list("xxyy"))
    assert "the 2 samples were taken to be of one person" in grouped(frame)[1]
    found, said = grouped(frame, "--column", "subject_id=who")
    assert ("".join(found.clone_id), "one person" in said) == ("1122", False)


def test_a_sheets_sample_does_not_merge_the_cells_of_the_files_own(cli, tmp_path):
    write_tsv(
        repertoire([JUNCTION, mutated(JUNCTION, *range(6, 20))], cell_id="AAC", sample_id=list("ab")), tmp_path / "a"
    )
    (tmp_path / "sheet.csv").write_text("file,sample\na,all\n")
    cli("clones", "--sample-sheet", tmp_path / "sheet.csv", "-o", tmp_path / "out.tsv")
    assert read_tsv(tmp_path / "out.tsv").clone_id.tolist() == ["1", "2"]


@pytest.mark.parametrize("rows", [4, 30_000])
def test_an_assumed_encoding_is_told_once(grouped, rows):
    frame = repertoire([JUNCTION] * rows, note=[*[""] * (rows - 1), "Dvořák"])
    assert grouped(frame.to_csv(index=False).encode("cp1250"))[1].count("read as Windows-1252") == 1
    assert "Windows" not in grouped(frame.to_csv(index=False).encode())[1]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_igblasts_rows_without_a_d_gene(grouped, ending):
    lines = FOUR.assign(np1="A", np2="C", np2_length=1).to_csv(sep="\t", index=False).splitlines()
    lines[2] = lines[2].removesuffix("\tC\t1")
    found, _ = grouped(ending.join(lines).encode())
    assert (found.np2.tolist(), "".join(found.clone_id)) == (["C", "", "C", "C"], "1111")
    assert "line 5: 4 values" in grouped(ending.join(lines).removesuffix("\tA\tC\t1").encode(), status=1)


@pytest.mark.parametrize(
    ("columns", "mutations"),
    [
        ({"nSeqCDR3": JUNCTION, "targetSequences": f"{READ[:190]},{READ[220:]}"}, 5),
        ({"nSeqCDR3": JUNCTION, "targetSequences": f"{READ[:60]},{READ[80:130]},{READ[250:]},{'ACGT' * 99}"}, 4),
        ({"nSeqImputedCDR3": JUNCTION, "nSeqImputedVDJRegion": V.bases[:60].lower() + READ[60:]}, 3),
        ({"nSeqImputedCDR3": JUNCTION.lower(), "nSeqImputedVDJRegion": READ.lower()}, 5),
        (
            {"nSeqFR1": READ[:75], "nSeqCDR1": "region_not_covered", "nSeqFR2": "", "nSeqCDR2": READ[150:174]}
            | {"nSeqFR3": READ[174 : V.anchor], "nSeqCDR3": JUNCTION, "nSeqFR4": J.bases[J.anchor + 3 :]},
            4,
        ),
    ],
    ids=["two pieces", "four pieces", "imputed", "all in lower case", "regions"],
)
def test_mixcrs_sequences_count_what_was_read(columns, mutations):
    rows = clonelink.lineages(pd.DataFrame([MIXCR | columns | {"clone_id": 1}]), min_size=1).rows
    assert (rows.mu_count.tolist(), rows.indel_count.tolist()) == ([mutations], [0])


def test_mixcrs_inferred_nodes_are_no_members(grouped):
    frame = pd.DataFrame([MIXCR] * 3).assign(nSeqCDR3=JUNCTION, treeId=7, isObserved=["false", "true", "true"])
    assert grouped(frame)[0].clone_note.tolist() == ["not_observed", "", ""]
    assert clonelink.clone_table(frame, columns={"clone_id": "treeId"})["size"].tolist() == [2]


LAMBDA = "TGCAGCTCATATACAAGCAGCAGCACTCTGGTATTC"
_LIGHTS = {"IGKV1-5.IGKJ1.IGKC": LIGHT, "IGLV2-14.IGLJ2.IGLC2": LAMBDA}
_PAIRED = {
    "scRepertoire's Seurat table": [
        {"": f"AAC-{at}", "CTgene": f"IGHV1-2.NA.IGHJ4.IGHM_{genes}", "CTnt": f"{JUNCTION}_{light}"}
        for at, (genes, light) in enumerate(_LIGHTS.items())
    ],
    "scRepertoire's paired export": [
        {"": f"AAC-{at}", "chain1_nt": JUNCTION, "chain1_genes": "IGHV1-2..IGHJ4.IGHM"}
        | {"chain2_nt": f"{light};{LIGHT}", "chain2_genes": f"{genes};IGKV1-5.IGKJ1.IGKC"}
        for at, (genes, light) in enumerate(_LIGHTS.items())
    ],
    "scRepertoire's export for immunarch": [
        {"Clones": 1, "CDR3.nt": f"{light};{JUNCTION}", "Barcode": "AAC"}
        | {"V.name": f"{genes.split('.')[0]};IGHV1-2", "J.name": f"{genes.split('.')[1]};IGHJ4"}
        for genes, light in _LIGHTS.items()
    ],
    "BD's cells": [
        {"Cell_Index": f"AAC-{at}", "BCR_Heavy_V_gene_Dominant": "IGHV1-2*02", "BCR_Heavy_J_gene_Dominant": "IGHJ4*02"}
        | {"BCR_Heavy_CDR3_Nucleotide_Dominant": JUNCTION[3:-3], "BCR_Light_CDR3_Nucleotide_Dominant": light[3:-3]}
        | {"BCR_Light_V_gene_Dominant": genes.split(".")[0], "BCR_Light_J_gene_Dominant": genes.split(".")[1]}
        for at, (genes, light) in enumerate(_LIGHTS.items())
    ],
}


@pytest.mark.parametrize("layout", _PAIRED)
@pytest.mark.parametrize("separator", [",", ", "])
def test_both_chains_and_the_barcode_in_one_row(grouped, layout, separator):
    found, _ = grouped(pd.DataFrame(_PAIRED[layout]).to_csv(index=False).replace(",", separator).encode())
    assert (found.junction.tolist(), found.clone_id.tolist()) == ([JUNCTION] * 2, ["1", "2"])
    assert [(light[3:-3], light[-3:-1]) for light in found.junction_light] == [
        (LIGHT[3:-3], "TT"),
        (LAMBDA[3:-3], "TT"),
    ]
    assert "immunarch" in layout or found.cell_id.tolist() == ["AAC-0", "AAC-1"]


def test_vdjtools_in_words(grouped):
    row = {"#Seq. Count": 9, "N Sequence": JUNCTION, "V Segments": "IGHV1-2", "D Segment": "NA", "J Segments": "IGHJ4"}
    found, said = grouped(pd.DataFrame([row] * 2))
    assert ("VDJtools" in said, "".join(found.clone_id), "".join(found.duplicate_count)) == (True, "11", "99")


@pytest.mark.parametrize("word", ["out-of-frame", "Out of frame", "Non-functional", "not productive", "stop_codon"])
def test_words_for_unproductive(grouped, word):
    found, _ = grouped(FOUR.assign(productive=["T", "in-frame", word, "NA"]), "--productive-only")
    assert found.clone_note.tolist() == ["", "", "nonproductive", ""]


def test_a_word_that_says_neither_is_not_taken_for_productive(grouped):
    assert "'broken'" in grouped(FOUR.assign(productive=["T", "broken", "F", ""]), "--productive-only", status=1)


def test_a_header_that_an_earlier_result_kept_as_a_row(cli, tmp_path):
    rows = FOUR.assign(clone_id=["1", "", "1", "1"], clone_note=["", "invalid_junction", "", ""])
    rows.iloc[1, :4] = FOUR.columns
    rows = rows.assign(
        clonotype_id="c", consensus_id="c", cdr3_nt=""
    )  # and it was made from a table that is now refused
    cli("report", write_tsv(rows, tmp_path / "old.tsv"), "-o", tmp_path / "a.html", "--clone-table", tmp_path / "t.tsv")
    assert read_tsv(tmp_path / "t.tsv")["size"].tolist() == ["3"]


@pytest.mark.parametrize("stand_in", ["-1", "-1.0", "No_contig", "unassigned", "0", "other"])
def test_a_stand_in_for_no_clone(stand_in):
    rows = clonelink.simulate(rows=60, seed=2)
    ids = np.where(rows.index < 40, stand_in, rows.true_clone.astype(str))
    table = clonelink.clone_table(rows.assign(clone_id=ids))
    assert (table["size"].sum(), len(table)) == (20, rows.true_clone[40:].nunique())
    assert len(clonelink.lineages(rows.assign(clone_id=ids)).no_clone) == 40


def test_the_first_clones_of_many_subjects_are_no_stand_in():
    rows = clonelink.simulate(rows=60, seed=2).assign(subject_id=range(60), clone_id=1)
    assert len(clonelink.clone_table(rows)) == 60


def test_ids_that_were_counted_in_each_subject_are_no_splits(grouped, tmp_path):
    frame = FOUR.assign(subject_id=list("aaab"), junction=[JUNCTION] * 2 + [mutated(JUNCTION, *range(6, 20)), JUNCTION])
    earlier = write_tsv(frame.assign(clone_id=[1, 1, 1, 1]), tmp_path / "earlier.tsv")
    found, _ = grouped(frame, "--keep-ids", earlier, "--id-changes", tmp_path / "changes.tsv")
    assert partition(found.clone_id) == [1, 1, 2, 3]
    assert read_tsv(tmp_path / "changes.tsv").change.tolist() == ["split", "renumbered"]


@pytest.mark.parametrize("option", ["--by", "--group-by"])
def test_groups_that_differ_only_in_spelling(grouped, tmp_path, option):
    frame = FOUR.assign(tissue=["Blood", "blood", "node", "node"], day=["7", "7.0", "07", "70"])
    _, said = grouped(frame, option, "tissue", option, "day", "--tables", tmp_path / "tables")
    assert said.count("kept apart: 'Blood' and 'blood'\n") == said.count("kept apart: '7' and '7.0' and '07'\n") == 1


def test_labels_that_differ_only_in_spelling(cli, tmp_path):
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 6)), columns=list("abcdef")).rename(
        index="g{}".format
    )
    matrix.to_csv(tmp_path / "m.csv")
    labels = write_tsv(pd.DataFrame({"sample": list("abcdef"), "type": ["B cell", "b cell", *"TTTT"]}), tmp_path / "l")
    assert "'B cell' and 'b cell'" in cli("pam", tmp_path / "m.csv", "--labels", labels, "-o", tmp_path / "out").err


def test_a_slash_between_two_genes_of_a_row():
    frame = repertoire([JUNCTION] * 3, v_call=["IGHV3-53/66", "IGHV3-66*01", "IGHV3/OR16-9"])
    assert clonelink.assign_clones(frame, method="identical").clone_id.tolist() == [1, 1, 2]


_NAMES = ["v_call", "j_call", "junction", "donor", "USUBJID", "cell", "library", "", "CTgene", "CTnt", "nSeqCDR3"]
_NAMES += ["bestVHit", "bestJHit", "targetSequences", "np2", "np2_length", "CDR3", "replaced: subject_id", "pid" * 30]
_VALUES = ["IGHV1-2", "IGHJ4", JUNCTION, f"{READ[:99]},{READ[200:]}", "", "a", '"', "é", "-1", ",,"]


@given(st.lists(st.sampled_from(_NAMES) | st.text(max_size=4), max_size=8), st.booleans(), st.data())
def test_any_header_is_read_or_refused_by_name(tmp_path_factory, names, is_whole, data):
    rows = [[*names], *(data.draw(st.lists(st.sampled_from(_VALUES), min_size=len(names), max_size=len(names))),) * 2]
    if is_whole:
        rows = [core + row for core, row in zip([_NAMES[:3], _VALUES[:3], _VALUES[:3]], rows, strict=True)]
    path = tmp_path_factory.getbasetemp() / "header.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    try:
        frame = clonelink.read_repertoire(path)
    except ClonelinkError as error:
        assert str(error).startswith(str(path))
    else:
        assert {"v_call", "j_call", "junction"} <= set(frame)


@given(
    st.lists(st.text("|;= \tab1,_é>@", max_size=25) | st.sampled_from(["a|DUPCOUNT=", "a;size=2;SUBJ="]), min_size=1)
)
def test_any_header_of_a_read_is_read_or_refused_by_name(tmp_path_factory, headers):
    path = tmp_path_factory.getbasetemp() / "headers.fasta"
    path.write_text("".join(f">{header}\n{READ}\n" for header in headers))
    try:
        frame = clonelink.annotate(path, species="human", genotype=False)
    except (DataError, clonelink.OptionError) as error:
        assert str(error).startswith(str(path))
    else:
        assert frame.junction.tolist() == [JUNCTION] * len(headers)
