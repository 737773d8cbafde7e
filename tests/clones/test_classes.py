"""Gene calls, classes, subjects, and the reasons for rows without a clone."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import clonelink
from clonelink.germline.calls import parse_call
from clonelink.repertoire.options import ClassOptions
from tables import JUNCTION, mutated, partition, repertoire


@pytest.mark.parametrize(
    ("call", "genes"),
    [
        ("Homsap IGHV4-39*01 F, or Homsap IGHV4-39*05 F or Homsap IGHV4-59*05 F (see comment)", "IGHV4-39 IGHV4-59"),
        ("Homsap IGHV3-49*03 F,Homsap IGHV3-49*04 F", "IGHV3-49"),
        ("IGHV3-23*01,IGHV3-23*04,IGHV3-23D*01", "IGHV3-23"),
        ("IGHV1-62-2*01,IGHV1-71*01", "IGHV1-62-2 IGHV1-71"),
        ("IGHV3-30*18;IGHV3-30-5*01", "IGHV3-30 IGHV3-30-5"),
        ("IGHV4-38-2*02_A70G", "IGHV4-38-2"),
        ("IGHV0-24BS*00", "IGHV0-24BS"),
        ("IGHV-IQE5", "IGHV-IQE5"),
        ("IGHV0-4G7D*00", "IGHV0-4G7D"),
        ("IGHV1-GNLD*01", "IGHV1-GNLD"),
        ("IGKV3D-15*01", "IGKV3-15"),
        ("IGHV3-NL1*01", "IGHV3-NL1"),
        ("IGHV3/OR16-12", "IGHV3/OR16-12"),
        ("IGHV1-2*02/IGHV1-3*01", "IGHV1-2 IGHV1-3"),
        ("ORF_IGHV3-AHH-X*01", "IGHV3-AHH-X"),
        ("IGHV(II)-1-1*01", "IGHV(II)-1-1"),
        ("IGHV4-59*00(476.6)", "IGHV4-59"),
        ("['IGHV1-2*02', 'IGHV1-3*01']", "IGHV1-2 IGHV1-3"),
        ("ighv1-69d*01", "IGHV1-69"),
        ("VH9, J558.26.116", "VH9 J558.26.116"),
        *[(none, "") for none in ("", "NA", "None", "unresolved", ".", "No results", "*01", "NA*00")],
    ],
)
def test_gene_names(call, genes):
    assert parse_call(call, ClassOptions()) == tuple(genes.split())


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(["IGH", "V", "D", "1-69", "*", "01", ",", " or ", "(", ")", "/", "é", "\0", " "])))
def test_any_call_parses_to_distinct_names(pieces):
    call = "".join(pieces)
    names = parse_call(call, ClassOptions())
    assert len(set(names)) == len(names)
    assert all(name and "," not in name and "*" not in name for name in names)
    assert set(parse_call(call, ClassOptions(gene_calls="first"))) <= set(names)


@given(
    st.lists(
        st.tuples(
            st.sets(st.integers(1, 5), min_size=1, max_size=2),
            st.sets(st.integers(1, 3), min_size=1, max_size=2),
            st.booleans(),
            st.booleans(),
        ),
        min_size=1,
        max_size=14,
    )
)
def test_classes_are_components_of_shared_pairs(rows):
    frame = repertoire(
        [JUNCTION + "TGG" * longer for _, _, longer, _ in rows],
        v_call=[",".join(f"IGHV1-{gene}*01" for gene in v) for v, *_ in rows],
        j_call=[",".join(f"IGHJ{gene}*01" for gene in j) for _, j, *_ in rows],
        subject_id=[f"s{subject}" for *_, subject in rows],
    )
    linked = [bool(a[0] & b[0] and a[1] & b[1] and a[2:] == b[2:]) for a, b in itertools.product(rows, rows)]
    expected = connected_components(np.reshape(linked, (len(rows), -1)))[1]
    assert partition(clonelink.assign_clones(frame, threshold=0).clone_id) == partition(expected)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"v_call": ""}, "no_v_call"),
        ({"j_call": None}, "no_j_call"),
        ({"junction": "NA"}, "no_junction"),
        ({"junction": np.nan}, "no_junction"),
        ({"junction": "CARDLGYFDW"}, "invalid_junction"),
        ({"junction": JUNCTION.replace("C", "N", 1)}, "ambiguous_bases"),
        ({"junction": "A" * 2001}, "junction_too_long"),
        ({"v_call": "IGKV1-5", "j_call": "IGKJ1"}, "other_locus"),
        ({"v_call": "odd", "j_call": "names", "locus": "K"}, "other_locus"),
        ({"v_call": "IGKV1-5"}, "mixed_loci"),
        ({"v_call": ",".join(f"IGHV1-{gene}" for gene in range(101))}, "too_many_calls"),
        ({"subject_id": " "}, "no_subject"),
        ({"c_call": ""}, "no_group_value"),
        ({"productive": "FALSE"}, "nonproductive"),
    ],
)
def test_a_bad_row_costs_only_itself(change, note):
    frame = repertoire([JUNCTION, JUNCTION, JUNCTION.lower()], subject_id="a", c_call="IGHM", locus="", productive="T")
    frame.loc[1, list(change)] = list(change.values())
    found = clonelink.assign_clones(frame, group_by="c_call", productive_only=True, max_ambiguous=0)
    assert partition(found.clone_id) == [1, 0, 1]
    assert found.clone_note.tolist() == ["", note, ""]
    assert found.attrs["clonelink"]["unassigned"] == {note: 1}


@pytest.mark.parametrize(
    ("columns", "options", "together"),
    [
        ({"subject_id": ["a", "b"]}, {}, False),
        ({"Subject": [1, 2]}, {}, False),
        ({"subject_id": ["a", "b"]}, {"pool_subjects": True}, True),
        ({"donor": ["a", "b"]}, {"columns": {"subject_id": "donor"}}, False),
        ({"subject_id": ["", ""], "sample_id": ["a", "b"], "productive": [True, False]}, {}, True),
        ({"v_call": ["IGHV1-2*01", "IGHV1-2*02"]}, {"gene_level": "allele"}, False),
        ({"v_call": ["IGHV1-3,IGHV1-2", "IGHV1-2"]}, {"gene_calls": "first"}, False),
        ({"v_call": ["IGHV1-69D", "IGHV1-69"]}, {"fold_duplicates": False}, False),
        ({"v_call": "TRAV1", "j_call": "TRAJ2"}, {"locus": "tra"}, True),
        ({"junction": [JUNCTION, mutated(JUNCTION, 0, 1, 2, 28, 29)]}, {}, False),
        ({"junction": [JUNCTION, mutated(JUNCTION, 0, 1, 2, 28, 29)]}, {"cdr3": True}, True),
        ({"junction_aa": ["CARDLGYFDW", "CARELGYFDW"]}, {"sequence_column": "junction_aa"}, True),
        ({"junction_aa": ["CARDLGYFDW", "CAKELGYFDW"]}, {"sequence_column": "junction_aa"}, False),
    ],
)
def test_what_separates_two_rows(columns, options, together):
    found = clonelink.assign_clones(repertoire([JUNCTION] * 2, **columns), threshold=0.1, **options)
    assert found.clone_id.tolist() == ([1, 1] if together else [1, 2])


def test_nearest_stays_within_subjects_and_cross_leaves_them():
    frame = repertoire([JUNCTION, mutated(JUNCTION, 1, 2, 3), mutated(JUNCTION, 9)], subject_id=["a", "a", "b"])
    found = clonelink.nearest_distances(frame, cross="subject_id", normalize="none")
    np.testing.assert_array_equal(found.dist_nearest, [3, 3, np.nan])
    np.testing.assert_array_equal(found.cross_dist_nearest, [1, 4, 1])


def test_several_repertoires_without_subjects_are_ambiguous():
    frame = repertoire([JUNCTION] * 2, repertoire_id=["r1", "r2"])
    with pytest.raises(clonelink.OptionError, match="2 values of repertoire_id"):
        clonelink.assign_clones(frame)


def test_the_callers_frame_is_kept():
    frame = repertoire([JUNCTION] * 2, clone_id=["x", "y"], previous_clone_id=[7, 8], count=[1.5, 2.5])
    frame = frame.astype({"v_call": "category", "junction": "string[pyarrow]"}).set_axis([5, 5])
    before = frame.copy()
    found = clonelink.assign_clones(frame)
    pd.testing.assert_frame_equal(frame, before)
    renamed = before.rename(
        columns={"clone_id": "previous_clone_id", "previous_clone_id": "previous_previous_clone_id"}
    )
    pd.testing.assert_frame_equal(found.iloc[:, :-3], renamed)
    assert found.clone_id.tolist() == [1, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": -1},
        {"threshold": float("nan")},
        {"threshold": 3},
        {"linkage": "ward"},
        {"distance": "levenshtein"},
        {"max_ambiguous": 1.5},
        {"threads": 0},
        {"method": "identical", "threshold": 0.1},
        {"sensitivity": 0.9},
        {"pool_subjects": True, "subject_per_file": True},
    ],
)
def test_wrong_options(options):
    with pytest.raises(clonelink.OptionError):
        clonelink.assign_clones(repertoire([JUNCTION]), **options)
