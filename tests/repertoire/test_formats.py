"""The same rows in each tool's layout give the same clones."""

import itertools
import json

import pandas as pd
import pytest

import clonelink
from clonelink.cli.main import main
from layouts import AA, BULK, JUNCTIONS, LAYOUTS, LIGHT, SINGLE_CELL, V
from tables import JUNCTION, partition, read_tsv, repertoire, write_tsv


@pytest.fixture
def grouped(cli, tmp_path):
    def run(frame, *options, status=0):
        path = write_tsv(frame, tmp_path / "in.txt")
        done = cli("clones", path, "-o", tmp_path / "out.tsv", "--threshold", 0.1, *options, status=status)
        return done.err if status else (read_tsv(tmp_path / "out.tsv"), done.err)

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_same_rows_same_clones(grouped, layout):
    frame = LAYOUTS[layout]
    found, said = grouped(frame)
    assert said.startswith(f"Read 4 rows of {layout.partition(',')[0]}: 1 subject")
    assert ("4 cells (" in said) == (layout in SINGLE_CELL)
    assert found.clone_id.tolist() == ["1", "1", "2", "3"]
    assert found[["v_call", "j_call", "junction"]].to_numpy().tolist() == [
        [v, "IGHJ4", j] for v, j in zip(V, JUNCTIONS, strict=True)
    ]
    assert (found.junction_aa[0], found.junction_length[0]) == (AA, "30")
    assert found.sequence_id.is_unique
    assert layout not in BULK or "IMGT" in layout or set(found.duplicate_count) == {"3"}
    assert "IGHM" not in frame.to_csv() or set(found.c_call) == {"IGHM"}
    assert LIGHT not in frame.to_csv() or {*found.junction_light, *found.v_call_light} == {LIGHT, "IGKV1-5"}
    assert found.iloc[:, : frame.shape[1]].to_numpy().tolist() == frame.astype(str).to_numpy().tolist()
    assert clonelink.assign_clones(frame, threshold=0.1).clone_id.tolist() == [1, 1, 2, 3]


@pytest.mark.parametrize(
    ("layout", "column", "expected"),
    [
        ("legacy Change-O", "sequence", JUNCTION),
        ("MiXCR clones", "sequence", JUNCTION),
        ("Cell Ranger contigs", "sequence", f"AAACCC{JUNCTION}GGC"),
        ("BD Rhapsody contigs", "sequence", JUNCTION),
        ("IMGT/HighV-QUEST", "sequence", JUNCTION),
        ("IMGT/HighV-QUEST", "sequence_alignment", f"..{JUNCTION}"),
        ("MiXCR clones, with cells", "cell_id", "A_C"),
        ("MiXCR clones, with cells", "umi_count", "5"),
        ("Parse Evercode", "umi_count", "5"),
    ],
)
def test_columns_under_airr_names(grouped, layout, column, expected):
    assert grouped(LAYOUTS[layout])[0][column][0] == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_odd_values_in_any_column_are_read(tmp_path, layout):
    header, *lines = LAYOUTS[layout].to_csv(sep="\t", index=False).encode().splitlines()
    rows = []
    for place, odd in itertools.product(range(header.count(b"\t") + 1), [b"", b"\xff\xfe", b",(;_", b"9" * 30, b"NA"]):
        cells = lines[2].split(b"\t")
        cells[place] = odd
        rows.append(b"\t".join(cells))
    (tmp_path / "in").write_bytes(b"\n".join([header, *lines, *rows]))
    assert main(["clones", str(tmp_path / "in"), "-o", str(tmp_path / "out.tsv"), "--threshold", "0.1"]) == 0
    assert len((tmp_path / "out.tsv").read_text().splitlines()) == 5 + len(rows)


@pytest.mark.parametrize(
    ("layout", "change", "note", "productive"),
    [
        (
            "MiXCR clones, with cells",
            {"nSeqCDR3": "region_not_covered", "aaSeqCDR3": "region_not_covered"},
            "no_junction",
            "",
        ),
        ("MiXCR clones, with cells", {"aaSeqFR3": "YYA*SV"}, "nonproductive", "F"),
        ("MiXCR clones, with cells", {"aaSeqFR4": "GQGTLVTVSS_", "aaSeqFR1": "region_not_covered"}, "", "T"),
        ("MiXCR clones, with cells", {"cellGroup": "contamination"}, "low_confidence", "T"),
        ("TRUST4 report", {"CDR3aa": "partial"}, "no_junction", ""),
        ("VDJtools", {"cdr3aa": "CAR~W"}, "", "F"),
        ("IMGT/HighV-QUEST", {"V-DOMAIN Functionality": "unproductive (see comment)"}, "", "F"),
        ("Cell Ranger contigs", {"high_confidence": "false"}, "low_confidence", "T"),
        ("BD Rhapsody contigs", {"Putative_Cell": "False"}, "not_a_cell", "T"),
        ("AIRR", {"j_call": "ND"}, "no_j_call", ""),
        ("AIRR", {"junction": "ND"}, "no_junction", ""),
        ("scRepertoire", {"cdr3_nt1": f"{JUNCTION};{JUNCTION}"}, "multiple_heavy_chains", "T"),
        ("scRepertoire", {"IGH": "NA", "cdr3_nt1": "NA", "cdr3_aa1": "NA"}, "no_v_call", ""),
        (
            "paired immunarch",
            {"V.name": "IGHV1-2;IGHV3-7", "J.name": "IGHJ4;IGHJ4"},
            "multiple_heavy_chains",
            "T",
        ),
    ],
)
def test_what_a_maker_says_of_a_row(grouped, layout, change, note, productive):
    frame = LAYOUTS[layout].copy()
    for column, value in change.items():
        frame.loc[3, column] = value
    found, _ = grouped(frame)
    assert (found.clone_note.tolist(), found.productive[3]) == (["", "", "", note], productive)


def test_imgt_rows_without_results_end_early(cli, tmp_path):
    text = LAYOUTS["IMGT/HighV-QUEST"].to_csv(sep="\t", index=False).replace("\n", "\t\n", 1) + "e\tNo results\n"
    (tmp_path / "in").write_text(text)
    cli("clones", tmp_path / "in", "-o", tmp_path / "out.tsv", "--threshold", 0.1)
    assert read_tsv(tmp_path / "out.tsv").clone_note.tolist() == ["", "", "", "", "no_v_call"]


@pytest.mark.parametrize(
    ("layout", "choices"),
    [
        ("Cell Ranger contigs", ["v_call=v_gene", "j_call=j_gene", "junction=cdr3_nt"]),
        ("MiXCR clones", ["v_call=allVHitsWithScore", "j_call=allJHitsWithScore", "junction=nSeqCDR3"]),
    ],
)
def test_naming_columns_keeps_the_format(grouped, layout, choices):
    frame = LAYOUTS[layout].assign(donor=list("xyxx"))
    named, _ = grouped(frame, *(f"--column={choice}" for choice in choices))
    assert named.equals(grouped(frame)[0])
    assert named.clone_id.nunique() == 4


PLAIN = repertoire([JUNCTION] * 2)


@pytest.mark.parametrize(
    ("frame", "options", "status", "message"),
    [
        (PLAIN.rename(columns={"v_call": "Heavy V Gene"}), [], 1, "--column 'v_call=Heavy V Gene'"),
        (PLAIN.drop(columns="junction"), [], 1, "--column NAME=COLUMN reads a name from one of yours: seq"),
        (PLAIN.assign(H3="ARDLGPYGMDV"), ["--column", "junction=H3"], 1, "H3 holds amino acids: give --column"),
        (PLAIN.assign(clone_id=1, distinct_junctions=1), [], 1, "a table of clones"),
        (LAYOUTS["Cell Ranger contigs"].assign(clonotype_id=1, consensus_id=1), [], 1, "filtered_contig_annotations"),
        (PLAIN.assign(x="a"), ["--column", "subject=x"], 2, "did you mean subject_id?"),
        (PLAIN, ["--productive-only"], 2, "--productive-only can do nothing"),
        (PLAIN.assign(productive="NA"), ["--productive-only"], 2, "--productive-only can do nothing"),
        (LAYOUTS["Cell Ranger contigs"], ["--gene-level", "allele"], 2, "--gene-level allele can do nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_say_what_to_do(grouped, frame, options, status, message):
    assert message in grouped(frame, *options, status=status)


def test_our_clone_table_is_refused(cli, tmp_path):
    path = write_tsv(PLAIN, tmp_path / "in.tsv")
    cli("clones", path, "-o", tmp_path / "out.tsv", "--clone-table", tmp_path / "table.tsv")
    assert "a table of clones" in cli("clones", tmp_path / "table.tsv", "-o", tmp_path / "again.tsv", status=1).err


def test_cdr3s_beside_junctions_stop_the_run(cli, tmp_path):
    files = [write_tsv(repertoire([text]), tmp_path / name) for name, text in (("a", JUNCTION), ("b", JUNCTION[3:-3]))]
    refusal = cli("clones", *files, "--pool-subjects", "-o", tmp_path / "out.tsv", status=1).err
    assert refusal.startswith(f"Error: {files[1]}: its junctions lack their conserved")


def test_only_equal_mixcr_scores_and_listed_immunoseq_genes_are_ties(tmp_path):
    mixcr = LAYOUTS["MiXCR clones"][:3].assign(
        allVHitsWithScore=["IGHV1-2*00(5),IGHV1-3*00(5),IGHV1-8*00(4)", "", "IGHV1-8*00(4)"]
    )
    assert clonelink.read_repertoire(write_tsv(mixcr, tmp_path / "a")).v_call.tolist() == [
        "IGHV1-2,IGHV1-3",
        "",
        "IGHV1-8",
    ]
    adaptive = LAYOUTS["immunoSEQ"][:2].assign(
        v_resolved=["IGHV03", "unresolved"], v_gene_ties=["IGHV03-30_3,IGHV03-30", ""], v_index=[4, -1]
    )
    found = clonelink.read_repertoire(write_tsv(adaptive, tmp_path / "b"))
    assert (found.v_call.tolist(), found.junction.tolist()) == (["IGHV3-30-3,IGHV3-30", ""], [JUNCTION, ""])


def test_oas_metadata_names_the_subject_and_light_columns_split(cli, tmp_path):
    light = {"v_call_light": ["IGKV1-5", "IGKV3-20"] * 2, "j_call_light": "IGKJ1", "junction_light": JUNCTION}
    for subject in ("one", "two"):
        metadata = json.dumps({"Run": f"run_{subject}", "Subject": subject}).replace('"', '""')
        (tmp_path / subject).write_text(f'"{metadata}"\n' + LAYOUTS["paired OAS"].assign(**light).to_csv(index=False))
    cli("clones", tmp_path / "one", tmp_path / "two", "-o", tmp_path / "out.tsv", "--method", "hierarchical")
    found = read_tsv(tmp_path / "out.tsv")
    assert found.subject_id.tolist() == ["one"] * 4 + ["two"] * 4
    assert (partition(found.heavy_clone_id), found.clone_id.nunique()) == ([1, 1, 2, 3, 4, 4, 5, 6], 8)


def test_several_files_need_their_subjects(cli, tmp_path):
    files = [write_tsv(repertoire([JUNCTION]), tmp_path / f"{name}.tsv") for name in "abc"]
    out = tmp_path / "out.tsv"
    message = cli("clones", *files, "-o", out, status=2).err
    assert "--pool-subjects" in message and "--subject-per-file" in message
    cli("clones", *files, "-o", out, "--pool-subjects")
    assert read_tsv(out).clone_id.tolist() == ["1", "1", "1"]
    cli("clones", *files, "-o", out, "--subject-per-file")
    assert read_tsv(out)[["subject_id", "clone_id"]].to_numpy().tolist() == [["a", "1"], ["b", "2"], ["c", "3"]]
    (tmp_path / "sheet.csv").write_text(
        "File;Subject;Sample;tissue\na.tsv;P1;s1;blood\nb.tsv;P2;s2;gut\n\nc.tsv;P1;s3;\n"
    )
    cli("clones", "--sample-sheet", tmp_path / "sheet.csv", "-o", out)
    expected = [["P1", "s1", "blood", "1"], ["P2", "s2", "gut", "2"], ["P1", "s3", "", "1"]]
    assert read_tsv(out)[["subject_id", "sample_id", "tissue", "clone_id"]].to_numpy().tolist() == expected
    with pytest.raises(clonelink.OptionError, match="subject-per-file"):
        clonelink.read_repertoire(files)
    for choice, ids in (("pool_subjects", [1, 1, 1]), ("subject_per_file", [1, 2, 3])):
        assert clonelink.assign_clones(clonelink.read_repertoire(files, **{choice: True})).clone_id.tolist() == ids
    (tmp_path / "sheet.csv").write_text("file,subject_id\nabsent.tsv,P1\n")
    assert (
        "row 1: there is no file 'absent.tsv'"
        in cli("clones", "--sample-sheet", tmp_path / "sheet.csv", "-o", out, status=1).err
    )


def test_other_column_names(cli, tmp_path):
    path = write_tsv(pd.DataFrame({"my v": V, "my j": "IGHJ4", "seq": JUNCTIONS}), tmp_path / "in.tsv")
    names = ("--column", "v_call=my v", "--column", "j_call=my j", "--column", "junction=seq")
    cli("clones", path, "-o", tmp_path / "out.tsv", *names)
    assert read_tsv(tmp_path / "out.tsv").clone_id.tolist() == ["1", "1", "2", "3"]
    assert (
        "no column donor"
        in cli("clones", path, "-o", tmp_path / "out.tsv", *names, "--column", "subject_id=donor", status=1).err
    )


SAMPLES = {
    "airr_bad_rearrangement.tsv": (11, 11),
    "airr_extra_rearrangement.tsv": "both named junction",
    "airr_good_rearrangement.tsv": (9, 9),
    "bd_rhapsody_dominant_contigs.csv": (193, 26),
    "cellranger_airr_igh.tsv": (200, 200),
    "changeo_legacy.tab": (200, 200),
    "igblast_airr_old_mouse.tsv": "no_j_call 82",
    "igblast_airr_postprocessed_human.tsv": (200, 200),
    "imgt_vquest_airr.tsv": (200, 126),
    "immunoseq_v2.tsv": (200, 178),
    "ireceptor_airr.tsv": (200, 193),
    "mixcr_v2.1.txt": (200, 200),
    "mixcr_v3.txt": (96, 96),
    "oas_paired_SRR10358523.csv.gz": (100, 100),
    "trust4_airr.tsv": (44, 44),
    "trust4_report.tsv": (44, 44),
}


def test_every_sample_file(reference_data, cli, tmp_path):
    for path in (reference_data / "repertoires/formats").iterdir():
        expected = SAMPLES[path.name]
        run = cli("clones", path, "-o", tmp_path / "out.tsv", status=isinstance(expected, str))
        if isinstance(expected, str):
            assert expected in run.err
            continue
        found = read_tsv(tmp_path / "out.tsv")
        assigned = found[found.clone_id != ""]
        assert (len(found), len(assigned)) == expected, path.name
        assert ((found.clone_id == "") == (found.clone_note != "")).all()
        assert assigned.junction.str.upper().str.match("TG[TC]").mean() > 0.6, path.name  # the conserved cysteine
        assert partition(clonelink.assign_clones(found).clone_id) == partition(found.clone_id), path.name


def test_trust4s_two_formats_agree(reference_data):
    names = ("trust4_airr.tsv", "trust4_report.tsv")
    found = [
        clonelink.assign_clones(clonelink.read_repertoire(reference_data / "repertoires/formats" / name), threshold=0.5)
        for name in names
    ]
    assert partition(found[0].sort_values("junction").clone_id) == partition(found[1].sort_values("junction").clone_id)
    assert sorted(clonelink.clone_table(found[0])["count"]) == sorted(clonelink.clone_table(found[1])["count"])
