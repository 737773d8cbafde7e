"""The antibodies to search for, from a table as papers and databases publish them.

Such tables agree on nothing. A row may give a CDR3 by any convention or a whole chain, and the light chain may stand in
the same row, in the same sequence or in a row of its own.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from clonelink.errors import DataError
from clonelink.matching.domains import Domain, domains_in
from clonelink.matching.forms import Form
from clonelink.matching.headings import Heading
from clonelink.matching.query_table import Genes, QueryTable

logger = logging.getLogger(__name__)

_CHAIN_WORD = r"(?:heavy|light|kappa|lambda|(?:v|ig)?[hlk]c?)(?:[\W_]*(?:chain|aa|nt))*"
_CHAIN_IN_NAME = re.compile(rf"[\W_]*{_CHAIN_WORD}\W*$|^{_CHAIN_WORD}[\W_]+", re.IGNORECASE)


@dataclass(frozen=True)
class Chain:
    cdr3: str = ""
    lacks: int = 0  # residues at the start of IMGT's CDR3
    v: Genes = ()  # the genes that a hit may have; any, if there are none
    j: Genes = ()
    domain: Domain | None = None  # if it was given whole

    @property
    def is_light(self) -> bool:
        return not self.domain.is_heavy if self.domain else any(gene[:3] in ("IGK", "IGL") for gene in self.v)


@dataclass(frozen=True)
class Query:
    name: str
    sought: Chain  # the heavy one, if it has both
    light: Chain | None = None
    cell: str = ""


def make_queries(table: QueryTable, forms: Mapping[Heading, Form]) -> list[Query]:
    """`forms` has the convention of each column of CDR3s. Says what was understood."""
    cdr3s = {heading: loops.cut(forms[heading]) for heading, loops in table.loops.items()}
    queries = _paired([query for row in range(table.rows) for query in _of_row(table, cdr3s, row)])
    unusable = [query.name for query in queries if not query.sought.cdr3]
    if len(unusable) == len(queries):
        raise DataError(
            f"{table.name}: no query has a CDR3, as amino acids or as bases in frame, or a chain that is whole from "
            "the third framework to the fourth"
        )
    logger.info(f"{table.name}: {_understood(table, forms, queries)}")
    if unusable:
        logger.warning(f"{table.name}: queries without a usable CDR3: {len(unusable):,}, such as {unusable[0]}")
    return queries


def _of_row(table: QueryTable, cdr3s: Mapping[Heading, list[tuple[str, int]]], row: int) -> Iterator[Query]:
    """One, unless the row has the two heavy chains of a bispecific antibody."""
    texts = {heading.kind: column[row] for heading, column in reversed(table.texts.items())}
    name, cell = texts.get("name") or f"row {row + 1}", texts.get("cell", "")

    def given(is_light: bool) -> Chain:
        def first_genes(kind: str) -> Genes:
            own = (genes[row] for key, genes in table.genes.items() if (key.kind, key.is_light) == (kind, is_light))
            return next(filter(None, own), ())

        loops = (loops[row] for key, loops in cdr3s.items() if key.is_light == is_light and loops[row][0])
        return Chain(*next(loops, ("", 0)), first_genes("v"), first_genes("j"))

    heavy, light = given(is_light=False), given(is_light=True)
    domains: dict[str, Domain] = {}
    for heading, sequences in table.chains.items():
        known = light if heading.is_light else heavy
        if sequences[row] and (heading.kind == "cdr3" or not (known.cdr3 and known.v)):
            found = domains_in(sequences[row])
            domains = domains | {domain.cdr3: domain for domain in found} | domains
            if found and heading.kind == "cdr3":  # a whole chain, and no loop of cattle
                heavy, light = (replace(each, cdr3="", lacks=0) if each is known else each for each in (heavy, light))
    heavies, lights = ([each for each in domains.values() if each.is_heavy == wanted] for wanted in (True, False))
    if lights and not heavies and not any(heading.is_light for heading in (*table.chains, *table.loops)):
        heavies, lights = lights, []  # a light chain in a row of its own, to which the row's genes belong

    def completed(own: Chain, found: list[Domain]) -> list[Chain]:
        if own.cdr3 or not found:
            return [replace(own, domain=found[0]) if found else own]
        first, *others = found
        return [replace(own, cdr3=first.cdr3, domain=first), *(Chain(each.cdr3, domain=each) for each in others)]

    partners = completed(light, lights)
    for arm, sought in enumerate(completed(heavy, heavies)):
        partner = partners[arm if arm < len(partners) else 0]
        own_name = f"{name} ({arm + 1})" if arm else name
        if sought.cdr3 or not partner.cdr3 or sought.v:
            yield Query(own_name, sought, partner if partner.cdr3 or partner.v else None, cell)
        else:
            yield Query(own_name, partner)


def _paired(queries: list[Query]) -> list[Query]:
    """A heavy and a light chain in rows of their own are one antibody if only they share a cell or a name."""
    if not any(query.sought.is_light for query in queries):
        return queries
    namesakes = defaultdict(list)
    for place, query in enumerate(queries):
        namesakes[query.cell or _CHAIN_IN_NAME.sub("", query.name[-200:])].append(place)
    joined: dict[int, Query | None] = {}
    for stem, places in namesakes.items():
        if len(places) != 2:
            continue
        first, second = sorted(places, key=lambda place: queries[place].sought.is_light)
        heavy, light = queries[first], queries[second]
        if light.sought.is_light and not heavy.sought.is_light and heavy.sought.cdr3 and not heavy.light:
            name = heavy.name if heavy.cell or heavy.name == light.name else stem or heavy.name
            joined |= {first: Query(name, heavy.sought, light.sought), second: None}
    return list(filter(None, (joined.get(place, query) for place, query in enumerate(queries))))


def _understood(table: QueryTable, forms: Mapping[Heading, Form], queries: list[Query]) -> str:
    meanings = chain(
        ((heading, f"{heading.kind}s") for heading in table.texts),
        ((heading, str(form)) for heading, form in forms.items()),
        ((heading, "whole chains") for heading in table.chains),
        ((heading, f"{heading.kind.upper()} genes") for heading in table.genes),
    )
    read = [f"{heading.column} as {'light ' * heading.is_light}{meaning}" for heading, meaning in meanings]
    paired = sum(query.light is not None for query in queries)
    return f"{len(queries):,} queries, {paired:,} with a light chain; reading {', '.join(read)}"
