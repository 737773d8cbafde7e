"""Describes rows that are grouped already, by clonelink or by any other tool."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories
from clonelink.clones.options import GROUPING_OPTIONS
from clonelink.clones.settings import Settings
from clonelink.describe.abundance import Census
from clonelink.describe.cell_table import CELL_TABLE_NEEDS, CellCensus
from clonelink.describe.clone_table import CLONE_TABLE_NEEDS, CloneTable
from clonelink.describe.options import StudyOptions
from clonelink.describe.study import TABLES, Study, study_needs
from clonelink.errors import OptionError
from clonelink.germline.options import GermlineOptions
from clonelink.options import FilePath, as_flag
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.given_clones import ID_NEEDS, read_clones, refuse_mixed_runs
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ANY_NUMBER, ChainOptions
from clonelink.runs.known import RECORD_NEEDS, NotThisRunError, Run, check_options, check_record
from clonelink.runs.record import RunRecord, count_rows, fingerprint_of
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json
from clonelink.workflows.clone_files import CloneFiles

logger = logging.getLogger(__name__)

_GIVEN_NEEDS = ID_NEEDS | Needs(labels=("clone_note",))
# These say how to read the rows. Any other option of a grouping is a claim about the method.
_READING_OPTIONS = {*ChainOptions.declared(), *GermlineOptions.declared()}
_METHOD_OPTIONS = {name for group in GROUPING_OPTIONS for name in group.declared()} - _READING_OPTIONS


def report_clones(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: FilePath,
    run: FilePath | Mapping[str, Any] | None = None,
    likely_run: Mapping[str, Any] | None = None,
    summary: FilePath | None = None,
    force: bool = False,
) -> None:
    """`run` is a summary, which must fit the clones. A `likely_run` is passed over if it does not."""
    claims_a_method = bool(options.keys() & _METHOD_OPTIONS)
    stored = run or (None if claims_a_method else likely_run)
    record_path = None if stored is None or isinstance(stored, Mapping) else Path(stored)
    record_name = str(record_path or "the summary")
    record = RunRecord.read(record_path) if record_path else RunRecord.from_summary(stored) if stored else None
    if record and record.settings:
        if run:
            _refuse_contradictions(options, record, record_name)
        settings: Settings | None = record.settings
        options = record.settings.as_dict() | dict(options)
    else:
        settings = Settings.from_keywords(options) if claims_a_method else None
    if not all(Path(place).exists() for place in options.get("germlines", ())) and record:
        options = {**options, "germlines": ()}  # a stored run's files need not be here any more
    reading = settings.chains if settings else _any_rows(options)
    method = settings.method if settings else None

    with Outputs("report", [*inputs.paths(), record_path, *(method.paths() if method else ())], force=force) as outputs:
        described = CloneFiles(outputs, {**options, "report": output}, method.name if method else None)
        summary_file = outputs.optional(summary, "the summary of a report")
        needs = (method.needs(reading) if method else Needs()) | described.needs(reading) | RECORD_NEEDS
        chains = inputs.read(reading, needs | _GIVEN_NEEDS)
        if record and not record.has_fingerprint and record.counts.get("subjects") == 1:
            # An earlier release may have seen no subjects in a column that names them today.
            chains = replace(chains, options=replace(reading, pool_subjects=True, subject_per_file=False))
        census = _take_census(chains)
        known: Run | None = None
        try:
            known = check_record(chains, census.row_ids, record, record_name, inputs.threads) if record else None
        except NotThisRunError:
            if run:
                raise
        if claims_a_method and method and not known:
            known = check_options(chains, census.row_ids, method, inputs.threads)
        if known is None:
            logger.info("The method that made these clones is unknown, so the report names none; see --run")
        notes = _notes_of(census)
        described.write(census, notes, known, inputs.threads)
        if summary_file:
            bare = RunRecord(count_rows(census.row_ids, notes), fingerprint_of(chains, census.row_ids))
            write_json(summary_file, (known.record if known else bare).as_summary())


def tabulate_clones(inputs: Inputs, options: Mapping[str, Any]) -> pa.Table:
    study = _read_study(inputs, options, CLONE_TABLE_NEEDS)
    return pa.concat_tables(map(pa.table, CloneTable(study, study.census.ranking).parts()))


def tabulate_cells(inputs: Inputs, options: Mapping[str, Any]) -> pa.Table:
    study = _read_study(inputs, options, CELL_TABLE_NEEDS)
    return pa.table(CellCensus(study.census, _notes_of(study.census)).table(study))


def tabulate_groups(inputs: Inputs, options: Mapping[str, Any]) -> dict[str, pa.Table]:
    study = _read_study(inputs, options, Needs())
    return {name: pa.table(study.table(name)) for name in TABLES}


def _read_study(inputs: Inputs, options: Mapping[str, Any], needs: Needs) -> Study:
    reading, chosen = _any_rows(options), StudyOptions.pick(options)
    genes = GermlineOptions.pick(options)
    needs |= study_needs(reading, chosen, genes.germlines) | _GIVEN_NEEDS
    return Study(_take_census(inputs.read(reading, needs)), chosen, genes, inputs.threads)


def _any_rows(options: Mapping[str, Any]) -> ChainOptions:
    """Whether a junction was too ambiguous has been decided by whoever gave the ids."""
    return ChainOptions.pick({**options, "max_ambiguous": ANY_NUMBER})


def _take_census(chains: Chains) -> Census:
    given = read_clones(chains)
    census = Census(chains, given.ids, given.names)
    refuse_mixed_runs(chains, census.rows, census.clones)
    return census


def _notes_of(census: Census) -> Categories:
    """The table's own. Why another tool gave a row no clone is not ours to guess."""
    return census.chains.repertoire.label("clone_note")


def _refuse_contradictions(options: Mapping[str, Any], record: RunRecord, name: str) -> None:
    assert record.settings
    recorded = record.settings.as_dict()
    declared = {key: option for group in GROUPING_OPTIONS for key, option in group.declared().items()}
    for key in options.keys() & declared.keys() & recorded.keys() - GermlineOptions.declared().keys():
        value = declared[key].checked(key, options[key])
        if value != recorded[key] and not (key == "threshold" and value == record.basis):
            raise OptionError(
                f"{name}: that run had {as_flag(key)} {recorded[key]}, not {value}; --run needs no options"
            )
