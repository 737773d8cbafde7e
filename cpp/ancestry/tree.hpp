// A lineage tree: the fewest mutations that lead from the naive ancestor to every sampled sequence.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "ancestry/state_sets.hpp"
#include "core/workers.hpp"

namespace clonelink::ancestry {

struct Taxon {
    States states;
    double abundance = 1;
    int isotype = 0;  // the place of its constant gene along the locus, from 1; 0 if unknown
};

inline int earlier_isotype(int a, int b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

// Minus the log of the relative rate of each change at one site, as [from][to].
using Surprise = std::array<std::array<float, 4>, 4>;

struct Mutation {
    std::int32_t site;
    State from, to;
};

// Node 0 is the root, and a node comes after its parent. Any node may be sampled, and have any number of children.
struct Tree {
    States root;  // unknown only where every taxon is unknown too
    std::vector<std::int32_t> parents;
    std::vector<std::vector<Mutation>> mutations;  // on the branch above each node, by site
    std::vector<std::int32_t> node_of_taxon;
};

// Among the sites that both know.
int count_differences(const States& a, const States& b);

// The least mutated first, since they tend to be the ancestors. Contents settle the rest, never the rows' order.
std::vector<std::int32_t> order_of_taxa(const States& root, const std::vector<Taxon>& taxa);

enum class Effort : std::uint8_t { sketch, full };  // a sketch is a short tree, with no care for ties

// `surprise_at(site)` breaks ties, and is asked only about sites that vary. The order of the taxa does not matter.
Tree build_tree(const States& root, const std::vector<Taxon>& taxa,
                const std::function<Surprise(std::size_t)>& surprise_at, Effort effort, const Workers& workers);

}  // namespace clonelink::ancestry
