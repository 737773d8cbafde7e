"""How each hit relates to its query."""

from collections.abc import Sequence

import numpy as np

from clonelink import _core
from clonelink.arrays import Groups, group_numbers, group_sizes
from clonelink.describe.texts import texts_at
from clonelink.matching.domains import VGenes
from clonelink.matching.queries import Query
from clonelink.matching.search import Hits, genes_fit
from clonelink.matching.targets import Targets
from clonelink.repertoire.given_clones import encode_ids
from clonelink.tables.arrow import as_integers, as_numbers, as_texts, lengths_of
from clonelink.tables.results import ResultTable


class HitColumns:
    """There may be too many hits to spell them all out at once, so the columns are made for a span of them."""

    def __init__(self, hits: Hits, queries: Sequence[Query], names: Sequence[str], targets: Targets) -> None:
        self._hits, self._names = hits, as_texts(names)
        self._sought = as_texts([query.sought.cdr3 for query in queries])
        distinct, self._of_chains = np.unique(hits.chains, return_inverse=True)
        self._found = texts_at(targets.cdr3s, distinct)

        genes = [query.sought.v for query in queries]
        unnamed = [at for at in np.unique(hits.queries).tolist() if queries[at].sought.domain and not genes[at]]
        reference = VGenes(targets.v.names) if unnamed else None
        for at in unnamed:
            if reference and (domain := queries[at].sought.domain):
                genes[at] = reference.closest(domain)
        is_known = np.array(list(map(bool, genes)))[hits.queries] & (targets.v.codes[hits.chains] > 0)
        self._same_v = is_known * (1 + genes_fit(genes, hits.queries, targets.v, hits.chains)).astype(np.int8)

        self._in_clone = {}
        if "clone_id" in targets.repertoire.texts:
            has_clone, clones = _clones_of(targets)
            counts = group_sizes(clones)[hits.chains], group_sizes(group_numbers(clones[hits.chains], hits.queries))
            counts = tuple((each * has_clone[hits.chains]).astype(np.int32) for each in counts)
            self._in_clone = dict(zip(("clone_rows", "clone_hits"), counts, strict=True))

    def at(self, span: slice) -> ResultTable:
        hits = self._hits
        queries, equal = hits.queries[span], hits.equal[span]
        sought, found = texts_at(self._sought, queries), texts_at(self._found, self._of_chains[span].astype(np.int32))
        lengths = lengths_of(sought)
        columns = {
            "query_id": texts_at(self._names, queries),
            "identity": as_numbers(equal / lengths),
            "mismatches": as_integers(lengths - equal),
            "query_cdr3_aa": sought,
            "differences": _core.matching.differences(sought, found),
            "same_v_gene": _core.rows.take(["", "F", "T"], self._same_v[span].astype(np.int32)),
        }
        if hits.light_identities is not None:
            columns["identity_light"] = as_numbers(hits.light_identities[span])
        return columns | {name: as_numbers(each[span], each[span] > 0) for name, each in self._in_clone.items()}


def _clones_of(targets: Targets) -> tuple[np.ndarray, Groups]:
    """For each chain: whether it has a clone, and that clone's chains of its locus. Ids may recur in another file."""
    repertoire = targets.repertoire
    ids = encode_ids(repertoire.texts["clone_id"])[0]
    rows = targets.rows_of(np.arange(len(targets.lengths), dtype=np.int32))
    clones = group_numbers(ids, repertoire.subjects.codes, repertoire.files.codes)[rows]
    return ids[rows] > 0, group_numbers(clones, targets.v.loci())
