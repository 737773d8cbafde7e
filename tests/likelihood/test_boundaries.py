"""Clones across V calls, J calls and junction lengths; unknown bases; and inputs of every shape."""

import random

import pandas as pd
import pytest

import clonelink
from tables import mutated, partition, read_tsv, repertoire

LONG = "TGTGCGAAACGTTCCGGGACTAACCTCATACGGCTATCTGACGTCTGG"
OTHER = "TGTGCCCGGTTAGGAGCATTTCGCAAGTGGCCTGAAGGTATTCCCTGG"
FLAWS = {"junction_indels": 0.002, "v_indels": 0.002, "miscalls": 0.02, "own_alleles": 0.2, "unknown_bases": 0.001}


def clones(frame, **options):
    return partition(clonelink.assign_clones(frame, **options).clone_id)


def random_bases(choose, count):
    return "".join(choose.choices("ACGT", k=count))


@pytest.mark.parametrize(
    ("change", "link"),
    [
        ({"j_call": "IGHJ5*02"}, "j_call"),
        ({"v_call": "IGHV1-3*01"}, "v_call"),
        ({"junction": LONG[:21] + LONG[24:]}, "junction_gap"),
        ({"junction": LONG[:20] + "GGCATTACA" + LONG[20:]}, "junction_gap"),
        ({"junction": LONG[:20] + LONG[21:]}, "junction_gap"),
        ({"junction": LONG[:4] + "C" + LONG[4:]}, "junction_gap"),  # no codon stays in frame
    ],
)
def test_a_relative_across_a_wall_joins_and_says_how(change, link):
    frame = repertoire([LONG, mutated(LONG, 10), mutated(LONG, 30), OTHER])
    frame.loc[2, list(change)] = list(change.values())
    found = clonelink.assign_clones(frame)
    assert (partition(found.clone_id), found.clone_link.tolist()) == ([1, 1, 1, 2], ["", "", link, ""])
    assert found.attrs["clonelink"]["evidence"]["across_classes"] == {link: 1}
    assert clones(frame, cross_classes=False) == clones(frame, threshold=0.1) == [1, 1, 2, 3]


def test_two_walls_at_once_take_a_longer_junction():
    for junction, link in ((LONG, ""), (LONG[:-3] + OTHER[3:], "j_call,junction_gap")):
        frame = repertoire(
            [junction, mutated(junction, 10), junction[:21] + junction[24:]], j_call=["IGHJ4", "IGHJ4", "IGHJ6"]
        )
        assert clonelink.assign_clones(frame).clone_link.tolist() == ["", "", link]


@pytest.mark.parametrize("change", [{"v_call": "IGHV3-23*01"}, {"subject_id": "b"}, {"tissue": "gut"}])
def test_what_stays_a_wall(change):
    frame = repertoire([LONG] * 2, subject_id="a", tissue="blood")
    frame.loc[1, list(change)] = list(change.values())
    assert clones(frame, group_by="tissue") == [1, 2]


def test_a_chain_of_ambiguous_calls_is_not_one_class():
    junction = "TGTGCGAGAGACTACTGG"  # so short that two V genes have it by chance
    calls = ["IGHV1-2", "IGHV1-2,IGHV1-3", "IGHV1-3"]
    frame = repertoire([junction, "TGTCATCCTTTGGCATGG", junction], v_call=calls)
    assert clones(frame, threshold=0.1) == [1, 2, 1]
    assert clones(frame) == [1, 2, 3]
    assert clones(repertoire([junction] * 2, v_call=calls[:2])) == [1, 1]


def test_unknown_bases_cost_nothing_and_never_bridge():
    first = "TGTGCGAGAGATCTGGACTACTGG"
    second, between = mutated(first, *range(9, 14)), first[:9] + "NNNNN" + first[14:]
    assert clones(repertoire([first, second])) == [1, 2]
    found = clones(repertoire([first, second, between, between[:20] + "A" + between[21:]]))
    assert found[:2] == [1, 2] and set(found[2:]) <= {1, 2}
    assert clones(repertoire([first, second, between]), threshold=0.1, max_ambiguous=5) == [1, 1, 1]
    assert clones(repertoire([between, between, mutated(between, 4), "N" * 6 + first[6:]])) == [1, 1, 1, 0]


@pytest.mark.parametrize("second_gene", ["IGHV3-23", "IGHV3-7"])
def test_a_chimeric_read_does_not_fuse_its_two_clones(second_gene):
    def clone_of(gene, seed):
        design = {"j_gene": "IGHJ4", "junction_length": 45, "naive_share": 0, "clone_exponent": 0, "divergence": 0.3}
        rows = clonelink.simulate(200, seed=seed, v_gene=gene, max_clone_size=20, mutation_load=0.06, **design)
        return rows[rows.true_clone == rows.true_clone.mode()[0]].drop(columns=["sequence", "sequence_id"])

    def with_junction(row, junction):
        return row | {
            "junction": junction,
            "sequence_alignment": row["sequence_alignment"].replace(row["junction"], junction),
        }

    first, second = (clone_of(*each).to_dict("records") for each in (("IGHV3-23", 1), (second_gene, 2)))
    near = mutated(first[0]["junction"], *range(10, 34, 2))  # close enough to be weighed, as some strangers are
    second = [with_junction(row, near) for row in second]
    chimera = with_junction(first[0], near)
    background = clonelink.simulate(3000, seed=3).drop(columns=["sequence", "sequence_id"])
    found = clones(pd.concat([pd.DataFrame([*first, *second, chimera]), background], ignore_index=True))
    assert found[: len(first) + len(second)] == [1] * len(first) + [2] * len(second)
    assert found[len(first) + len(second)] in (1, 2)


def cells(heavy_junctions, light_junctions, light_j):
    heavy = repertoire(heavy_junctions, cell_id=[f"cell{at}" for at in range(len(heavy_junctions))], locus="IGH")
    count = len(light_junctions)
    light = repertoire(light_junctions, cell_id=heavy.cell_id[:count], locus="IGL", v_call="IGLV2-14", j_call=light_j)
    return pd.concat([heavy, light.assign(sequence_id=light.sequence_id + "L")], ignore_index=True)


def test_a_light_j_call_alone_splits_only_under_the_papers_method():
    light = "TGCAGCTCATATACAAGCAGCAGCACTGTGGTATTC"
    frame = cells([LONG, mutated(LONG, 9)], [light, mutated(light, 32)], ["IGLJ2", "IGLJ3"])
    assert (clones(frame), clones(frame, threshold=0.1)) == ([1, 1, 1, 1], [1, 2, 1, 2])
    assert clones(cells([LONG] * 2, [light, mutated(light, *range(20, 33))], ["IGLJ2", "IGLJ7"])) == [1, 2, 1, 2]


def test_a_cell_of_another_length_without_a_light_chain_follows_the_commonest():
    lights = ["TGCAGCTCATATACAAGCAGCAGCACTGTGGTATTC"] * 2 + ["TGCCAGTCCTATGACGGGCCTTTC"]
    assert clones(cells([LONG] * 3 + [LONG[:21] + LONG[24:]], lights, "IGLJ2"))[:4] == [1, 1, 2, 1]


@pytest.mark.parametrize("narrow", [False, True])
def test_a_repertoire_with_every_flaw(narrow):
    frame = clonelink.simulate(8000, seed=11, clone_exponent=2.3, narrow=narrow, **FLAWS)
    found = clonelink.assign_clones(frame)
    within_classes = clonelink.assign_clones(frame, cross_classes=False)
    scores, walled = (clonelink.evaluate(result, same_length=True) for result in (found, within_classes))
    assert scores.unassigned == 0 and scores.ppv > 0.99 and scores.sensitivity > 0.97 > walled.sensitivity + 0.03
    shuffled = clonelink.assign_clones(frame.sample(frac=1, random_state=0), threads=1).sort_index()
    assert partition(shuffled.clone_id) == partition(found.clone_id)
    assert shuffled.clone_link.equals(found.clone_link)


def test_lookalikes_are_learnt_and_kept_apart():
    choose = random.Random(0)
    roots = clonelink.simulate(40, seed=1, naive_share=1, junction_length=51)
    rows = []
    for root in roots.to_dict("records"):
        for _ in range(5):
            junction = (
                root["junction"][:12]
                + random_bases(choose, 3)
                + root["junction"][15:30]
                + random_bases(choose, 4)
                + root["junction"][34:]
            )
            rows.append(
                root
                | {
                    "junction": junction,
                    "sequence_alignment": root["sequence_alignment"].replace(root["junction"], junction),
                }
            )
    found = clonelink.assign_clones(pd.DataFrame(rows).drop(columns=["sequence", "sequence_id"]))
    assert found.clone_id.nunique() > 180
    assert "nearly the same junction" in found.attrs["clonelink"]["evidence"]["remarks"][-1]


def test_a_few_rows_use_priors_and_say_so():
    assert "priors" in clonelink.assign_clones(repertoire([LONG, OTHER])).attrs["clonelink"]["evidence"]["remarks"][0]
    assert clonelink.assign_clones(clonelink.simulate(5000)).attrs["clonelink"]["evidence"]["remarks"] == []


def test_amino_acids_only():
    frame = clonelink.simulate(10_000, seed=12, narrow=True).drop(columns="junction")
    ours, paper = (
        clonelink.evaluate(clonelink.assign_clones(frame, sequence_column="junction_aa", method=method))
        for method in ("likelihood", "hierarchical")
    )
    assert ours.sequence_f1 > max(paper.sequence_f1, 0.985)


@pytest.mark.parametrize("design", [{"naive_share": 1}, {"subjects": 2000}])
def test_naive_samples_and_many_subjects(design):
    scores = clonelink.evaluate(clonelink.assign_clones(clonelink.simulate(20_000, seed=13, narrow=True, **design)))
    assert scores.sequence_f1 > 0.995


def test_a_display_library_is_not_chained():
    choose = random.Random(1)
    junctions = [f"TGTGCGAGA{random_bases(choose, 30)}TTTGACTACTGG" for _ in range(10_000)]
    found = clones(repertoire(junctions + [mutated(junction, 20) for junction in junctions[:300]]))
    assert found[-300:] == found[:300]
    assert max(found) > 9950


def test_other_species():
    frame = clonelink.simulate(4000, seed=14, narrow=True)
    renamed = frame.assign(
        v_call=frame.v_call.str.replace("IGHV", "shark V"), j_call=frame.j_call.str.replace("IGHJ", "J")
    )
    assert clonelink.evaluate(clonelink.assign_clones(renamed)).sequence_f1 > 0.995


@pytest.mark.parametrize("narrow", [False, True])
def test_t_cells_share_a_clone_only_with_one_junction(narrow):
    frame = clonelink.simulate(4000, seed=14, narrow=narrow, miscalls=0.03, junction_indels=0.003)
    t_cells = frame.assign(
        v_call=frame.v_call.str.replace("IGH", "TRB"), j_call=frame.j_call.str.replace("IGH", "TRB"), locus="TRB"
    )
    expected = clones(t_cells, locus="TRB", method="identical")
    found = clonelink.assign_clones(t_cells, locus="TRB")
    assert partition(found.clone_id) == expected != clones(frame)
    assert "only identical junctions" in found.attrs["clonelink"]["evidence"]["remarks"][0]
    beside_b_cells = clones(pd.concat([t_cells, frame], ignore_index=True), locus=["IGH", "TRB"])
    assert beside_b_cells[:4000] == expected
    assert len(set(beside_b_cells[4000:])) < max(expected)


def test_light_chains_alone_are_not_passed_off_as_clones(caplog):
    frame = clonelink.simulate(300, seed=8, paired=True)
    clonelink.assign_clones(frame)
    assert "Light chains alone" not in caplog.text
    clonelink.assign_clones(frame, locus="IGK")
    assert "Light chains alone" in caplog.text


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "likelihood"),
        ({"seed": 3, "light_split": False, "max_ambiguous": 1}, "likelihood"),
        ({"threshold": 0.1}, "hierarchical"),
        ({"threshold": "auto"}, "hierarchical"),
        ({"linkage": "single"}, "hierarchical"),
        ({"distance": "aa"}, "hierarchical"),
        ({"method": "likelihood", "linkage": "single"}, "likelihood"),
    ],
)
def test_any_option_of_the_papers_method_selects_it(options, method):
    assert clonelink.assign_clones(repertoire([LONG]), **options).attrs["clonelink"]["options"]["method"] == method


def test_partis_simulation(reference_data):
    frame = read_tsv(reference_data / "lineages/partis_paired_igh.tsv.gz")
    assert (
        clonelink.evaluate(clonelink.assign_clones(frame)).f1
        >= clonelink.evaluate(frame, clone_column="partis_clone").f1
    )


def test_known_hiv_lineages_are_whole_and_apart(reference_data):
    found = clonelink.assign_clones(read_tsv(reference_data / "lineages/catnap_heavy.tsv.gz")).dropna(subset="clone_id")
    for name in ("VRC26", "VRC-CH3", "DH511", "DH270", "CH235", "PCT64", "PGT12[1-4]", "CH10[3-6]"):
        named = found.antibody.str.match(name)
        assert named.equals(found.clone_id.eq(found.clone_id[named].iloc[0]).astype(bool)), name
