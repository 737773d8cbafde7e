// The search for a shortest two-way tree, by Fitch's parsimony.
//
// Sequences are added one by one where they cost least. Then each subtree in turn is cut off and grafted where it costs
// least. Grafts of equal cost are taken too, which leads out of most dead ends.
#pragma once

#include <cstdint>
#include <vector>

#include "ancestry/state_sets.hpp"
#include "core/workers.hpp"

namespace clonelink::ancestry {

// Nodes 0 ... taxa - 1 are the taxa and the next is the root, which has one child. The rest join two nodes.
struct BinaryTree {
    std::vector<std::int32_t> parents;  // -1 at the root
    std::vector<std::int32_t> order;    // every node, after its parent
};

// `tips` has the taxa and then the root. No tree is shorter than `floor`. The search gives up after `patience`
// rounds without a gain.
BinaryTree search_tree(const StateSets& tips, std::size_t taxa, std::size_t sites, int floor, int patience,
                       const Workers& workers);

// A subtree moves among this many of its nearest branches, which makes a round's time linear in a large clone.
constexpr std::size_t kNearestBranches = 1000;

}  // namespace clonelink::ancestry
