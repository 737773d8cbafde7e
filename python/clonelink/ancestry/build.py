"""Runs the kernel over the clones, a batch at a time, and makes the tables of each batch.

The sequences of a million rows' ancestors and nodes are too many to hold, so a batch is written and then dropped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.ancestry.descendants import Descendants, made_unique
from clonelink.ancestry.genotypes import GenotypeTable
from clonelink.ancestry.models import gene_knowledge, mutation_model
from clonelink.ancestry.options import LineageOptions
from clonelink.ancestry.plan import REASONS, Plan, Reason
from clonelink.arrays import Categories, Counts, Groups, Key, Places, commonest, rows_where
from clonelink.germline.isotypes import switch_order
from clonelink.germline.options import LOCI
from clonelink.germline.reference import ALLELES, load_germlines
from clonelink.progress import progress
from clonelink.tables.arrow import as_numbers, spelled_out
from clonelink.tables.results import SHARE_DECIMALS, ResultTable

_BATCH_DESCENDANTS = 1 << 14
_LONGEST_LABEL = 60

# The long columns of text, which hold nothing that a user wrote.
OWN_COLUMNS = (
    *("naive_junction", "naive_junction_aa", "naive_junction_certainty", "naive_alignment", "node", "parent"),
    *("changes", "sequence_alignment", "changes_light", "sequence_alignment_light", "changes_aa", "changes_aa_light"),
    *("naive_sequence", "naive_sequence_aa", "naive_unread"),
)
REGIONAL_COUNTS = ("mu_count_cdr_r", "mu_count_cdr_s", "mu_count_fwr_r", "mu_count_fwr_s")


@dataclass(frozen=True)
class Batch:
    lineages: ResultTable  # a row for each chain
    first_chain: int
    nodes: ResultTable
    trees: Groups  # the clones that have one
    newick: list[str]  # with every sequence at a tip
    compact_newick: list[str]  # with just the nodes of `nodes`
    first_nodes: Places  # of each tree in `nodes`, and one more for the end
    parents: Places  # of each node, counted within its tree; -1 at the root
    sampled: Places  # the descendants of the trees' first chains
    sampled_nodes: Places  # and their places in `nodes`


class Builder:
    def __init__(self, descendants: Descendants, plan: Plan, options: LineageOptions, threads: int) -> None:
        self.descendants, self.plan, self._threads = descendants, plan, threads
        self.abundances = descendants.abundances()
        aligned = descendants.aligned
        self.places = np.full(len(descendants.rows) + 1, -1, np.int32)  # among the kernel's rows; the last is for -1
        self.places[aligned] = np.arange(len(aligned))
        # Names for files and nodes, in letters that neither a file system nor Newick objects to.
        wanted = rows_where(plan.reasons == Reason.NONE).tolist()
        safe = made_unique(
            [re.sub(r"^[.-]|[^A-Za-z0-9_.-]", "_", descendants.ids[clone])[:_LONGEST_LABEL] for clone in wanted]
        )
        self.labels = dict(zip(wanted, safe, strict=True))
        germlines = load_germlines(options.germlines)
        self.genotypes = GenotypeTable(descendants.genotype, germlines)
        self._allele_calls = descendants.chains.all.plain_calls("v_call", ALLELES).at(descendants.places).spelled()
        self.kernel = _core.ancestry.Clones(
            descendants.alignments,
            rows=descendants.places[aligned],
            mutations=descendants.mutations,
            genotype=descendants.genotype.kernel,
            in_genotype=descendants.in_genotype,
            chains=plan.chains[aligned],
            partners=self.places[plan.partners[aligned]],
            abundances=self.abundances[aligned],
            isotypes=switch_order(descendants.isotypes())[aligned],
            first_chains=plan.first_chains,
            loci=plan.loci,
            labels=[self.labels.get(clone, "") for clone in range(len(descendants.ids))],
            genes=gene_knowledge(germlines, np.unique(plan.loci).tolist()),
            mutation_model=mutation_model(),
        )
        self._has_light = bool((plan.partners >= 0).any())
        # Each descendant's mutations, and the sites compared.
        self.mutations, self.sites = np.zeros((2, len(descendants.rows)), np.int32)
        self.mutations[aligned], self.sites[aligned] = descendants.mutations.counts(), descendants.mutations.sites()
        self._has_unmutated_v = np.zeros(len(descendants.rows), bool)
        self._has_unmutated_v[aligned] = descendants.mutations.v_counts() == 0

    def batches(self) -> Iterator[Batch]:
        """In the order of the clones. Afterwards the kernel knows every row's node and mutations."""
        clones = self.descendants.clones
        order = np.argsort(clones, kind="stable").astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(np.bincount(clones))])
        edges = np.unique(np.searchsorted(starts, [*range(0, len(clones), _BATCH_DESCENDANTS), len(clones)])).tolist()
        with progress("Building lineages", len(clones)) as advance:
            for begin, end in pairwise(edges):
                yield self._batch(begin, end, order[starts[begin] : starts[end]])
                advance(starts[end] - starts[begin])

    def _batch(self, begin: int, end: int, inside: Places) -> Batch:
        descendants, plan = self.descendants, self.plan
        of_clones, of_chains, of_nodes = self.kernel.build(begin, end, self._threads)
        numbers = self.kernel.row_numbers(self.places[inside])
        node_counts = of_clones["nodes"]
        first_nodes = np.concatenate([[0], np.cumsum(node_counts)]).astype(np.int32)
        sampled = inside[numbers["node"] >= 0]
        sampled_nodes = first_nodes[descendants.clones[sampled] - begin] + numbers["node"][numbers["node"] >= 0]

        clone_of_node = np.repeat(np.arange(end - begin, dtype=np.int32), node_counts)
        rows, abundances = (
            np.bincount(sampled_nodes, weights, len(clone_of_node)).astype(np.int64)
            for weights in (None, self.abundances[sampled])
        )
        nodes = {
            "clone_id": _core.rows.take(descendants.ids[begin:end], clone_of_node),
            "node": of_nodes["name"],
            "parent": of_nodes["parent_name"],
            "mutations": as_numbers(of_nodes["mutations"] + of_nodes["mutations_light"]),
            "rows": as_numbers(rows),
            "abundance": as_numbers(abundances),
            "changes": of_nodes["changes"],
            "sequence_alignment": of_nodes["alignment"],
            "changes_aa": of_nodes["changes_aa"],
            **{name: as_numbers(of_nodes[name]) for name in REGIONAL_COUNTS},
        }
        if self._has_light:
            nodes["mutations_light"] = as_numbers(of_nodes["mutations_light"])
            nodes["changes_light"] = of_nodes["changes_light"]
            nodes["sequence_alignment_light"] = of_nodes["alignment_light"]
            nodes["changes_aa_light"] = of_nodes["changes_aa_light"]
        trees = rows_where(node_counts > 0)
        return Batch(
            lineages=self._lineages(begin, end, inside, of_chains, numbers),
            first_chain=int(plan.first_chains[begin]),
            nodes=nodes,
            trees=trees + begin,
            newick=list(filter(None, of_clones["tipped_newick"].to_pylist())),
            compact_newick=list(filter(None, of_clones["newick"].to_pylist())),
            first_nodes=np.append(first_nodes[trees], first_nodes[-1]),
            parents=of_nodes["parent"],
            sampled=sampled,
            sampled_nodes=sampled_nodes,
        )

    def _lineages(
        self, begin: int, end: int, inside: Places, found: ResultTable, numbers: dict[str, Counts]
    ) -> ResultTable:
        descendants, plan = self.descendants, self.plan
        span = slice(plan.first_chains[begin], plan.first_chains[end])
        chains = plan.chains[inside] - span.start
        one_descendant = inside[np.unique(chains, return_index=True)[1]]
        clones = descendants.clones[one_descendant]
        fitting, measured = np.bincount(chains, numbers["fits"]), np.bincount(chains, self.sites[inside] > 0)
        mutations, silent, sites = (
            np.bincount(chains, each) for each in (self.mutations[inside], numbers["silent"], self.sites[inside])
        )

        def mean(total: Key, count: Key, decimals: int) -> pa.Array:
            return as_numbers(np.round(total / np.maximum(count, 1), decimals), given=measured > 0)

        def usual(column: Categories) -> Categories:
            return Categories(commonest(column, chains, len(clones)), column.values)

        repertoire, rows = descendants.repertoire, descendants.rows[inside]
        subjects = usual(repertoire.subjects.at(rows))
        alleles = self.genotypes.add(
            found["allele"],
            usual(self._allele_calls.at(inside)),
            subjects,
            is_unmutated=np.bincount(chains, self._has_unmutated_v[inside]) > 0,
        )
        reasons = np.where(fitting == 0, Reason.NO_ALIGNMENT, plan.reasons[clones])
        reasons[(fitting == 0) & (np.bincount(chains, descendants.is_orphan[inside]) > 0)] = Reason.UNKNOWN_GENE
        return {
            "clone_id": _core.rows.take(descendants.ids[begin:end], clones - begin),
            "subject_id": spelled_out(subjects),
            "locus": _core.rows.take(["", *LOCI], plan.loci[span]),
            "clone_subgroup": as_numbers(plan.subgroups[span]),
            "v_call": spelled_out(usual(descendants.v.at(inside).spelled())),
            "j_call": spelled_out(usual(descendants.j.at(inside).spelled())),
            "rows": as_numbers(np.bincount(chains)),
            "sequences": as_numbers(plan.sizes[clones]),
            "mu_count": mean(mutations, measured, 2),
            "mu_count_r": mean(mutations - silent, measured, 2),
            "mu_count_s": mean(silent, measured, 2),
            "mu_freq": mean(mutations, sites, SHARE_DECIMALS),
            "tree_mutations": as_numbers(found["tree_mutations"], given=found["tree_mutations"] >= 0),
            "lineage_note": _core.rows.take(REASONS, reasons),
            "naive_junction": found["junction"],
            "naive_junction_aa": found["junction_aa"],
            "naive_junction_errors": as_numbers(np.round(found["expected_errors"], 2), given=fitting > 0),
            "naive_junction_certainty": found["certainty"],
            "naive_alignment": found["alignment"],
            "naive_v_allele": alleles,
            "naive_sequence": found["sequence"],
            "naive_sequence_aa": found["sequence_aa"],
            "naive_sequence_errors": as_numbers(np.round(found["sequence_errors"], 2), given=fitting > 0),
            "naive_unread": found["unread"],
        }
