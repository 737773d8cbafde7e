import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import DataError, OptionError, _core
from tables import read_tsv, write_tsv

CDR3 = "ARDLGPYGMDV"
JUNCTION = "TGTGCGAGAGATCTGGGCCCCTACGGTATGGACGTCTGG"  # C + CDR3 + W


def equal_residues(a, b):
    return sum(x == y != "X" for x, y in zip(a, b, strict=True))


def is_close(a, b, percent):
    """In whole numbers, so that nothing is rounded."""
    return len(a) == len(b) > 0 and 100 * equal_residues(a, b) >= percent * len(a)


def genes_of(call):
    return {gene.partition("*")[0].replace("1-69D", "1-69").replace("3-23D", "3-23") for gene in call.split(",")}


def repertoire(**columns):
    return pd.DataFrame({"v_call": "IGHV3-53*01", "j_call": "IGHJ6*02", "junction": [JUNCTION], **columns})


_TEXTS = st.lists(st.tuples(st.text("ACX", max_size=9), st.integers(0, 1)), min_size=1, max_size=40)


@given(_TEXTS, _TEXTS, st.sampled_from([1, 30, 50, 60, 75, 80, 100]))
def test_the_kernel_finds_the_pairs_that_comparing_all_finds(queries, targets, percent):
    (sought, query_groups), (searched, target_groups) = (zip(*side, strict=True) for side in (queries, targets))
    found = _core.matching.close_pairs(
        pa.array(sought),
        pa.array(searched),
        identity=percent / 100,
        most_pairs=40 * 40,
        threads=2,
        query_groups=query_groups,
        target_groups=target_groups,
    )
    assert list(zip(*found, strict=True)) == [
        (q, t, equal_residues(a, b))
        for t, (b, target_group) in sorted(enumerate(targets), key=lambda target: target[1][1])
        for q, (a, query_group) in enumerate(queries)
        if query_group == target_group and is_close(a, b, percent)
    ]


@given(st.lists(st.lists(st.none() | st.text(max_size=3)), min_size=1), st.data())
def test_texts_are_gathered_from_any_chunks(chunks, data):
    texts = [text or "" for chunk in chunks for text in chunk]
    places = data.draw(st.lists(st.integers(-1, len(texts) - 1)))
    column = pa.chunked_array(chunks, pa.string())
    assert _core.rows.texts_at(column, places).to_pylist() == [[*texts, ""][place] for place in places]
    with pytest.raises(ValueError, match="out of range"):
        _core.rows.texts_at(column, [len(texts)])


@pytest.fixture(scope="module")
def study():
    frame = clonelink.assign_clones(clonelink.simulate(rows=9000, narrow=True, seed=5), method="identical")
    queries = frame.sample(90, random_state=1)[["sequence_id", "v_call", "j_call", "junction_aa"]].astype(str)
    queries.iloc[:30, 1] = queries.iloc[15:45, 2] = ""
    queries.iloc[45:55, 1] = "IGHV3-23*01,IGHV1-69*02"
    return frame, queries.assign(sequence_id=[f"ab{number}" for number in range(len(queries))])


@pytest.mark.parametrize("percent", [50, 80, 100])
def test_search_equals_a_brute_force_twin(cli, tmp_path, study, percent):
    frame, queries = study
    rows = frame[["sequence_id", "v_call", "j_call", "junction_aa", "clone_id"]].astype(str).to_numpy().tolist()
    sought = queries.to_numpy().tolist()
    expected = [
        (name, clone, query, equal_residues(junction[1:-1], other[1:-1]) / (len(other) - 2))
        for name, v, j, junction, clone in rows
        for query, query_v, query_j, other in sought
        if len(junction) == len(other)
        and is_close(junction[1:-1], other[1:-1], percent)
        and all(not wanted or genes_of(wanted) & genes_of(call) for wanted, call in ((query_v, v), (query_j, j)))
    ]
    files = write_tsv(queries, tmp_path / "q.tsv"), write_tsv(frame.drop(columns="junction_aa"), tmp_path / "r.tsv")
    cli("search", *files, "-o", tmp_path / "hits.tsv", "--identity", percent / 100, "--threads", 2)
    assert len(expected) > 80
    for hits in (read_tsv(tmp_path / "hits.tsv"), clonelink.search(queries, frame, identity=percent / 100, threads=1)):
        columns = hits[["sequence_id", "clone_id", "query_id", "identity"]].astype({"clone_id": str, "identity": float})
        assert list(columns.itertuples(index=False, name=None)) == expected


@pytest.mark.parametrize(
    "query",
    [
        {"sequence_id": "ab", "junction": JUNCTION.lower()},
        {"sequence_id": "ab", "junction": f"C{CDR3}W"},
        {"sequence_id": "ab", "junction_aa": f"A{CDR3}F"},
        {"sequence_id": "ab", "junction_aa": "", "cdr3_aa": CDR3},
        {"sequence_id": "ab", "cdr3_aa": f"C{CDR3}W"},
        {"Name": "ab", "Heavy V Gene": "IGHV3-53 (Human)", "Heavy J Gene": "ND", "CDRH3": CDR3, "CDRL3": "QQYGS"},
        {"mAb": "ab", "VH": "3-53*02", "JH": "6", "HCDR3": " c ardl gpygmdv w"},
        {"Antibody name": "ab", "VH gene": "VH3-66, VH3-53", "JH gene": "JH6", "CDR-H3": JUNCTION[3:-3]},
        {"id": "ab", "IGHV": "IGHV3", "VH": "EVQLVESGGG" * 9, "Heavy CDR3 (aa)": CDR3},
        {"id": "ab", "V gene": "IGHV3\u201353", "J gene": "n.d.", "CDR3": CDR3},
        {"id": "ab", "VH": "EVQLVESGGG" * 9, "CDR3": CDR3},
    ],
)
def test_queries_as_people_publish_them(query):
    hits = clonelink.search(pd.DataFrame([query]), repertoire(), identity=1)
    assert hits[["query_id", "identity", "mismatches"]].to_numpy().tolist() == [["ab", 1, 0]]


def test_a_true_cdr3_may_look_like_a_junction():
    frame = pd.DataFrame({"junction_aa": ["CCRDYFW"]})
    assert list(clonelink.search(pd.DataFrame({"cdr3_aa": [CDR3, "CRDYF", CDR3]}), frame)["query_id"]) == ["row 2"]


def test_a_workbook_with_a_title_and_other_names(cli, tmp_path):
    table = pd.DataFrame({"Label": ["@ab", "none"], "Loop": [CDR3, "ND"], "v_call": ["IGHV3-53", "IGHV9-9"]})
    with pd.ExcelWriter(tmp_path / "q.xlsx") as book:
        table.to_excel(book, startrow=2, index=False)
        book.sheets["Sheet1"]["A1"] = "Table S1"
    files = [write_tsv(repertoire(), tmp_path / f"{name}.tsv") for name in ("a", "b")]
    call = ("search", tmp_path / "q.xlsx", *files, "-o", tmp_path / "hits.tsv")
    assert "--query-column" in cli(*call, status=1).err
    for _ in range(2):  # an earlier result is replaced
        said = cli(*call, "--query-column", "cdr3_aa=Loop", "--query-column", "sequence_id=Label").err
    assert "without a usable CDR3: 1, such as none" in said
    assert "no row has their v_call: 1, such as IGHV9-9" in said
    hits = read_tsv(tmp_path / "hits.tsv")
    assert hits[["sample_id", "query_id"]].to_numpy().tolist() == [["a", "'@ab"], ["b", "'@ab"]]


def test_what_is_no_hit():
    junctions = [JUNCTION[:-1], JUNCTION[:12] + "NNN" * 3 + JUNCTION[21:], JUNCTION + "TGG", "", JUNCTION, JUNCTION]
    frame = repertoire(junction=junctions, v_call=["IGHV3-53"] * 4 + ["IGHV3-53-1", ""])
    assert len(clonelink.search(pd.DataFrame({"cdr3_aa": [CDR3], "v_call": "IGHV3-53"}), frame)) == 0


def test_no_hit_gives_a_header(cli, tmp_path):
    files = (
        write_tsv(pd.DataFrame({"cdr3_aa": ["AR"]}), tmp_path / "q.tsv"),
        write_tsv(repertoire(), tmp_path / "r.tsv"),
    )
    assert "0 hits" in cli("search", *files, "-o", tmp_path / "hits.tsv").err
    assert list(read_tsv(tmp_path / "hits.tsv").columns[-6:]) == [
        *("query_id", "identity", "mismatches", "query_cdr3_aa", "differences", "same_v_gene")
    ]


def test_wrong_calls():
    queries = pd.DataFrame({"cdr3_aa": [CDR3]})
    for identity in (0, 80):
        with pytest.raises(OptionError, match="identity"):
            clonelink.search(queries, repertoire(), identity=identity)
    with pytest.raises(DataError, match="no query has a CDR3"):
        clonelink.search(queries.assign(cdr3_aa="ND"), repertoire())
    with pytest.raises(DataError, match="no row has a CDR3"):
        clonelink.search(queries, repertoire(junction=["TGTA"]))
    with pytest.raises(DataError, match="junction"):
        clonelink.search(queries, repertoire().drop(columns="junction"))
    with pytest.raises(ValueError, match="wrong size"):
        texts = pa.array(["A"])
        _core.matching.close_pairs(
            texts, texts, identity=1, most_pairs=1, threads=1, query_groups=np.zeros(2, np.int32)
        )
