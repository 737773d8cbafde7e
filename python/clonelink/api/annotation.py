"""`clonelink annotate` as a call."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clonelink.annotation.options import AnnotationOptions
from clonelink.api.keywords import takes
from clonelink.options import FilePath
from clonelink.workflows.library.annotations import annotation_frame

__all__ = ["annotate"]


@takes(AnnotationOptions)
def annotate(
    reads: FilePath | Sequence[FilePath] | pd.DataFrame = (),
    *,
    output: FilePath | None = None,
    failed: FilePath | None = None,
    force: bool = False,
    sample_sheet: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Find each read's genes, junction, regions and alignment.

    `reads` is one or more FASTA or FASTQ files, or a table or frame with a `sequence` column. The result has a row for
    each read, with the columns in docs/annotation.md, and `assign_clones` takes it as it is. It holds about 5 kB for
    each read; the command holds none.

    - `output`: a file in which to write the command's table too.
    - `failed`: a file that takes the rows with an `annotation_note` out of that table. The result keeps them.

    >>> annotated = clonelink.annotate(repertoire[["sequence_id", "sequence"]])
    >>> mutated = annotated[annotated.v_identity < 0.98]
    """
    files = {"output": output, "failed": failed, "force": force}
    return annotation_frame(reads, options, files, sample_sheet=sample_sheet, columns=columns, threads=threads)
