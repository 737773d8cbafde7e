"""Settles each row's subject, sample and cell: once, for every job and for files and frames alike.

It takes two steps. Whatever only the boundary between two files says is first written into `subject_id` and
`sample_id`. From then on the columns alone decide. So an output, a shard or a frame that holds several files means just
what those files meant.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from clonelink.airr.columns import Columns, Needs
from clonelink.airr.layouts.roles import LIBRARY, SAMPLE, SUBJECT
from clonelink.airr.source import REPLACED, Source
from clonelink.arrays import Categories, Codes, Mask, Rows, distinct_in_each, factorize, ids_by_appearance
from clonelink.errors import OptionError
from clonelink.germline.isotypes import first_isotypes
from clonelink.progress import step
from clonelink.repertoire.barcodes import find_barcodes, library_boundaries
from clonelink.repertoire.options import ClassOptions, SubjectOptions
from clonelink.repertoire.subject_columns import choose_subject_column
from clonelink.repertoire.unique_ids import with_unique_ids
from clonelink.tables.arrow import texts_at_sorted

ISOTYPE_NEEDS = Needs(labels=("c_call", "isotype"))
WRITING_NEEDS = Needs(labels=("v_call",), keys=("cell_id",), writes_rows=True)


@dataclass(frozen=True)
class Repertoire(Columns):
    """Columns whose subjects, samples and cells are settled. Only `settle` makes one."""

    subjects: Categories  # empty for a row that names none
    samples: Categories  # a sample is one of these names within one subject
    cells: Codes | None  # a number from 1 for each cell and 0 for a bulk row; None if no row has a barcode
    subject_columns: Collection[str] = ()  # the inputs' own names for those that gave the subjects

    def isotypes(self) -> Categories:
        """Each row's, if the columns were read with ISOTYPE_NEEDS."""
        return first_isotypes(*map(self.label, ISOTYPE_NEEDS.labels))

    def part(self, rows: Rows, texts: Collection[str]) -> "Repertoire":
        """These sorted rows, with only these texts, to compute on. They have no sources, so they cannot be written."""
        return Repertoire(
            self.name,
            sources=(),
            files=self.files.at(rows),
            labels={name: column.at(rows) for name, column in self.labels.items()},
            keys={},
            texts={name: texts_at_sorted(self.texts[name], rows) for name in texts},
            subjects=self.subjects.at(rows),
            samples=self.samples.at(rows),
            cells=None,
        )


def subject_needs(sources: Sequence[Source]) -> Needs:
    others = (*SUBJECT.among(_names_in(sources)), REPLACED + "subject_id")
    return Needs(
        labels=("subject_id", "sample_id", *others, *_other_samples(sources)),
        cell_labels=tuple(_libraries(sources)),
    )


def _names_in(sources: Sequence[Source]) -> list[str]:
    return [name for source in sources for name in (*source.table.header, *source.constants)]


def _other_samples(sources: Sequence[Source]) -> list[str]:
    """The columns beside sample_id within whose values an id is unique."""
    return [
        *(name for name in SAMPLE.among(_names_in(sources)) if name != "sample_id"),
        REPLACED + "sample_id",
        "repertoire_id",
    ]


def _libraries(sources: Sequence[Source]) -> list[str]:
    return ["library", *LIBRARY.among(_names_in(sources))]


def resolve(read: Columns, options: ClassOptions) -> Repertoire:
    """From columns that were read with `subject_needs`. Stops if they leave open which rows are of one subject."""
    repertoire = settle(read, options, options.group_by)
    repertoires = repertoire.label("repertoire_id").values[1:]
    is_settled = repertoire.subjects.codes.any() or options.pool_subjects or "repertoire_id" in options.group_by
    if len(repertoires) > 1 and not is_settled:
        raise OptionError(
            f"{repertoire.name}: {len(repertoires)} values of repertoire_id and no subject_id, so it is unclear "
            "whether they come from one subject; say so with --pool-subjects or --column subject_id=repertoire_id"
        )
    return repertoire


@step("Settle subjects, samples and cells")
def settle(read: Columns, options: SubjectOptions, group_by: Sequence[str] = ()) -> Repertoire:
    """All that can be settled before it is known whether the rows will be pooled."""
    columns, subject_columns = choose_subject_column(read, pooled=options.pool_subjects)
    columns, barcodes = find_barcodes(name_after_files(columns, options))
    subjects, samples = columns.label("subject_id"), columns.label("sample_id")
    cells = None
    if barcodes.any() or columns.fingerprints:
        others = library_boundaries(
            columns, barcodes, [*_other_samples(read.sources), *_libraries(read.sources), *group_by]
        )
        if barcodes.any():
            cells = ids_by_appearance(barcodes, *(column.codes for column in others)) if others else barcodes
        columns = with_unique_ids(columns, [samples, *others, subjects])
    return Repertoire(**vars(columns), subjects=subjects, samples=samples, cells=cells, subject_columns=subject_columns)


def name_after_files(columns: Columns, options: SubjectOptions) -> Columns:
    """Fill `subject_id` and `sample_id` from the files' names, where the rows of two files would pass for one."""
    files, subjects = columns.files, columns.label("subject_id")
    several_files = files.codes[0] != files.codes[-1]
    if not (several_files or options.subject_per_file):
        return columns
    file_has_subjects = np.zeros(len(files.values), bool)
    file_has_subjects[files.codes[subjects.codes > 0]] = True
    nameless = ~file_has_subjects[files.codes]
    if options.subject_per_file:
        columns = _with_file_names(columns, "subject_id", nameless | _in_several_files(subjects.codes, files.codes))
    elif nameless.any() and not options.pool_subjects:
        raise OptionError(
            f"{files[int(nameless.argmax())]}: no subject_id, so it is unclear whether the files come from one "
            "subject; say so with --pool-subjects, --subject-per-file or --sample-sheet"
        )
    return _with_file_names(columns, "sample_id", several_files & (columns.label("sample_id").codes == 0))


def short_names(paths: Sequence[str]) -> list[str]:
    """The shortest names that tell files apart: without extension or folders, then with as many as it takes."""
    stems = [PurePath(re.sub(r"\.(gz|bz2|xz|zst)$", "", path)) for path in paths]
    for spelled in ([stem.with_name(stem.stem) for stem in stems], list(map(PurePath, paths))):
        for depth in range(1, max(len(path.parts) for path in spelled) + 1):
            names = [str(PurePath(*path.parts[-depth:])) for path in spelled]
            if len(set(names)) == len(names):
                return names
    return list(paths)


def _in_several_files(names: Codes, files: Codes) -> Mask:
    files_with_name = distinct_in_each(names, files)
    return (names > 0) & (files_with_name[names] > 1)


def _with_file_names(columns: Columns, name: str, where: Mask) -> Columns:
    """These rows' values become their file's name or, if they have one, file/value."""
    if not where.any():
        return columns
    old, files = columns.label(name), columns.files
    file_names = ["", *short_names(files.values[1:])]
    kinds, firsts = factorize(files.codes[where], old.codes[where])
    values, uses = list(old.values), Counter(old.values)
    for row in np.flatnonzero(where)[firsts]:
        value = "/".join(filter(None, (file_names[files.codes[row]], old[row])))
        uses[value] += 1  # another file's rows may go by this name already
        values.append(value if uses[value] == 1 else f"{value} ({uses[value]})")
    codes = old.codes.copy()
    codes[where] = len(old.values) + kinds
    return columns.with_filled(name, Categories(codes, values), where)
