// Groups around centres. Unlike connected groups they cannot chain: each member is a neighbour of its own centre.
#pragma once

#include <algorithm>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "core/codes.hpp"

namespace clonelink {

// Entry i says that item `holders[i]` occurs in `subjects[i]`.
struct Holdings {
    std::vector<std::int32_t> holders, subjects;
};

// The centre of each of `count` items, or -1. Pair i says that `neighbours[i]` is close to `items[i]`, and each
// candidate is close to itself. The free candidate whose free neighbours are of the most subjects gathers them, until
// none reaches two subjects. Of equals, the earlier candidate goes first.
inline std::vector<std::int32_t> gather_around_centres(std::size_t count, const std::vector<std::int32_t>& candidates,
                                                       const std::vector<std::int32_t>& items,
                                                       const std::vector<std::int32_t>& neighbours,
                                                       const Holdings& holdings) {
    const Groups pairs(items, count), held(holdings.holders, count);
    std::vector<std::int32_t> centres(count, -1), reached;
    const auto for_each_free_neighbour = [&](std::int32_t item, auto&& visit) {
        std::for_each(pairs.begin(item), pairs.end(item), [&](std::int32_t pair) {
            if (centres[neighbours[pair]] < 0) visit(neighbours[pair]);
        });
    };
    const auto reach = [&](std::int32_t item) {
        reached.clear();
        for_each_free_neighbour(item, [&](std::int32_t neighbour) {
            std::for_each(held.begin(neighbour), held.end(neighbour),
                          [&](std::int32_t entry) { reached.push_back(holdings.subjects[entry]); });
        });
        std::sort(reached.begin(), reached.end());
        return std::unique(reached.begin(), reached.end()) - reached.begin();
    };

    // A reach only ever falls, so it is counted anew when its turn comes, and waits again if it has fallen.
    std::priority_queue<std::pair<std::ptrdiff_t, std::ptrdiff_t>> turns;  // the reach, and the place negated
    for (std::size_t at = 0; at < candidates.size(); ++at) {
        turns.emplace(reach(candidates[at]), -static_cast<std::ptrdiff_t>(at));
    }
    while (!turns.empty() && turns.top().first > 1) {
        const auto [counted, place] = turns.top();
        turns.pop();
        const std::int32_t centre = candidates[-place];
        if (centres[centre] >= 0) continue;
        if (const std::ptrdiff_t now = reach(centre); now < counted) {
            turns.emplace(now, place);
        } else {
            for_each_free_neighbour(centre, [&](std::int32_t neighbour) { centres[neighbour] = centre; });
        }
    }
    return centres;
}

}  // namespace clonelink
