"""Antibodies as people write them: by any convention, as whole chains, and with their light chains."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import ClonelinkError, OptionError, _core
from clonelink.germline.genes import HUMAN, MOUSE
from clonelink.germline.reference import load_germlines
from clonelink.matching.domains import domains_in, translated
from clonelink.matching.headings import read_headings
from clonelink.tables.arrow import as_texts
from tables import read_tsv, write_tsv

GENES = {gene.name: gene for gene in load_germlines().genes if gene.set == HUMAN}
_TRIPLETS = list(map("".join, product("ACGT", repeat=3)))
CODONS = dict(zip(translated(_TRIPLETS), _TRIPLETS, strict=True))
FIRST, SECOND, KAPPA, LAMBDA = "AKDRGSYPLFDY", "ARVSTGHRNAFDI", "QQSYSTPYT", "CSYAGSSTWV"


def bases(protein):
    return "".join(map(CODONS.get, protein))


def dna(v, cdr3, j):
    v, j = GENES[v], GENES[j]
    return v.bases[: v.anchor + 3] + bases(cdr3) + j.bases[j.anchor :]


def protein(*parts):
    return translated([dna(*parts)])[0]


HEAVY_PARTS, LIGHT_PARTS = ("IGHV3-23*01", FIRST, "IGHJ4*02"), ("IGKV1-39*01", KAPPA, "IGKJ2*01")
VH, VL, OTHER_VH = protein(*HEAVY_PARTS), protein(*LIGHT_PARTS), protein("IGHV1-2*02", SECOND, "IGHJ3*02")
ROWS = pd.DataFrame(
    [
        ("both", "a", "IGHV3-23*01", "IGHJ4*02", f"C{FIRST}W", 1),
        ("its kappa", "a", "IGKV1-39*01", "IGKJ2*01", f"C{KAPPA}F", 1),
        ("with lambda", "b", "IGHV3-30*18", "IGHJ4*02", f"C{FIRST}W", 2),
        ("its lambda", "b", "IGLV2-23*01", "IGLJ3*02", f"C{LAMBDA}F", 2),
        ("alone", "c", "IGHV3-23*01", "IGHJ4*02", "CAKDRGTYPLFDHW", 1),
        ("second", "d", "IGHV1-2*02", "IGHJ3*02", f"C{SECOND}W", 3),
    ],
    columns=["sequence_id", "cell_id", "v_call", "j_call", "junction", "clone_id"],
).assign(junction=lambda rows: rows.junction.map(bases))
OF_FIRST, OF_PAIR = ["both", "with lambda", "alone"], ["both", "alone"]


def found(queries, rows=ROWS, **options):
    return clonelink.search(queries, rows, **options).sequence_id.tolist()


@pytest.mark.parametrize("heading", ["CDRH3", "HCDR3 (aa)", "CDR-H3 sequence", "junction_aa", "cdr3_aa", "Peptide"])
@pytest.mark.parametrize("spell", [str, bases, str.lower])
@pytest.mark.parametrize(
    ("before", "lacks", "after", "said"),
    [
        ("", 0, "", "IMGT's CDR3s"),
        ("C", 0, "W", "junctions"),
        ("C", 0, "", "CDR3s with the leading C"),
        ("", 0, "W", "IMGT's CDR3s with the trailing W or F"),
        ("YYC", 0, "WGQGTLVTVSS", "junctions"),
        ("C", 0, "WG", "junctions"),
        ("", 2, "", "Kabat's CDR3s"),
        ("", 2, "WGQG", "Kabat's CDR3s with the trailing W or F"),
    ],
)
def test_a_cdr3_by_any_convention(caplog, heading, spell, before, lacks, after, said):
    caplog.set_level("INFO", "clonelink")
    queries = pd.DataFrame({heading: [spell(before + cdr3[lacks:] + after) for cdr3 in (FIRST, SECOND)]})
    hits = clonelink.search(queries, ROWS)
    assert hits.sequence_id.tolist() == [*OF_FIRST, "second"]
    assert hits.differences.tolist() == ["", "", "S110T,Y117H", ""]
    assert caplog.messages[0].endswith(f"reading {heading} as {said}")


@pytest.mark.parametrize("column", ["junction_aa", "cdr3_aa", "junction"])
@pytest.mark.parametrize("written", ["{}", "C{}W", "C{}"])
def test_a_repertoire_by_any_convention(column, written):
    loops = [written.format(cdr3) for cdr3 in (FIRST, SECOND, "ARGGDY")]
    rows = pd.DataFrame(
        {"sequence_id": list("abc"), column: list(map(bases, loops)) if column == "junction" else loops}
    )
    assert found(pd.DataFrame({"CDRH3": [SECOND]}), rows) == ["b"]
    assert found(rows, rows) == list("abc")


def test_a_cdr3_that_ends_in_f_keeps_it_where_no_value_has_the_w():
    rows = pd.DataFrame({"sequence_id": list("abc"), "junction_aa": [f"C{FIRST}W", f"C{SECOND}W", "CARGGSYFDFW"]})
    assert found(pd.DataFrame({"CDRH3": rows.junction_aa.str[:-1]}), rows) == list("abc")


def test_a_gene_is_not_judged_by_the_names_of_another_species():
    mouse = next(gene for gene in load_germlines().genes if gene.set == MOUSE and gene.name.startswith("IGHV"))
    chain = mouse.bases[mouse.anchor % 3 : mouse.anchor + 3] + bases(FIRST + "WGQGTTLTVSS")
    assert clonelink.search(pd.DataFrame({"VH": [chain]}), ROWS).same_v_gene.isna().tolist() == [True] * 3


def test_the_repertoire_settles_what_one_value_cannot():
    query = pd.DataFrame({"CDRH3": ["CTGDYYSNWFDP"]})
    rows = pd.DataFrame({"sequence_id": ["x", "y"], "junction_aa": ["CCTGDYYSNWFDPW", "CTGDYYSNWFDPW"]})
    assert (found(query, rows[:1]), found(query, rows[1:])) == (["x"], ["y"])


def test_a_convention_that_stays_open_stops_the_run_and_each_advice_works():
    query = pd.DataFrame({"CDRH3": ["GRYSSGWYFDL"]})
    rows = pd.DataFrame({"sequence_id": ["x", "y"], "junction_aa": ["CGRYSSGWYFDLW", "CARGRYSSGWYFDLW"]})
    with pytest.raises(OptionError, match=r"could hold .* imgt_cdr3=CDRH3 or --query-column kabat_cdr3=CDRH3"):
        found(query, rows)
    assert found(query, rows, query_columns={"imgt_cdr3": "CDRH3"}) == ["x"]
    assert found(query, rows, query_columns={"kabat_cdr3": "CDRH3"}) == ["y"]
    assert found(query.set_axis(["CDRH3 (Kabat)"], axis=1), rows) == ["y"]


def other_strand(sequence):
    return sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"VH": VH}, OF_FIRST),
        ({"cdr3_aa": VH}, OF_FIRST),
        ({"Heavy chain": "MGWSCIILFLVATATGVHS" + VH + "ASTKGPSVFPLAPSSKSTSGGTAALGCLVKDYFPEPVTVSWNSG"}, OF_FIRST),
        ({"VH nucleotide sequence": "GA" + dna(*HEAVY_PARTS)}, OF_FIRST),
        ({"sequence": other_strand(dna(*HEAVY_PARTS)).lower()}, OF_FIRST),
        ({"HeavySequence": VH, "LightSequence": VL, "HeavySequence(ifbispec)": "na"}, OF_PAIR),
        ({"HeavySequence": VH, "LightSequence": VL, "HeavySequence(ifbispec)": OTHER_VH}, [*OF_PAIR, "second"]),
        ({"scFv": VL + "GGGGS" * 3 + VH}, OF_PAIR),
        ({"VH": VH[:60], "CDRH3": FIRST}, OF_FIRST),
        ({"VL": VL}, ["its kappa"]),
        ({"Protein": "Spike", "Peptide": "SIINFEKL", "CDRH3": FIRST}, OF_FIRST),
        ({"Antibody sequence": VH}, OF_FIRST),
        ({"CDRH3": FIRST, "CDRL3": KAPPA}, OF_PAIR),
        ({"CDRH3": FIRST, "LCDR3": LAMBDA}, ["with lambda", "alone"]),
        ({"CDRH3": FIRST, "CDR3 (light)": f"C{LAMBDA}F"}, ["with lambda", "alone"]),
        ({"CDRH3": FIRST, "Light V Gene": "IGKV1D-39 (Human)"}, OF_PAIR),
        ({"CDRH3": FIRST, "VL": "Vκ1-39"}, OF_PAIR),
        ({"CDRH3": FIRST, "VL gene": "2-23"}, ["with lambda", "alone"]),
        ({"CDRH3": FIRST, "CDRL3": "ND", "VL": "ND"}, OF_FIRST),
        ({"CDRH3": FIRST, "VH": "IGHV3-30/33"}, ["with lambda"]),
        ({"CDRH3": FIRST, "VH": "3-33/3-30"}, ["with lambda"]),
        ({"CDRH3": FIRST, "VH": "IGHV3-7*01/VH3-30"}, ["with lambda"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
def test_whole_chains_light_chains_and_genes(query, expected):
    assert found(pd.DataFrame([query])) == expected


@pytest.mark.parametrize("names", [("ab_H", "ab_L"), ("ab heavy chain", "ab light chain"), ("VH|ab", "VL|ab")])
@pytest.mark.parametrize("chains", [(VH, VL), (dna(*HEAVY_PARTS), dna(*LIGHT_PARTS))], ids=["protein", "DNA"])
def test_a_fasta_file_with_both_chains(cli, tmp_path, names, chains):
    records = [f">{name}\n{chain[:60]}\n{chain[60:]}\n" for name, chain in zip(names, chains, strict=True)]
    (tmp_path / "q.fa").write_text("".join(reversed(records)))
    call = ("search", tmp_path / "q.fa", write_tsv(ROWS, tmp_path / "r.tsv"), "-o", tmp_path / "hits.tsv")
    said = cli(*call).err
    assert "1 queries, 1 with a light chain; reading sequence_id as names, sequence as whole chains" in said
    assert "another light chain: 1;" in said
    columns = ["sequence_id", "query_id", "identity_light", "same_v_gene", "clone_rows", "clone_hits"]
    assert read_tsv(tmp_path / "hits.tsv")[columns].to_numpy().tolist() == [
        ["both", "ab", "1", "T", "2", "2"],
        ["alone", "ab", "", "T", "2", "2"],
    ]
    cli(*call, "--heavy-only")
    assert read_tsv(tmp_path / "hits.tsv").same_v_gene.tolist() == ["T", "F", "T"]


def test_light_chains_that_stand_beside_their_row():
    rows = ROWS.iloc[[0, 2]].drop(columns="cell_id")
    for name in ("v_call", "j_call", "junction"):
        rows[f"{name}_light"] = ROWS[name][[1, 3]].tolist()
    assert found(pd.DataFrame({"CDRH3": [FIRST], "CDRL3": KAPPA}), rows) == ["both"]
    assert found(pd.DataFrame({"CDRL3": [f"C{LAMBDA}F"]}), rows) == ["with lambda"]


def test_differences_are_in_imgts_numbering():
    sought, row = "ARDLGAAAAAAYFDY", "AKDLGAAWXAAYFDV"
    assert _core.matching.differences(as_texts([sought, sought[2:]]), as_texts([row] * 2)).to_pylist() == [
        "R106K,A111.1W,A112.1X,Y117V",
        "A111.1W,A112.1X,Y117V",
    ]


@pytest.mark.parametrize("title", ["Table S1", "Heavy isotype", "CDRH3 length", "VH identity (%)", "KD", "CDRH2", "n"])
def test_other_headings_mean_nothing(title):
    assert read_headings([title], {}) == []


def test_domains_of_simulated_chains_have_their_true_cdr3():
    rows = clonelink.simulate(rows=1500, paired=True, seed=8)
    right = [[each.cdr3 for each in domains_in(row.sequence)] == [row.junction_aa[1:-1]] for row in rows.itertuples()]
    assert np.mean(right) > 0.98


def test_domains_of_real_chains(reference_data):
    rows = clonelink.read_repertoire(reference_data / "repertoires/formats/cellranger_airr_igh.tsv")
    rows = rows[rows.junction_aa != ""]
    right = [[each.cdr3 for each in domains_in(row.sequence)] == [row.junction_aa[1:-1]] for row in rows.itertuples()]
    assert np.mean(right) > 0.97


_HEADINGS = [
    "Name",
    "CDRH3",
    "CDRL3",
    "VH",
    "VL",
    "junction",
    "sequence",
    "JH",
    "cell_id",
    "V gene (light)",
    "vhhvhh" * 9,
]
_CELLS = st.sampled_from([FIRST, f"C{FIRST}W", KAPPA, VH, VL, VL + VH, "3-23", "C", "W", "*", "", "ACG" * 60, "C" * 99])


@given(st.lists(st.sampled_from(_HEADINGS) | st.text(max_size=6), min_size=1, max_size=5, unique=True), st.data())
def test_any_table_of_queries_is_read_or_refused(headings, data):
    cells = st.lists(_CELLS | st.text(max_size=5), min_size=len(headings), max_size=len(headings))
    queries = pd.DataFrame(data.draw(st.lists(cells, max_size=3)), columns=headings)
    try:
        hits = clonelink.search(queries, ROWS)
    except ClonelinkError as error:
        assert str(error).startswith("the data frame")
    else:
        assert (hits.identity >= 0.8).all()
        assert hits.mismatches.tolist() == [len(text.split(",")) if text else 0 for text in hits.differences]
