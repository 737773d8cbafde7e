"""The files that users bring, each as a mapping from AIRR column names to its own.

Names match in any case and spacing. A column that already has the AIRR name always wins, so our own output reads as
AIRR whatever it was made from.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import pyarrow as pa

from clonelink.airr.layouts import conversions as convert


@dataclass(frozen=True)
class Converted:
    """A column that a function makes from others."""

    function: Callable[..., pa.Array]
    columns: tuple[str, ...]
    more: str | None = None  # a pattern of plain names: every such column is passed too


Recipe = str | Converted
_AFTER_D_GENE = ("np2", "np2_length")  # the last columns of IgBLAST, which a row without a D gene lacks


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    columns: Mapping[str, tuple[Recipe, ...]]  # the first choice that the header has is used
    marks: tuple[str, ...] = ()  # columns without which a table is not of this format
    row_is_cell: bool = False
    has_short_rows: bool = False  # a row without results ends early

    def may_lack(self, header: Sequence[str]) -> int:
        """How many of its last values a row may leave out. In any other table, a short row means a damaged file."""
        if self.has_short_rows:
            return len(header)
        return len(_AFTER_D_GENE) if tuple(header[-len(_AFTER_D_GENE) :]) == _AFTER_D_GENE else 0


def _from(function: Callable[..., pa.Array], *alternatives: str) -> tuple[Converted, ...]:
    """Each alternative lists the function's columns, separated by +."""
    return tuple(Converted(function, tuple(columns.split("+"))) for columns in alternatives)


def _calls(function: Callable[..., pa.Array], *patterns: str) -> dict[str, tuple[Converted, ...]]:
    """The four gene calls, from columns whose names differ only in the letter at {}."""
    return {f"{gene}_call": _from(function, *(pattern.format(gene) for pattern in patterns)) for gene in "vdjc"}


LIGHT_COLUMNS = ("v_call_light", "j_call_light", "junction_light")

# What we and later tools look for. The output gains any of these that the input has under another name.
AIRR_COLUMNS = (
    *("sequence_id", "subject_id", "sample_id", "cell_id", "locus", "productive"),
    *("v_call", "d_call", "j_call", "c_call", "junction", "junction_aa", "duplicate_count", "umi_count"),
    *("consensus_count", "sequence", "sequence_alignment", "germline_alignment", "is_cell", "high_confidence"),
    *LIGHT_COLUMNS,
)

# What `split` adds to each row of a shard.
SHARD_ROW, SHARD_TOTAL = "clonelink_row", "clonelink_rows"
SHARD_CUT = "clonelink_cut"  # only in shards that keep a V family's junction lengths together
SHARD_SETTINGS, SHARD_RECORD = "clonelink_settings", "clonelink_record"  # and what `clones` adds

CELL_NAMES = ("cell_id", "cell_barcode", "cell_index", "cell_name", "cell", "barcode")

# Names that mean the same in any format. They are tried after the format's own, as are those of roles.py.
COMMON: Mapping[str, tuple[Recipe, ...]] = {
    "cell_id": CELL_NAMES,
    "is_cell": ("putative_cell",),
    "c_call": ("c_gene", "isotype"),
}

AIRR = Format("AIRR", {})

CHANGEO = Format(
    "legacy Change-O",
    {
        "clone_id": ("CLONE",),
        "productive": ("FUNCTIONAL",),
        "duplicate_count": ("DUPCOUNT",),
        "consensus_count": ("CONSCOUNT",),
        "umi_count": ("UMICOUNT",),
        "c_call": ("ISOTYPE", "CREGION", "PRCONS"),
        "sequence": ("SEQUENCE_INPUT", "SEQUENCE_VDJ"),
        "sequence_alignment": ("SEQUENCE_IMGT",),
        "germline_alignment": ("GERMLINE_IMGT", "GERMLINE_IMGT_D_MASK"),
    },
)

OAS_UNPAIRED = Format("unpaired OAS", {"duplicate_count": ("Redundancy",)}, marks=("Redundancy",))

# The light chain stays in the columns that end in _light, where the grouping looks for it.
OAS_PAIRED = Format(
    "paired OAS",
    {name: (f"{name}_heavy",) for name in AIRR_COLUMNS if name != "locus"}
    | {"c_call": ("c_call_heavy", "Isotype_heavy")},
    row_is_cell=True,
)

PARSE = Format(
    "Parse Evercode",
    {
        "junction": ("cdr3",),  # with both conserved codons, unlike AIRR's cdr3
        "junction_aa": ("cdr3_aa",),
        "umi_count": ("transcript_count",),
        "consensus_count": ("read_count",),
    },
    marks=("cell_barcode", "transcript_count"),
)

CELL_RANGER = Format(
    "Cell Ranger contigs",
    {
        "sequence_id": ("contig_id",),
        "sample_id": ("sample", "origin"),  # origin is from `cellranger aggr`
        **_calls(convert.without_missing, "{}_gene"),
        "junction": _from(convert.without_missing, "cdr3_nt"),
        "junction_aa": _from(convert.without_missing, "cdr3"),
        "sequence": _from(convert.joined_regions, "fwr1_nt+cdr1_nt+fwr2_nt+cdr2_nt+fwr3_nt+cdr3_nt+fwr4_nt"),
        "umi_count": ("umis",),
        "consensus_count": ("reads",),
    },
)

_MIXCR_HITS = ("all{}HitsWithScore", "All {} hits", "best{}Hit", "best{}Gene", "all{}Hits", "all{}Genes")
_MIXCR_REGIONS = ("FR1", "CDR1", "FR2", "CDR2", "FR3", "CDR3", "FR4")
_IMPUTED = ("nSeqImputed{}", "nSeq{}Imputed")


def _mixcr_regions(pattern: str) -> str:
    return "+".join(map(pattern.format, _MIXCR_REGIONS))


def _mixcr_pieces(function: Callable[..., pa.Array], *alternatives: str) -> tuple[Converted, ...]:
    """The junction and the V gene follow, which tell where each piece lies."""
    junctions, genes = (
        (name.format("CDR3") for name in ("nSeq{}", *_IMPUTED)),
        (name.format("V") for name in _MIXCR_HITS),
    )
    return _from(function, *map("+".join, product(alternatives, junctions, genes)))


MIXCR = Format(
    "MiXCR clones",
    {
        "sample_id": ("tagValueSAMPLE",),
        "cell_id": (Converted(convert.joined_barcode, (), more="tagvaluecell.*"),),
        **_calls(convert.best_hits, *_MIXCR_HITS),
        "junction": (
            *_from(convert.without_missing, "nSeqCDR3"),
            *_from(convert.as_read, *(name.format("CDR3") for name in _IMPUTED)),
        ),
        "junction_aa": _from(convert.without_missing, "aaSeqCDR3", "aaSeqImputedCDR3", "aaSeqCDR3Imputed"),
        "productive": tuple(
            Converted(convert.has_no_stop, (junction,), more=r"aaseq(imputed)?(fr\d|cdr[12]|vdjregion)(imputed)?")
            for junction in ("aaSeqCDR3", "aaSeqImputedCDR3", "aaSeqCDR3Imputed")
        ),
        "sequence": (
            *_mixcr_pieces(convert.joined_targets, "targetSequences", "clonalSequence", "nSeqVDJRegion"),
            *_mixcr_pieces(convert.regions_as_targets, _mixcr_regions("nSeq{}")),
            *_from(convert.read_stretch, *(name.format("VDJRegion") for name in _IMPUTED)),
            *_from(convert.read_stretch, *map(_mixcr_regions, _IMPUTED)),
        ),
        "duplicate_count": ("cloneCount", "readCount"),
        "umi_count": ("uniqueMoleculeCount", "uniqueUMICount", "uniqueTagCountMolecule", "uniqueTagCountUMI"),
        "high_confidence": _from(convert.is_no_contamination, "cellGroup"),
    },
)

VDJTOOLS = Format(
    "VDJtools",
    {
        **_calls(convert.without_missing, "{}"),
        "junction": ("cdr3nt",),
        "junction_aa": ("cdr3aa",),
        "productive": _from(convert.has_no_stop, "cdr3aa"),
        "duplicate_count": ("count",),
    },
    marks=("freq",),
)

VDJTOOLS_IN_WORDS = Format(  # as immunarch and the first MiTCR export it
    "VDJtools",
    {
        **_calls(convert.without_missing, "{} Segments", "{} Segment"),
        "junction": ("N Sequence",),
        "junction_aa": ("AA Sequence",),
        "productive": _from(convert.has_no_stop, "AA Sequence"),
        "duplicate_count": ("Seq. Count",),
    },
    marks=("N Sequence",),
)

TRUST4_REPORT = Format(
    "TRUST4 report",
    {
        **_calls(convert.without_missing, "{}"),
        "junction": (*_from(convert.unless_partial, "CDR3nt+CDR3aa"), "CDR3nt"),
        "junction_aa": _from(convert.trust4_residues, "CDR3aa"),
        "productive": _from(convert.has_no_stop, "CDR3aa"),
        "duplicate_count": ("#count",),
    },
)

IMMUNOSEQ = Format(
    "immunoSEQ",
    {
        **_calls(
            convert.imgt_name,
            *("{0}MaxResolved+{0}GeneNameTies", "{0}_resolved+{0}_gene_ties", "{}MaxResolved", "{}_resolved"),
        ),
        "junction": _from(convert.junction_at, "nucleotide+vIndex+cdr3Length", "rearrangement+v_index+cdr3_length"),
        "junction_aa": _from(convert.without_missing, "aminoAcid"),
        "productive": _from(convert.is_in_frame, "sequenceStatus", "frame_type"),
        "sequence": ("nucleotide", "rearrangement"),
        "duplicate_count": ("templates", "count (templates/reads)", "count (templates)", "count (reads)", "count"),
    },
)

RHAPSODY = Format(
    "BD Rhapsody contigs",
    {
        "sequence_id": ("Contig_ID",),
        **_calls(convert.without_missing, "{}_gene_Dominant", "{}_gene"),
        "junction": _from(
            convert.junction_around,
            "CDR3_Nucleotide_Dominant+V_gene_Dominant+FR3_Nucleotide_Dominant+FR4_Nucleotide_Dominant",
            "CDR3_Nucleotide+V_gene+FR3_Nucleotide+FR4_Nucleotide",
            *("CDR3_Nucleotide_Dominant+V_gene_Dominant", "CDR3_Nucleotide+V_gene"),
        ),
        "sequence": ("Full_Contig_Nucleotide_Trimmed", "VDJ_Nucleotide_Trimmed"),
        "umi_count": ("Molecule_Count",),
        "consensus_count": ("Read_Count",),
    },
)

RHAPSODY_CELLS = Format(
    "BD Rhapsody cells",
    {
        **_calls(convert.without_missing, "BCR_Heavy_{}_gene_Dominant"),
        **{f"{gene}_call_light": _from(convert.without_missing, f"BCR_Light_{gene}_gene_Dominant") for gene in "vj"},
        **{
            name: _from(convert.junction_around, f"BCR_{chain}_CDR3_Nucleotide_Dominant+BCR_{chain}_V_gene_Dominant")
            for name, chain in (("junction", "Heavy"), ("junction_light", "Light"))
        },
        "productive": _from(convert.has_no_stop, "BCR_Heavy_CDR3_Translation_Dominant"),
        "umi_count": ("BCR_Heavy_Molecule_Count",),
        "consensus_count": ("BCR_Heavy_Read_Count",),
    },
    row_is_cell=True,
)

_IMGT_REGIONS = ("V-D-J-REGION+V-J-REGION", "V-D-J-REGION")  # a light chain is in the second
IMGT = Format(
    "IMGT/HighV-QUEST",
    {
        **_calls(convert.imgt_calls, "{}-GENE and allele"),
        "junction_aa": ("JUNCTION (AA)", "AA JUNCTION"),
        "productive": ("V-DOMAIN Functionality", "Functionality"),
        "sequence": _from(convert.without_gaps, *_IMGT_REGIONS),
        "sequence_alignment": _from(convert.if_gapped, *_IMGT_REGIONS),
    },
    has_short_rows=True,
)

_HEAVY, _LIGHT = partial(convert.paired_part, heavy=True), partial(convert.paired_part, heavy=False)
IMMUNARCH = Format(
    "immunarch",
    {
        **_calls(partial(_HEAVY, then=convert.best_hits), "{}.name+V.name"),
        "junction": _from(_HEAVY, "CDR3.nt+V.name"),
        "junction_aa": _from(_HEAVY, "CDR3.aa+V.name"),
        "productive": _from(partial(_HEAVY, then=convert.has_no_stop), "CDR3.aa+V.name"),
        "duplicate_count": ("Clones",),
        "cell_id": (),  # a row is a clonotype, and its Barcode lists all its cells
    },
)
_IMMUNARCH_LIGHT = {
    "v_call_light": _from(_LIGHT, "V.name+V.name"),
    "j_call_light": _from(_LIGHT, "J.name+V.name"),
    "junction_light": _from(_LIGHT, "CDR3.nt+V.name"),
}
IMMUNARCH_PAIRED = tuple(  # with either column, the clonotypes come from cells
    Format("paired immunarch", {**IMMUNARCH.columns, **_IMMUNARCH_LIGHT}, marks=(mark,))
    for mark in ("chain", "Barcode")
)


def _screpertoire(pick: convert.Conversion, part: int, *own: str, joined: str) -> tuple[Converted, ...]:
    """From one chain's own column or, in a Seurat object's table, from its half of the column for both."""
    pick = partial(convert.first_chain, then=pick) if part else pick
    return (*_from(pick, *own), *_from(partial(convert.half, part=part, then=pick), joined))


_GENE_IN = {gene: partial(convert.dotted_gene, segment=gene) for gene in "vdjc"}
_ROW_NAMES = ("", "Unnamed: 0", "rownames")  # as R writes them, and as pandas reads that
SCREPERTOIRE = Format(
    "scRepertoire",
    {
        "cell_id": (*CELL_NAMES, *_ROW_NAMES),
        **{f"{gene}_call": _screpertoire(_GENE_IN[gene], 0, "IGH", "chain1_genes", joined="CTgene") for gene in "vdjc"},
        **{f"{g}_call_light": _screpertoire(_GENE_IN[g], 1, "IGLC", "chain2_genes", joined="CTgene") for g in "vj"},
        "junction": _screpertoire(convert.without_missing, 0, "cdr3_nt1", "chain1_nt", joined="CTnt"),
        "junction_aa": _screpertoire(convert.without_missing, 0, "cdr3_aa1", "chain1_aa", joined="CTaa"),
        "junction_light": _screpertoire(convert.without_missing, 1, "cdr3_nt2", "chain2_nt", joined="CTnt"),
        "productive": _screpertoire(convert.has_no_stop, 0, "cdr3_aa1", "chain1_aa", joined="CTaa"),
    },
    row_is_cell=True,
)

TAKARA = Format(
    "Takara Immune Profiler",
    {
        **_calls(convert.best_hits, "{} segment"),  # "all V hits" has no scores to tell ties from weaker hits
        "junction": ("CDR3 Sequence",),
        "junction_aa": ("CDR3 Amino Acid Sequence",),
        "productive": _from(convert.has_no_stop, "CDR3 Amino Acid Sequence"),
        "sequence": _from(convert.joined_targets, "Clonal Sequence+CDR3 Sequence+V segment"),
        "duplicate_count": ("Read Count",),
    },
)

AIRR_KIN = (AIRR, CHANGEO, OAS_UNPAIRED, PARSE)


def formats_to_try(header: list[str]) -> tuple[Format, ...]:
    """Of those that fit a header equally, the first is taken. Only its capitals tell legacy Change-O from AIRR."""
    airr_like = CHANGEO if {"V_CALL", "JUNCTION"} <= set(header) else AIRR
    return (
        *(OAS_UNPAIRED, PARSE, airr_like, CELL_RANGER, MIXCR, VDJTOOLS, TRUST4_REPORT, IMMUNOSEQ, RHAPSODY),
        *(OAS_PAIRED, IMGT, *IMMUNARCH_PAIRED, IMMUNARCH, SCREPERTOIRE, TAKARA, RHAPSODY_CELLS, VDJTOOLS_IN_WORDS),
    )


# Tables that lie beside the right one and are easily taken for it: their columns, and what to say.
WRONG_TABLES = {
    ("clone_id", "distinct_junctions"): "a table of clones, not of sequences; give the output of `clones` or its input",
    ("clonotype_id", "consensus_id", "cdr3_nt"): (
        "Cell Ranger's consensus of each clonotype, which has no cells; give filtered_contig_annotations.csv"
    ),
    ("clonotype_id", "cdr3s_nt"): "Cell Ranger's list of clonotypes; give filtered_contig_annotations.csv",
    ("barcode", "chain1", "chain2"): "TRUST4's report on barcodes; give the file that ends in barcode_airr.tsv",
    (
        "V-GENE and allele",
        "AA JUNCTION",
        "Orientation",
    ): "IMGT's summary, which has no junction bases; give 3_Nt-sequences.txt",
    ("clone_id", "naive_junction", "tree_mutations"): "a table of ancestors; the sequences are in rows.tsv beside it",
    ("clone_id", "node", "parent"): "a table of the nodes of trees; the sequences are in rows.tsv beside it",
}
# Files that are no tables at all: how their text starts, and what to say.
WRONG_FILES = {
    r'\{\s*"format":\s*"clonelink': "a model; `clonelink clones` takes it after --model",
    r'\{\s*"schema_version"': "the summary of a run; `clonelink report` takes it after --run, beside that run's table",
    r'[{\[]\s*["{]': "JSON; give the table of rearrangements",
    r"\(.*:\d": "a tree in Newick's format; give the table of sequences",
    "%%MatrixMarket": "an expression matrix; `clonelink iterate` takes its folder",
    r"(.*[\t,;])?\W*(file|filename|path|filepath)\W*([\t,;].*)?\n": "a sample sheet; give it after --sample-sheet",
}

# Every name that some job reads, and so that --column can give a meaning to.
KNOWN_NAMES = (
    *AIRR_COLUMNS,
    "repertoire_id",
    "library",
    "dominant",
    "is_observed",
    "clone_id",
    "cdr3",
    "cdr3_aa",
    "germline_alignment_d_mask",
)
