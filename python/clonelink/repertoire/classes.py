"""Classes: the rows whose junctions are compared with each other, by subject, genes and junction length.

Relatives inherit their V gene, J gene and junction length, so comparing only within classes skips nearly all pairs. A
row with an ambiguous call stands for every (V, J) pair that it allows, and brings those pairs' rows into one class.

Aligners confuse V genes, but only those of one family, such as IGHV3. A call that names genes of two families ties them
into one territory, and under no method does a clone leave its territory.
"""

from collections.abc import Sequence

import numpy as np

from clonelink import _core
from clonelink.arrays import Codes, Groups, factorize, group_numbers
from clonelink.germline.calls import gene_pairs
from clonelink.repertoire.chains import BASES, Chains


def scope_of(chains: Chains, across: Sequence[str] = ()) -> list[Codes]:
    """The members' values that a clone never spans, genes aside. The columns in `across` are left out."""
    options, repertoire = chains.options, chains.repertoire
    columns = [repertoire.label(name).codes for name in options.group_by if name not in across]
    if "junction_length" not in across:
        columns.append(chains.lengths)
    if len(options.locus) > 1:
        columns.append(chains.loci)
    if not options.pool_subjects and "subject_id" not in across:
        columns.append(chains.subjects)
    columns += [_core.clones.inspect(repertoire.texts[name], BASES, threads=1)[0] for name in options.same_length_in]
    return [column[chains.members] for column in columns]


def find_classes(chains: Chains, across: Sequence[str] = ()) -> Groups:
    """Each member's class: within a scope, the connected components of the rows that share a (V, J) pair."""
    members, scope = chains.members, scope_of(chains, across)
    kinds, firsts = factorize(chains.v.codes[members], chains.j.codes[members], *scope)
    kind_of_pair, v, j = gene_pairs(chains.v, chains.j, members[firsts])
    pairs, pair_firsts = factorize(v, j, *(column[firsts][kind_of_pair] for column in scope))
    roots = _core.rows.components(len(firsts), kind_of_pair, kind_of_pair[pair_firsts][pairs])
    return np.take(group_numbers(roots), kinds)


def find_families(chains: Chains) -> Groups:
    """For each member, its scope and the family of its first V gene."""
    return group_numbers(chains.v.families()[chains.members], *scope_of(chains, ["junction_length"]))


def find_territories(chains: Chains, classes: Groups) -> Groups:
    """For each member. `classes` has the members' classes."""
    families = find_families(chains)
    class_numbers, firsts = factorize(classes)
    return group_numbers(_core.rows.components(families.max() + 1, families, families[firsts][class_numbers])[families])
