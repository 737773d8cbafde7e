// Connects the close pairs of a large class. Its junctions are sieved against slices of 512 others at once, and where
// few mismatches are allowed, only against those that have a block in common with them (blocks.hpp). Pairs
// within a connected clone are skipped, and so are most between two large clones (neighbourhoods.hpp).
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "clones/junctions.hpp"
#include "core/disjoint_sets.hpp"
#include "core/places.hpp"

namespace clonelink {

// Measured. These change only the time, and tests lower them to reach each path with a small class.
struct SweepTuning {
    std::size_t smallest_swept = 512;    // items of a class; at most kTileItems
    std::size_t smallest_sorted = 8192;  // items that are worth sorting into neighbourhoods
    std::size_t pairs_per_item = 4000;   // that could be sieved in the time that it takes to put an item in a bucket
};

// For each of some items, a list of numbers from 1, filled up with 0 as the sieve needs it.
struct Picks {
    std::vector<std::size_t> starts{0};
    std::vector<std::uint16_t> values;

    void end_list() {
        values.resize((values.size() + kSieveStep - 1) / kSieveStep * kSieveStep);
        starts.push_back(values.size());
    }
    bool empty() const { return starts.size() == 1; }
    const std::uint16_t* begin(std::size_t list) const { return values.data() + starts[list]; }
    const std::uint16_t* end(std::size_t list) const { return values.data() + starts[list + 1]; }
};

// The pairs that are wanted.
struct Sweep {
    std::vector<std::int32_t> items;  // counted within the class
    std::int32_t fewest, most;        // mismatches
    Picks marks{};                    // empty, or for each of `items`
    std::int32_t fewest_shared = 0;   // of those marks; at least 1 if there are any
};

// Joins the wanted pairs for which links(a, b, mismatches) holds. Several threads may ask it at once. It is asked
// about each wanted pair that ends up unconnected, and may be asked more than once, either way round.
using Links = std::function<bool(std::size_t, std::size_t, std::int32_t)>;
void sweep(const JunctionClass& group, const Sweep& wanted, const Links& links, DisjointSets& sets, PairMeter& meter,
           const Workers& workers, const SweepTuning& tuning);

// Calls task(index) for each size above 1. A task with so many of all pairs that it would keep the other threads
// waiting runs alone, so that its own loops get them all.
template <class Task>
void largest_first(const std::vector<std::size_t>& sizes, const Workers& workers, Task&& task) {
    const auto order = by_falling_size(sizes.size(), 2, [&](std::size_t index) { return sizes[index]; });
    std::uint64_t pairs = 0;
    for (const std::size_t size : sizes) pairs += pairs_among(size);
    const auto runs_alone = [&](std::size_t size) {
        return size > 2 * kSliceColumns && pairs_among(size) > pairs / 2 / workers.threads();
    };
    std::size_t next = 0;
    for (; next < order.size() && runs_alone(sizes[order[next]]); ++next) task(order[next]);
    workers.for_each(order.size() - next, [&](std::size_t at) { task(order[next + at]); });
}

}  // namespace clonelink
