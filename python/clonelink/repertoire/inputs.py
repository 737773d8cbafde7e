"""The one way from files or a frame to a repertoire."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from clonelink.airr.columns import Needs
from clonelink.airr.layouts.advice import with_advice
from clonelink.airr.layouts.recognition import recognising
from clonelink.airr.opening import open_sources
from clonelink.airr.reader import read_sources
from clonelink.airr.sample_sheet import Input, read_sample_sheet
from clonelink.airr.source import Source
from clonelink.annotation.options import AnnotationOptions
from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.repertoire.chains import Chains, needs_for_chains, select_chains
from clonelink.repertoire.checks import check_chains, check_renames, refuse_hidden_libraries
from clonelink.repertoire.options import ChainOptions, ClassOptions
from clonelink.repertoire.subjects import WRITING_NEEDS, Repertoire, resolve, subject_needs
from clonelink.repertoire.understood import describe_input, describe_new_ids, describe_pooling
from clonelink.resources import thread_count
from clonelink.tables.open_table import checked
from clonelink.tables.table import HeaderError
from clonelink.tables.typed import FrameTable

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

FilesOrFrame: TypeAlias = "FilePath | Sequence[FilePath] | pd.DataFrame"


@dataclass(frozen=True)
class Inputs:
    """What a job is to read. Nothing but a sample sheet has been opened yet."""

    files: Sequence[Input]
    frame: "pd.DataFrame | None"
    sample_sheet: Path | None
    renames: Mapping[str, str]  # AIRR name to the input's
    threads: int
    genes: AnnotationOptions = field(default_factory=AnnotationOptions)  # for those that are reads

    @classmethod
    def of(
        cls,
        inputs: FilesOrFrame = (),
        *,
        sample_sheet: FilePath | None = None,
        columns: Mapping[str, str] | None = None,
        threads: int | None = None,
    ) -> Self:
        if not isinstance(columns, Mapping | None):
            raise OptionError(f"columns must map AIRR names to the input's, as a dict, not {columns!r}")
        renames, threads = columns or {}, thread_count(threads)
        if not isinstance(inputs, str | os.PathLike) and hasattr(inputs, "columns"):  # told without importing pandas
            return cls((), inputs, None, renames, threads)  # type: ignore[arg-type]
        paths = as_paths(inputs)
        if bool(paths) == bool(sample_sheet):
            raise OptionError("give either input files or --sample-sheet")
        if sample_sheet:
            return cls(read_sample_sheet(Path(sample_sheet)), None, Path(sample_sheet), renames, threads)
        return cls([Input(path) for path in paths], None, None, renames, threads)

    def with_genes(self, options: Mapping[str, Any]) -> Self:
        return replace(self, genes=AnnotationOptions.pick(options))

    def paths(self) -> list[Path | None]:
        """Every file that is read, so that no output replaces one."""
        return [*(listed.path for listed in self.files), self.sample_sheet]

    def open(self, required: Sequence[str]) -> list[Source]:
        """Find each table's header and format, by the columns that it must have."""
        if self.frame is None:
            return open_sources(self.files, required, self.renames, self.genes)
        table = FrameTable(self.frame)
        try:
            return [Source.of(checked(table, recognising(required, self.renames)), self.renames)]
        except HeaderError as error:
            raise with_advice(error, table.name) from None

    def read(
        self,
        options: ChainOptions,
        extra: Needs | None = None,
        *,
        writes_rows: bool = False,
        view: Callable[[Source], Source] | None = None,
    ) -> Chains:
        """The rows as chains, with the `extra` columns too. Give `writes_rows` if `write_rows` will follow.

        A `view` shows each source otherwise than it is.
        """
        needs = needs_for_chains(options) | (extra or Needs()) | (WRITING_NEEDS if writes_rows else Needs())
        digested = (name for digest in needs.digests for name in digest.columns)
        check_renames(self.renames, [*needs.required, *needs.labels, *needs.keys, *needs.texts, *digested])
        from_file_names = ("subject_id",) if options.subject_per_file else ()
        sources = self.open([name for name in needs.required if name not in from_file_names])
        sources = list(map(view, sources)) if view else sources
        repertoire = load_repertoire(sources, needs, options, self.threads)
        chains = select_chains(repertoire if options.cells else replace(repertoire, cells=None), options, self.threads)
        if options.imgt_names_only:  # define-clones says and refuses only what its model does
            return chains
        refuse_hidden_libraries(chains, self.threads)
        if len(chains.members):
            check_chains(chains)
            for line in (describe_input(chains), *describe_new_ids(repertoire.sources), *describe_pooling(chains)):
                logger.info(line)
        return chains


def load_repertoire(sources: Sequence[Source], needs: Needs, options: ClassOptions, threads: int) -> Repertoire:
    return resolve(read_sources(sources, needs | subject_needs(sources), threads), options)


def as_paths(given: FilePath | Sequence[FilePath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]
