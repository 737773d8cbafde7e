"""Damaged files of genes and of queries either work or are refused by name."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import DataError
from clonelink.germline.genes import USERS
from clonelink.germline.reference import load_germlines
from tables import JUNCTION, repertoire

GENES = {gene.name: gene.sequence for gene in load_germlines().genes + load_germlines().d_genes}
FASTA = "".join(f">{name}\n{GENES[name]}\n" for name in ("IGHV3-23*01", "IGHD3-10*01", "IGHJ4*02", "IGHV1-2*02"))
QUERIES = f"name\tv_call\tjunction\tCDRH3\na\tVH1-2\t{JUNCTION}\t\nb\tND\t\tCARDLGYFDW\n"

_WORDS = st.sampled_from([*(bytes([byte]) for byte in b'>\n\r\t ,"|*.-AN1\0\xff'), b"\n>IGHD1\n", b"TGT", b""])
_EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 30, 10_000]), _WORDS, st.sampled_from([1, 2, 5000])), max_size=3
)


def damaged(text, edits):
    """Each edit has a place, a number of bytes to cut there, and a word to put in so many times."""
    content = bytearray(text.encode())
    for share, cut, word, times in edits:
        at = int(share * len(content))
        content[at : at + cut] = word * times
    return content


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed") / "damaged"


def users_genes(path):
    germlines = load_germlines([str(path)])
    return [gene for gene in germlines.genes + germlines.d_genes if gene.set == USERS]


@given(_EDITS)
def test_damaged_genes(path, edits):
    path.write_bytes(damaged(FASTA, edits))
    try:
        genes = users_genes(path)
    except DataError as error:
        assert str(error).startswith(str(path))
    else:
        assert genes
        assert all(0 < len(gene.sequence.replace(".", "")) <= 1000 for gene in genes)


@pytest.mark.parametrize("kept", [0, 20, 5000])
def test_a_gene_that_is_cut_off_or_runs_on_is_named(path, caplog, kept):
    path.write_text(f"{FASTA}>IGHV9-9*01\n{'A' * kept}")
    assert len(users_genes(path)) == 4
    assert caplog.messages[0].startswith(f"{path}: genes that are not used")
    assert caplog.messages[0].endswith("1, such as IGHV9-9*01")


def test_a_genome_is_refused_by_its_size(tmp_path):
    with (tmp_path / "genome.fa").open("wb") as genome:
        genome.write(b">chr14\n")
        genome.truncate(65 << 20)
    with pytest.raises(DataError, match=r"genome\.fa: .* larger than 64 MB"):
        users_genes(tmp_path / "genome.fa")


@given(_EDITS)
def test_damaged_queries(path, edits):
    path.write_bytes(damaged(QUERIES, edits))
    try:
        hits = clonelink.search(path, repertoire([JUNCTION]))
    except DataError as error:
        assert str(error).startswith(str(path))
    else:
        assert np.all(hits.identity >= 0.8)
        assert edits or hits.query_id.tolist() == ["a", "b"]
