"""The methods paragraph, from the options that a run used. Of clones without a known run it claims nothing."""

from clonelink import __version__
from clonelink.describe.abundance import Census
from clonelink.describe.study import Study
from clonelink.repertoire.counts import UNITS
from clonelink.repertoire.options import ChainOptions
from clonelink.runs.known import Run

_UNKNOWN = (
    f"Clones were read from the table's clone_id and described with clonelink {__version__}. "
    "The method that made them is unknown."
)


def methods_paragraph(study: Study, run: Run | None) -> str:
    sentences = _grouping(study.census, run) if run else [_UNKNOWN]
    return " ".join(filter(None, [*sentences, _abundance(study), _traits(study)]))


def counting_rule(census: Census) -> str:
    """How a clone's count is made, as a clause."""
    columns = " or ".join(unit for at, unit in enumerate(UNITS) if unit.endswith("_count") and at in census.units)
    bulk = f"sequence was weighted by its {columns}" if columns else "sequence was counted once"
    if census.has_cells_and_bulk:
        return f"each cell was counted once and, apart from the cells, each bulk {bulk}"
    return "each cell was counted once" if census.in_cell.all() else f"each {bulk}"


def _grouping(census: Census, run: Run) -> list[str]:
    options, method = run.settings.chains, run.settings.method
    linking = method.describe(options, run.record.basis)
    if run.is_of_first_release and method.name == "likelihood":
        linking = "Within each partition, sequences were linked by that release's likelihood method."
    return [
        f"{' and '.join(options.locus)} sequences were grouped into clones with clonelink {run.record.version}.",
        _exclusions(options),
        _classes(options, run.record.counts.get("subjects", 1) > 1),
        linking,
        _cells(census, run),
    ]


def _exclusions(options: ChainOptions) -> str:
    letters = "residues" if options.compares_residues else "bases"
    limit = f"more than {options.max_ambiguous} " if options.max_ambiguous else ""
    unproductive = ", as were those marked unproductive" if options.productive_only else ""
    return (
        f"Sequences without a V call, J call or {options.compared}, or with {limit}ambiguous {letters} in it, "
        f"were left out{unproductive}."
    )


def _classes(options: ChainOptions, several_subjects: bool) -> str:
    level = options.gene_level
    keys = [*options.group_by, f"V {level}", f"J {level}"]
    scope = "pooled across subjects and " if options.pool_subjects and several_subjects else ""
    if several_subjects and not options.pool_subjects:
        keys.insert(0, "subject")
    calls = "using only the first of several calls"
    if options.gene_calls == "all":
        calls = "joining partitions that an ambiguous call connects"
    folded = " and counting duplicate genes as one" if options.fold_duplicates else ""
    return f"The rest were {scope}partitioned by {', '.join(keys)} and {options.compared} length, {calls}{folded}."


def _cells(census: Census, run: Run) -> str:
    sentences, locus = [], run.settings.chains.locus
    leading, partner = ("heavy", "light") if locus == ("IGH",) else (locus[0], "partner")
    if "cells" in run.record.counts:
        unless = "" if run.is_of_first_release else ", unless the input's counts or flags showed one far stronger"
        sentences.append(
            f"Single cells were grouped by their {leading} chain. Unproductive {leading} chains were dropped, and "
            f"cells with several productive ones were left out as doublets{unless}."
        )
    if "heavy_clones" in run.record.counts and len(census.chains.all.lights):
        differed = "V, J or junction length"
        if not (run.settings.method.trusts_light_j or run.is_of_first_release):
            differed = "V, junction length or, unless their junctions were alike, J"
        sentences.append(f"Clones were then split where cells differed in {partner}-chain {differed}.")
    return " ".join(sentences)


def _abundance(study: Study) -> str:
    by = study.breakdown.by
    group = "sample" if by == ("sample_id",) else " and ".join(by) or "subject"
    groups, depths = study.breakdown.groups, study.rarefied.depths
    depth_of_unit = {group.unit: depth for group, depth in zip(groups, depths, strict=True)}
    depth = " or ".join(f"{depth:,.0f} ({unit})" for unit, depth in depth_of_unit.items())
    rarefied = (
        f"Hill numbers of orders 0, 1 and 2 were computed for each {group} after rarefying to a count of {depth}, with "
        "95% intervals for new samples of that depth (after Chao et al. 2014, Ecol Monogr 84:45)."
    )
    return f"For clonal abundance, {counting_rule(study.census)}. {rarefied}"


def _traits(study: Study) -> str:
    if study.traits.mutation_loads is None:
        return ""
    return (
        "Mutation load was the share of V and J bases outside the junction that differed from the germline, without "
        "the changes that many unrelated clones of a subject carried, which were taken for alleles."
    )
