// The way from a clone's naive root to one of its members, found without building the rest of the clone.
#pragma once

#include <cstdint>
#include <vector>

#include "simulation/random.hpp"

namespace clonelink::simulation {

// The first `mutations` mutations of a branch. Members that pass through a branch share them.
struct Step {
    std::uint32_t branch;
    std::uint32_t mutations;
};
using Path = std::vector<Step>;  // from the member back to the root

// Given trees. A node's parent comes before it; -1 is the naive root.
struct Forest {
    std::vector<std::int32_t> parents;
    std::vector<std::uint32_t> mutations;    // on the branch above each node
    std::vector<std::uint32_t> observed;     // nodes that become rows, tree after tree
    std::vector<std::uint32_t> tree_starts;  // into `observed`, with its size at the end

    std::uint32_t trees() const { return tree_starts.empty() ? 0 : static_cast<std::uint32_t>(tree_starts.size() - 1); }
    std::uint32_t members(std::uint32_t tree) const { return tree_starts[tree + 1] - tree_starts[tree]; }
    void trace(std::uint32_t tree, std::uint32_t member, Path& path) const;
};

// A random tree whose members are all equally old. Each member leaves the line of an earlier one, the later members
// more recently, and mutations fall along every line at the clone's own rate. So a clone's size does not change
// `mean_mutations`, the expected count in a member. `divergence` scales how early lines part.
void trace_random_tree(const Random& clone, std::uint32_t member, double mean_mutations, double divergence, Path& path);

}  // namespace clonelink::simulation
