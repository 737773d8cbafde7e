"""The files behind --keep-ids and --id-changes."""

from pathlib import Path

from clonelink.airr.columns import Needs
from clonelink.clones.pipeline import Grouping
from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.repertoire.options import ChainOptions
from clonelink.runs.ids import MATCHING_NEEDS, EarlierRun
from clonelink.tables.outputs import OutputFile, Outputs
from clonelink.tables.results import write_table


class IdKeeper:
    """Without an earlier output it does nothing."""

    def __init__(self, keep_ids: "FilesOrFrame | None", id_changes: FilePath | None, inputs: Inputs) -> None:
        if id_changes and keep_ids is None:
            raise OptionError("--id-changes compares with an earlier output; name it with --keep-ids")
        self._earlier = None
        if keep_ids is not None:
            self._earlier = Inputs.of(keep_ids, columns=inputs.renames, threads=inputs.threads)
        self._id_changes = id_changes
        self._run: EarlierRun | None = None
        self._file: OutputFile | None = None

    def paths(self) -> list[Path | None]:
        return self._earlier.paths() if self._earlier else []

    def prepare(self, outputs: Outputs, options: ChainOptions) -> Needs:
        """Claim the file of changes and read the earlier output. Returns what to read of the new input."""
        if self._earlier is None:
            return Needs()
        if self._id_changes:
            self._file = outputs.create(self._id_changes, "changes of ids")
        self._run = EarlierRun(self._earlier, options)
        return MATCHING_NEEDS

    def renumber(self, grouping: Grouping) -> Grouping:
        if self._run is None:
            return grouping
        renumbering = self._run.renumber(grouping)
        if self._file:
            write_table(self._file, renumbering.changes)
        return renumbering.grouping
