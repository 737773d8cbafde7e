"""The files that users bring, each as a mapping from AIRR column names to its own.

Names match in any case and spacing. A column that already has the AIRR name always wins, so our own output reads as
AIRR whatever it was made from.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from clonelink.airr import conversions as convert


@dataclass(frozen=True)
class Converted:
    """A column that a function makes from others."""

    function: Callable[..., pa.Array]
    columns: tuple[str, ...]
    more: str | None = None  # a pattern of plain names: every such column is passed too


Recipe = str | Converted


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    columns: Mapping[str, tuple[Recipe, ...]]  # the first choice that the header has is used
    marks: tuple[str, ...] = ()  # columns without which a table is not of this format
    row_is_cell: bool = False
    has_short_rows: bool = False  # a row without results ends early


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

_PEOPLE = ("subject", "donor", "patient", "individual", "participant", "volunteer", "mouse", "animal")
SUBJECT_NAMES = (
    *("subject_id", "subject.subject_id"),
    *(f"{word}{ending}" for word in _PEOPLE for ending in ("_id", "", "_name", "_number", "_no", "_code")),
    "ptid",
)
SAMPLE_NAMES = ("sample_id", "sample.sample_id", "sample", "sample_name", "orig.ident", "library_id")
CELL_NAMES = ("cell_id", "cell_barcode", "cell_index", "cell_name", "cell", "barcode")

# Names that mean the same in any format. They are tried after the format's own.
COMMON: Mapping[str, tuple[Recipe, ...]] = {
    "subject_id": SUBJECT_NAMES,
    "sample_id": SAMPLE_NAMES,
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

MIXCR = Format(
    "MiXCR clones",
    {
        "sample_id": ("tagValueSAMPLE",),
        "cell_id": (Converted(convert.joined_barcode, (), more="tagvaluecell.*"),),
        **_calls(
            convert.best_hits,
            *("all{}HitsWithScore", "All {} hits", "best{}Hit", "best{}Gene", "all{}Hits", "all{}Genes"),
        ),
        "junction": _from(convert.without_missing, "nSeqCDR3", "nSeqImputedCDR3", "nSeqCDR3Imputed"),
        "junction_aa": _from(convert.without_missing, "aaSeqCDR3", "aaSeqImputedCDR3", "aaSeqCDR3Imputed"),
        "productive": tuple(
            Converted(convert.has_no_stop, (junction,), more=r"aaseq(imputed)?(fr\d|cdr[12]|vdjregion)(imputed)?")
            for junction in ("aaSeqCDR3", "aaSeqImputedCDR3", "aaSeqCDR3Imputed")
        ),
        "sequence": (  # never the imputed regions, whose bases were copied from the germline
            *_from(convert.longest_target, "targetSequences", "clonalSequence", "nSeqVDJRegion"),
            *_from(convert.joined_regions, "nSeqFR1+nSeqCDR1+nSeqFR2+nSeqCDR2+nSeqFR3+nSeqCDR3+nSeqFR4"),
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
            "FR3_Nucleotide_Dominant+CDR3_Nucleotide_Dominant+FR4_Nucleotide_Dominant",
            "FR3_Nucleotide+CDR3_Nucleotide+FR4_Nucleotide",
        ),
        "sequence": ("Full_Contig_Nucleotide_Trimmed", "VDJ_Nucleotide_Trimmed"),
        "umi_count": ("Molecule_Count",),
        "consensus_count": ("Read_Count",),
    },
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
IMMUNARCH_PAIRED = Format(
    "paired immunarch",
    {
        **IMMUNARCH.columns,
        "v_call_light": _from(_LIGHT, "V.name+V.name"),
        "j_call_light": _from(_LIGHT, "J.name+V.name"),
        "junction_light": _from(_LIGHT, "CDR3.nt+V.name"),
    },
    marks=("chain",),
)


def _screpertoire(genes: str, own: str, part: int, *, joined: str) -> tuple[Converted, ...]:
    """From one chain's own column or, in a Seurat object's table, from its half of the column for both."""
    pick = partial(convert.dotted_gene, segment=genes) if genes else convert.without_missing
    return (*_from(pick, own), *_from(partial(convert.half, part=part, then=pick), joined))


SCREPERTOIRE = Format(
    "scRepertoire",
    {
        **{f"{gene}_call": _screpertoire(gene, "IGH", 0, joined="CTgene") for gene in "vdjc"},
        **{f"{gene}_call_light": _screpertoire(gene, "IGLC", 1, joined="CTgene") for gene in "vj"},
        "junction": _screpertoire("", "cdr3_nt1", 0, joined="CTnt"),
        "junction_aa": _screpertoire("", "cdr3_aa1", 0, joined="CTaa"),
        "junction_light": _screpertoire("", "cdr3_nt2", 1, joined="CTnt"),
        "productive": (
            *_from(convert.has_no_stop, "cdr3_aa1"),
            *_from(partial(convert.half, part=0, then=convert.has_no_stop), "CTaa"),
        ),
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
        "sequence": _from(convert.longest_target, "Clonal Sequence"),
        "duplicate_count": ("Read Count",),
    },
)

AIRR_KIN = (AIRR, CHANGEO, OAS_UNPAIRED, PARSE)


def formats_to_try(header: list[str]) -> tuple[Format, ...]:
    """Of those that fit a header equally, the first is taken. Only its capitals tell legacy Change-O from AIRR."""
    airr_like = CHANGEO if {"V_CALL", "JUNCTION"} <= set(header) else AIRR
    return (
        *(OAS_UNPAIRED, PARSE, airr_like, CELL_RANGER, MIXCR, VDJTOOLS, TRUST4_REPORT, IMMUNOSEQ, RHAPSODY),
        *(OAS_PAIRED, IMGT, IMMUNARCH_PAIRED, IMMUNARCH, SCREPERTOIRE, TAKARA),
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
}

# Every name that some job reads, and so that --column can give a meaning to.
KNOWN_NAMES = (*AIRR_COLUMNS, "repertoire_id", "dominant", "clone_id", "germline_alignment_d_mask")
