"""What the names of a table's rows and columns say about it."""

import re
from collections.abc import Sequence

# Headings of columns that hold numbers about the genes, and are no samples.
_ANNOTATION = re.compile(
    r"(ncbi|entrez|hgnc|mgi|omim|tax(on)?)(gene)?(id|accession)?|(gene|probe(set)?|feature|transcript|ncbigene)id"
    r"|(gene|transcript|exon|exonic|effective|eff|cds|feature)?(length|len|size|width)(bp|kb)?"
    r"|(gene)?(percent(age)?)?(gene)?gc(content|percent)?|chr(om(osome)?(name)?)?|strand"
    r"|(gene|tx|chrom|transcript)?(start|end)(position|bp)?|basemean|aveexpr|rownumber|unnamed0|index"
)
_SAMPLE = re.compile(
    r"(.*[\W_])?[ACGT]{12,18}([\W_].*)?|(GSM|[SED]RR)\d+.*|TCGA[-.].*|(?i:cell|sample|patient)[\W_]?\d+"
)
_GENE = re.compile(r"ENS[A-Z]*[GT]\d{6,}.*|.*_at|ILMN_\d+|cg\d{8}|FBgn\d+|AT\dG\d+|(?i:gene|probe)[\W_]?\d+")
_COMMON_GENES = re.compile(r"ACTB|GAPDH|B2M|MALAT1|EEF1A1|TP53|MT-\w+|RP[LS]\d+\w?|CD\d+\w?|SLC\d+A\d+", re.IGNORECASE)
_FEWEST_COMMON_GENES = 5
_NAMES_JUDGED = 200


def is_annotation(heading: str) -> bool:
    return _ANNOTATION.fullmatch(re.sub(r"[\W_]", "", heading.lower())) is not None


def has_samples_in_rows(rows: Sequence[object], columns: Sequence[object]) -> bool:
    """Whether the rows are named like samples or the columns like genes, while nothing says the opposite."""
    says_so = _mostly(_SAMPLE, rows) or _are_genes(columns)
    return says_so and not _mostly(_SAMPLE, columns) and not _are_genes(rows)


def _are_genes(names: Sequence[object]) -> bool:
    common = sum(_COMMON_GENES.fullmatch(str(name)) is not None for name in names)
    # Samples are named after markers too, as in CD4 and CD8, but then in good part.
    return _mostly(_GENE, names) or _FEWEST_COMMON_GENES <= common < len(names) / 4


def _mostly(pattern: re.Pattern[str], names: Sequence[object]) -> bool:
    judged = names[:_NAMES_JUDGED]
    return 2 * sum(pattern.fullmatch(str(name)) is not None for name in judged) > len(judged)
