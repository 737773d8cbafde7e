"""Each row's germline, its mutations and its ancestor, where the file or the reference is at fault."""

import random

import pandas as pd
import pytest
from Bio.Seq import translate

import clonelink
from chains import GENES, JUNCTION, J, V, changed, clone, flank
from clonelink.germline.genes import MACAQUE
from reads import genes_of, recombined, with_mutations
from tables import read_tsv, write_tsv

HIDDEN = "N" * len(JUNCTION)


def aligned(v_flanks, germline_v=V, **columns):
    rows = clone(v_flanks, **columns)
    return rows.assign(sequence_alignment=rows.sequence, germline_alignment=germline_v + HIDDEN + J)


def without(bases, start, count):
    return bases[:start] + bases[start + count :]


@pytest.fixture(params=[str.upper, str.lower])
def lineages(request):
    def call(rows, **options):
        texts = {name: rows[name].map(request.param) for name in rows if name.endswith(("sequence", "_alignment"))}
        return clonelink.lineages(rows.assign(**texts), min_size=1, **options)

    return call


def test_the_ancestor_is_a_whole_v_domain(lineages):
    ancestor = lineages(clone([changed(V, 5), changed(V, 9)])).lineages.iloc[0]
    assert ancestor.naive_sequence == (V + JUNCTION + J)[:-1]
    assert ancestor.naive_sequence_aa == translate(ancestor.naive_sequence)
    assert (ancestor.naive_v_allele, ancestor.naive_unread) == ("IGHV3-23*01", "")
    assert ancestor.naive_junction_errors < ancestor.naive_sequence_errors < 1


def test_bases_that_no_read_covers_come_from_the_reference_and_are_marked(lineages):
    for rows in (clone([V[60:], changed(V, 100)[75:]]), aligned([V[60:], changed(V, 100)[60:]], V[60:])):
        ancestor = lineages(rows).lineages.iloc[0]
        assert ancestor.naive_sequence.startswith(V) and ancestor.naive_unread == "1-60"


def test_a_partial_germline_does_not_cut_the_read(lineages):
    found = lineages(aligned([changed(V, 5), V], "." * 60 + V[60:]))
    assert found.rows.mu_count.tolist() == [1, 0]
    assert found.lineages.naive_sequence[0].startswith(V)


@pytest.mark.parametrize("gene", ["IGHV3-7*01", "IGHV3-53*01"])  # of the same length, and of another
def test_a_better_reference_gene_replaces_the_files(lineages, gene):
    own = flank(gene)
    assert lineages(aligned([own], V[-len(own) :].rjust(len(own), "."))).rows.mu_count.tolist() == [0]


@pytest.mark.parametrize("gap", ["...", "---"])
def test_a_gene_of_another_length_is_no_deletion(lineages, gap):
    own, given = flank("IGHV4-38-2*01"), flank("IGHV4-39*07")
    rows = aligned([own[:90] + gap + own[90:]], given).drop(columns="sequence")
    assert lineages(rows).rows[["mu_count", "indel_count"]].to_numpy().tolist() == [[0, 0]]


def test_an_unmutated_read_of_another_gene_leaves_its_clone(lineages):
    rows = lineages(aligned([V, changed(V, 3), changed(V, 8), flank("IGHV3-7*01")])).rows
    assert (rows.mu_count.iloc[-1], rows.lineage_note.iloc[-1]) == (0, "unlike_its_clone")


@pytest.mark.parametrize("lost", [1, 3])
def test_separate_indels_stay_separate(lineages, lost):
    rows = lineages(clone([V, without(V, 108, lost), without(V, 126, lost)])).rows
    assert (rows.mu_count.tolist(), rows.indel_count.tolist()) == ([0, 0, 0], [0, 1, 1])
    reads = rows.sequence_alignment.str.replace("[.-]", "", regex=True)
    assert reads.tolist() == rows.sequence.str.upper().tolist()


@pytest.mark.parametrize("start", [18, len(V) - 15])
def test_an_indel_near_either_end_is_one_indel(lineages, start):
    rows = lineages(clone([V, without(V, start, 3)])).rows
    assert (rows.mu_count.tolist(), rows.indel_count.tolist()) == ([0, 0], [0, 1])


def test_primers_are_masked(lineages):
    rows = clone([changed(V, 2, 8, 17, 100)])
    rows["sequence"] = [changed(read, len(read) - 5) for read in rows.sequence]
    counts = [
        lineages(rows, **masks).rows.mu_count[0]
        for masks in ({}, {"mask_start": 21}, {"mask_start": 21, "mask_end": 9})
    ]
    assert counts == [5, 2, 1]


def test_mutations_by_region_and_in_imgts_numbering(lineages):
    # Q3 CAG to CAT, L4 CTG to CTT, S36 AGC to ATC, and G62 GGT to GGA. Then W118 is followed by G119 and Q120.
    rows = clone([V, changed(V, 8, 11, 91, 164)])
    rows.loc[1, "sequence"] = changed(rows.sequence[1], len(V + JUNCTION) + 3)
    found = lineages(rows)
    regions = ["mu_count_fwr_r", "mu_count_fwr_s", "mu_count_cdr_r", "mu_count_cdr_s", "changes_aa"]
    assert found.rows.loc[1, regions].tolist() == [2, 1, 1, 1, "Q3H,S36I,Q120E"]
    assert found.nodes[regions].iloc[-1].tolist() == [2, 1, 1, 1, "Q3H,S36I,Q120E"]


def test_a_long_cdr3_is_numbered_outwards_from_its_middle():
    """Its 16 residues are 105 to 111, 111.1, 112.2, 112.1 and 112 to 117."""
    junctions = [JUNCTION, JUNCTION, changed(JUNCTION, *(3 * codon + 1 for codon in (1, 8, 9, 10, 16)))]
    changes = clonelink.lineages(clone([V] * 3, junctions)).rows.changes_aa[2].split(",")
    assert [change[1:-1] for change in changes] == ["105", "111.1", "112.2", "112.1", "117"]


def test_macaques_need_no_reference_of_the_users(lineages):
    rows = recombined(40, MACAQUE, v_genes=genes_of(MACAQUE, "V")[::25])
    assert lineages(rows.assign(clone_id=rows.sequence_id)).rows.mu_count.tolist() == [0] * 40


def strangers(count, name="IGHV99-1*01"):
    """Unmutated rows of a gene that is 8% from its closest relative, and that gene."""
    gene = with_mutations(V, 0.08, random.Random(5))
    return clone([gene] * count, v_call=name, clone_id=list(map(str, range(count)))), gene


def test_a_gene_that_we_lack_gives_no_count_but_a_reason(lineages):
    found = lineages(pd.concat([strangers(2)[0], clone([V], clone_id="known", sequence_id="known")], ignore_index=True))
    assert found.rows.lineage_note.tolist()[:2] == ["unknown_gene"] * 2
    assert found.rows.mu_count.isna().tolist() == [True, True, False]
    with pytest.raises(clonelink.DataError, match="--germlines"):
        lineages(strangers(30)[0])


@pytest.mark.parametrize(("name", "gaps"), [("IGHV3-23_01", 0), ("my gene", 0), ("IGHV9-9*01", 9)])
def test_the_users_genes_serve_under_any_name_and_layout(lineages, tmp_path, name, gaps):
    rows, gene = strangers(30, name.split()[0])
    columns = iter(gene + "TGTGCGAAAGA")
    gapped = "".join(letter if letter == "." else next(columns) for letter in GENES["IGHV3-23*01"].sequence)
    (tmp_path / "genes.fasta").write_text(f">{name}\n{gapped[:45]}{'.' * gaps}{gapped[45:]}\n")
    assert lineages(rows, germlines=[tmp_path / "genes.fasta"]).rows.mu_count.tolist() == [0] * 30


def test_lineages_needs_the_genes_that_clones_had(cli, tmp_path):
    rows, gene = strangers(3)
    (genes := tmp_path / "genes.fasta").write_text(f">IGHV99-1*01\n{gene}TGTGCGAAAGA\n")
    given, clones = write_tsv(rows.drop(columns="clone_id"), tmp_path / "in.tsv"), tmp_path / "clones.tsv"
    cli("clones", given, "-o", clones, "--germlines", genes)
    assert "give the same genes" in cli("lineages", clones, "-o", tmp_path / "out", status=1).err
    (others := tmp_path / "others.fasta").write_text(f">IGHV99-1*01\n{V}TGTGCGAAAGA\n")
    assert "other --germlines" in cli("lineages", clones, "-o", tmp_path / "out", "--germlines", others, status=1).err
    cli("clones", clones, "-o", tmp_path / "again.tsv")
    cli("lineages", tmp_path / "again.tsv", "-o", tmp_path / "without", "--min-size", 1)
    cli("lineages", clones, "-o", tmp_path / "out", "--germlines", genes)
    assert set(read_tsv(tmp_path / "out/rows.tsv").mu_count) == {"0"}


@pytest.mark.parametrize(("locus", "j_genes", "clones"), [("K", ("1*01", "5*01"), 2), ("L", ("2*01", "3*02"), 1)])
def test_only_look_alike_light_j_genes_share_a_clone(locus, j_genes, clones):
    v_name = {"K": "IGKV1-39*01", "L": "IGLV2-14*01"}[locus]
    junction = {"K": "TGTCAACAGAGTTACAGTACCCCTTGGACGTTC", "L": "TGCAGCTCATATACAAGCAGCAGCACTTGGGTGTTC"}[locus]
    heavy = clone([V, V], cell_id=["a", "b"], locus="IGH").drop(columns="clone_id")
    j_calls = [f"IG{locus}J{gene}" for gene in j_genes]
    light = heavy.assign(
        sequence_id=["light_a", "light_b"],
        locus=f"IG{locus}",
        v_call=v_name,
        j_call=j_calls,
        junction=junction,
        sequence=[flank(v_name) + junction + flank(name) for name in j_calls],
    )
    assert clonelink.assign_clones(pd.concat([heavy, light], ignore_index=True)).clone_id.nunique() == clones


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("dropped", [[], ["sequence_alignment", "germline_alignment"], ["sequence", "productive"]])
def test_a_run_on_its_own_output_changes_nothing(cli, tmp_path, paired, dropped):
    flaws = {"junction_indels": 0.02, "v_indels": 0.02, "own_alleles": 0.3, "miscalls": 0.1}
    rows = clonelink.simulate(600, seed=4, paired=paired, **flaws).drop(columns=dropped)
    cli("lineages", write_tsv(rows.assign(clone_id=rows.true_clone), tmp_path / "in.tsv"), "-o", tmp_path / "first")
    cli("lineages", tmp_path / "first/rows.tsv", "-o", tmp_path / "second")
    for name in ("rows.tsv", "lineages.tsv", "nodes.tsv", "trees.nwk", "genotype.tsv"):
        assert (tmp_path / "second" / name).read_bytes() == (tmp_path / "first" / name).read_bytes(), name
