"""Stands in for Change-O's DefineClones.py, by mapping its flags and habits onto our options.

docs/immcantation.md lists the habits. No other module knows of that tool's ways.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from clonelink.airr.writer import write_rows
from clonelink.clones.hierarchical import Hierarchical
from clonelink.clones.pipeline import group
from clonelink.errors import OptionError
from clonelink.germline.options import LOCI
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ChainOptions
from clonelink.resources import thread_count
from clonelink.tables.outputs import Outputs
from clonelink.workflows.changeo_files import format_record, log_records, output_layout, output_path
from clonelink.workflows.clones import FAILED_ROWS, GROUPED_ROWS

_NORMALIZE = {"len": "length", "mut": "mutations", "none": "none"}


@dataclass(frozen=True, kw_only=True)
class Flags:
    """Under that tool's names."""

    inputs: Sequence[Path]
    outputs: Sequence[Path]
    outdir: Path | None
    outname: str | None
    gzip_output: bool
    log: Path | None
    failed: bool
    format: str
    nproc: int | None
    sf: str | None
    vf: str | None
    jf: str | None
    gf: tuple[str, ...]
    mode: str
    act: str
    model: str
    dist: float
    norm: str
    sym: str
    link: str
    maxmiss: int
    force: bool = False

    def __post_init__(self) -> None:
        if self.outputs and (self.failed or self.outdir or self.outname):
            raise OptionError("-o cannot be used with --failed, --outdir or --outname")
        if self.outputs and len(self.outputs) != len(self.inputs):
            raise OptionError("-o needs one name for each file of -d")
        if len(self.inputs) > 1 and (self.outname or self.log):
            raise OptionError("--outname and --log cannot be used with several inputs")

    @property
    def legacy(self) -> bool:
        return self.format == "changeo"

    @property
    def fields(self) -> tuple[str, str, str]:
        """The columns of the compared sequence, the V calls and the J calls."""
        case = str.upper if self.legacy else str.lower
        return self.sf or case("junction"), self.vf or case("v_call"), self.jf or case("j_call")

    def chain_options(self) -> ChainOptions:
        compared = "junction" if self.fields[0] == "JUNCTION" else self.fields[0]
        return ChainOptions(
            sequence_column=compared,
            max_ambiguous=self.maxmiss,
            gene_calls="first" if self.act == "first" else "all",
            gene_level=self.mode,
            group_by=self.gf,
            # It knows nothing of loci, duplicate genes, subjects or cells.
            locus=LOCI,
            keep_mixed_loci=True,
            fold_duplicates=False,
            pool_subjects=True,
            cells=False,
            imgt_names_only=True,
            same_length_in=() if compared == "junction" else ("junction",),
        )

    def method(self) -> Hierarchical:
        return Hierarchical(
            threshold=self.dist,
            linkage=self.link,
            distance=self.model,
            normalize=_NORMALIZE[self.norm],
            symmetry=self.sym,
            pad_codons=True,
        )


def stand_in(flags: Flags, show: Callable[[str], object]) -> None:
    """Each input on its own. `show` gets the records that the tool prints."""
    with Outputs("define-clones", flags.inputs, force=flags.force) as outputs:
        if flags.outdir:
            outputs.folder(flags.outdir)
        for path, named in zip_longest(flags.inputs, flags.outputs):
            show(format_record(_opening_record(path, flags)))
            show(format_record(_define_in_file(path, named, flags, outputs).items()))


def _define_in_file(path: Path, named: Path | None, flags: Flags, outputs: Outputs) -> dict[str, object]:
    """Returns the closing record."""
    inputs = Inputs.of(path, columns={"v_call": flags.fields[1], "j_call": flags.fields[2]}, threads=flags.nproc)
    options, method = flags.chain_options(), flags.method()
    for conflict in method.distance_conflicts(options):
        raise OptionError(conflict)
    chains = inputs.read(options)
    grouping = group(chains, method, inputs.threads)
    passed = grouping.clone_ids > 0

    def path_for(label: str) -> Path:
        return output_path(
            path, label, folder=flags.outdir, name=flags.outname, legacy=flags.legacy, gzip=flags.gzip_output
        )

    if named and flags.gzip_output and named.suffix != ".gz":
        named = named.with_name(f"{named.name}.gz")
    pass_path = named or path_for("clone-pass")
    column, sources = "CLONE" if flags.legacy else "clone_id", chains.repertoire.sources
    files = [outputs.create(pass_path, GROUPED_ROWS)] if passed.any() else []  # a file with no rows is not created
    if flags.failed and not passed.all():
        files.append(outputs.create(path_for("clone-fail"), FAILED_ROWS))
    routes = np.where(passed, 0, int(passed.any())).astype(np.int32)
    layout = output_layout(sources[0], column, legacy=flags.legacy)
    write_rows(sources, {column: grouping.clone_ids}, files, inputs.threads, routes=routes, layout=layout)
    if flags.log:
        outputs.create(flags.log, "a log").write("".join(log_records(grouping)))
    counts = {"CLONES": grouping.clone_ids.max(), "RECORDS": len(passed), "PASS": passed.sum(), "FAIL": (~passed).sum()}
    return {"OUTPUT": pass_path.name if passed.any() else None, **counts, "END": "DefineClones"}


def _opening_record(path: Path, flags: Flags) -> list[tuple[str, object]]:
    return [
        ("START", "DefineClones"),
        ("FILE", path.name),
        *zip(("SEQ_FIELD", "V_FIELD", "J_FIELD"), flags.fields, strict=True),
        ("MAX_MISSING", flags.maxmiss),
        ("GROUP_FIELDS", ",".join(flags.gf) or None),
        ("ACTION", flags.act),
        ("MODE", flags.mode),
        ("DISTANCE", flags.dist),
        ("LINKAGE", flags.link),
        ("MODEL", flags.model),
        ("NORM", flags.norm),
        ("SYM", flags.sym),
        ("NPROC", thread_count(flags.nproc)),
    ]
