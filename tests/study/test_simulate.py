import gzip
import hashlib
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink import DataError, OptionError
from clonelink.germline.reference import human_genes
from clonelink.germline.s5f import s5f_rates

AIRR_REQUIRED = {
    *("sequence_id", "sequence", "rev_comp", "productive", "v_call", "d_call", "j_call", "sequence_alignment"),
    *("germline_alignment", "junction", "junction_aa", "v_cigar", "d_cigar", "j_cigar"),
}
STOP = re.compile("(...)*?(TAA|TAG|TGA)")


@pytest.fixture(scope="module")
def frame():
    return clonelink.simulate(rows=6000, subjects=3, samples=2, seed=5)


def mutations(frame):
    pairs = zip(frame.sequence_alignment, frame.germline_alignment, strict=True)
    return pd.Series([sum(a != b != "N" for a, b in zip(*pair, strict=True)) for pair in pairs], frame.index)


def test_rows_are_consistent_airr(frame):
    assert set(frame) >= AIRR_REQUIRED
    assert frame.sequence_id.is_unique
    for row in frame.head(500).itertuples():
        assert row.sequence == row.sequence_alignment.replace(".", "")
        assert row.sequence_alignment[309 : 309 + row.junction_length] == row.junction
        assert row.germline_alignment[:309] == human_genes()[row.v_call].sequence[:309]
        assert re.fullmatch(f"[ACGT.]{{309}}N{{{row.junction_length}}}[ACGT]+", row.germline_alignment)
        assert re.fullmatch("C[^*X]*W", row.junction_aa)
        assert len(row.junction_aa) * 3 == row.junction_length
        assert not STOP.match(row.sequence)


def test_cigars_place_the_genes_in_an_unmutated_sequence():
    for row in clonelink.simulate(rows=200, naive_share=1).to_dict("records"):
        for kind in (kind for kind in "vdj" if row[f"{kind}_call"]):
            parts = re.fullmatch(r"(?:(\d+)S)?(?:(\d+)N)?(\d+)M(?:(\d+)S)?", row[f"{kind}_cigar"]).groups(0)
            start, trimmed, length, rest = map(int, parts)
            gene = human_genes()[row[f"{kind}_call"]].sequence.replace(".", "")
            assert row["sequence"][start : start + length] == gene[trimmed : trimmed + length]
            assert start + length + rest == len(row["sequence"])


def test_clones_keep_to_one_subject_and_class_and_are_not_sorted(frame):
    assert frame.subject_id.value_counts().to_dict() == {"S1": 2000, "S2": 2000, "S3": 2000}
    assert frame.sample_id.nunique() == 6
    assert (
        (frame.groupby("true_clone")[["subject_id", "v_call", "j_call", "junction_length"]].nunique() == 1).all().all()
    )
    one = frame[frame.subject_id == "S1"].true_clone
    assert abs(np.corrcoef(one, one.index)[0, 1]) < 0.1
    assert one.value_counts().max() >= 10


def test_output_is_the_same_for_any_threads_and_on_any_platform(cli, tmp_path):
    cli("simulate", "-o", tmp_path / "one.tsv", "--rows", 10_000, "--paired", "--seed", 3, "--threads", 1)
    cli("simulate", "-o", tmp_path / "three.tsv.gz", "--rows", 10_000, "--paired", "--seed", 3, "--threads", 3)
    written = (tmp_path / "one.tsv").read_bytes()
    assert written == gzip.decompress((tmp_path / "three.tsv.gz").read_bytes())
    assert written.decode() == clonelink.simulate(10_000, paired=True, seed=3).to_csv(sep="\t", index=False)
    # Changes only with the model; the figures in docs/ then need measuring again.
    assert hashlib.sha256(written).hexdigest()[:16] == "c23454bcd3cf9a6b"
    assert clonelink.simulate(50, seed=4).junction.ne(clonelink.simulate(50, seed=5).junction).all()


def test_narrow_rows_are_the_same_rows(frame):
    narrow = clonelink.simulate(rows=6000, subjects=3, samples=2, seed=5, narrow=True)
    assert "sequence_alignment" not in narrow
    pd.testing.assert_frame_equal(narrow, frame[narrow.columns])


def test_one_deep_class():
    deep = clonelink.simulate(rows=500, v_gene="ighv3-23", j_gene="IGHJ4*02", junction_length=24, naive_share=1)
    assert deep.groupby(["v_call", "j_call", "junction_length"]).size().to_dict() == {
        ("IGHV3-23*01", "IGHJ4*02", 24): 500
    }
    assert deep.junction.nunique() > 400


def test_paired_cells_share_their_clones_light_chain():
    cells = clonelink.simulate(rows=4000, paired=True, naive_share=0)
    heavy, light = cells[::2].reset_index(), cells[1::2].reset_index()
    assert set(heavy.locus) == {"IGH"}
    assert set(light.locus) == {"IGK", "IGL"}
    assert heavy.cell_id.is_unique
    assert heavy[["cell_id", "true_clone"]].equals(light[["cell_id", "true_clone"]])
    assert (light.groupby("true_clone")[["v_call", "j_call", "junction_length"]].nunique() == 1).all().all()
    assert light.junction_aa.str.fullmatch("C[^*]*F").all()
    assert 0.4 < mutations(light).mean() / mutations(heavy).mean() < 0.7


@pytest.mark.parametrize("sizes", [{"max_clone_size": 1}, {"max_clone_size": 8, "clone_exponent": 0}])
def test_mutation_load_holds_for_any_clone_size(sizes):
    rows = clonelink.simulate(rows=3000, naive_share=0, mutation_load=0.02, **sizes)
    assert rows.true_clone.value_counts().max() == sizes["max_clone_size"]
    assert (mutations(rows) / (rows.sequence.str.len() - rows.junction_length)).mean() == pytest.approx(0.02, rel=0.1)


def test_naive_share_and_divergence():
    rows = clonelink.simulate(rows=1000, naive_share=0.25, mutation_load=0.3, divergence=0)
    assert (mutations(rows) == 0).sum() == 250
    assert rows[mutations(rows) == 0].true_clone.is_unique
    assert rows.sequence.nunique() == rows.true_clone.nunique() < 900


def test_members_share_mutations_and_have_their_own():
    rows = clonelink.simulate(rows=1500, naive_share=0, clone_exponent=0, max_clone_size=2)
    pairs = rows.groupby("true_clone").sequence.agg(list)
    apart = [sum(a != b for a, b in zip(*pair, strict=True)) for pair in pairs if len(pair) == 2]
    assert 0.2 < np.mean(apart) / (2 * mutations(rows).mean()) < 0.6


def test_mutations_follow_the_model(tmp_path):
    """The second mutation on a line, against a direct sum of the rates over the sequence after the first."""
    (tmp_path / "trees.nwk").write_text("(b:1)a:1;")
    rates = s5f_rates()
    rows = clonelink.simulate(rows=30_000, trees=tmp_path / "trees.nwk")
    codes = str.maketrans("ACGTN", "\0\1\2\3\4")
    seen, expected = np.zeros(rates.shape), np.zeros(rates.shape)
    for pair in rows.groupby("true_clone")[["sequence", "germline_alignment"]].indices.values():
        germline, *members = (
            np.frombuffer(text.replace(".", "")[:270].translate(codes).encode(), "u1")
            for text in (rows.germline_alignment.iat[pair[0]], *(rows.sequence.iat[row] for row in pair))
        )
        first, second = sorted(members, key=lambda member: (member != germline).sum())
        changed = np.flatnonzero((first != second)[2:-2])
        if (first != germline).sum() != 1 or (second != germline).sum() != 2 or len(changed) != 1:
            continue
        contexts = np.lib.stride_tricks.sliding_window_view(first, 5) @ 5 ** np.arange(4, -1, -1)
        seen[contexts[changed[0]], second[changed[0] + 2]] += 1
        chances = rates[contexts] / rates[contexts].sum()
        np.add.at(expected, contexts, chances)
    assert seen.sum() > 7000
    assert np.corrcoef(seen.sum(axis=1), expected.sum(axis=1))[0, 1] > 0.95
    assert np.corrcoef(seen.ravel(), expected.ravel())[0, 1] > 0.9


def test_rates_have_the_known_hot_and_cold_spots():
    mutability = s5f_rates().sum(axis=1).reshape((5,) * 5)
    a, c, g, t = range(4)
    assert mutability[a, g, c, t, a] > 10 * mutability[g, c, c, c, c] > 0


def test_roots_come_from_the_pool_without_replacement(tmp_path):
    pool = clonelink.simulate(rows=60, naive_share=1, seed=9)
    messy = pd.concat([pool, pool.head(5), pool.head(3).assign(junction="TGTTGG"), pool.head(2).assign(productive="F")])
    messy = messy.assign(sequence_alignment=messy.sequence_alignment.str.lower(), v_call=messy.v_call + ',\t"X"')
    (tmp_path / "trees.nwk").write_text("(a:0,b:3);")
    rows = clonelink.simulate(rows=120, naive=messy, trees=tmp_path / "trees.nwk")
    unmutated = rows[rows.sequence.isin(pool.sequence)]
    assert sorted(unmutated.sequence_alignment) == sorted(pool.sequence_alignment)
    assert set(rows.germline_alignment) == set(pool.germline_alignment)
    assert set(rows.v_call) == set(pool.v_call + ", X")
    with pytest.raises(DataError, match="61 clones need a root each, but there are only 60"):
        clonelink.simulate(rows=121, naive=messy, trees=tmp_path / "trees.nwk")
    with pytest.raises(DataError, match="need a column sequence_alignment or sequence"):
        clonelink.simulate(naive=pool[["v_call", "j_call", "junction"]])
    with pytest.raises(DataError, match="sequence_too_short 60"):
        clonelink.simulate(naive=pool[["v_call", "j_call", "junction"]].assign(sequence=pool.junction))
    with pytest.raises(OptionError, match="--v-gene has no effect with --naive"):
        clonelink.simulate(rows=10, naive=pool, v_gene="IGHV3-23")


def test_real_pool_and_trees(reference_data):
    folder = reference_data / "repertoires/lineages"
    edges = pd.read_csv(folder / "laserson2014_tree_edges.tsv", sep="\t")
    rows = clonelink.simulate(naive=folder / "naive_igh.tsv.gz", trees=folder / "laserson2014_tree_edges.tsv")
    assert sorted(rows.true_clone.value_counts()) == sorted(edges.query("child_observed == 'T'").tree_id.value_counts())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 0}, "rows must be a whole number from 1 to"),
        ({"rows": 10.5}, "rows must be a whole number"),
        ({"rows": 10**10}, "to 2,000,000,000"),
        ({"mutation_load": 6}, "mutation_load must be a number from 0 to 0.3"),
        ({"naive_share": float("nan")}, "naive_share must be"),
        ({"rows": 3, "subjects": 4}, "4 subjects need more than 3 rows"),
        ({"rows": 3, "paired": True}, "rows must be even"),
        ({"junction_length": 50}, "multiple of 3"),
        ({"v_gene": "IGHV9"}, "not built in; choose from IGHV1-2"),
        ({"branch_unit": "site"}, "--branch-unit has no effect without --trees"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(OptionError, match=message):
        clonelink.simulate(**options)


def test_the_output_never_replaces_an_input(cli, tmp_path):
    (tmp_path / "trees").write_text("(a:1,b:1);")
    assert (
        "would replace an input"
        in cli("simulate", "-o", tmp_path / "trees", "--trees", tmp_path / "trees", status=2).err
    )


def test_the_commands_start_without_pandas(tmp_path):
    script = (
        "import sys; from clonelink.cli.main import main;"
        "assert main(['simulate', '-o', 'a.tsv', '--rows', '50']) == 0;"
        "assert main(['evaluate', 'a.tsv', '--clone-column', 'junction', '--by-length', 'b.tsv']) == 0;"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_ctrl_c_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "clonelink", "simulate", "-o", "a.tsv.gz", "--rows", "20000000", "--threads", "2"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background shell ignores it)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as run:
        while run.poll() is None and not any(path.stat().st_size for path in tmp_path.iterdir()):
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.communicate(timeout=60)[1].strip() == "Error: interrupted"
    assert run.returncode == 130
    assert not list(tmp_path.iterdir())
