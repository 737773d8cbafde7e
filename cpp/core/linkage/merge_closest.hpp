// The order of the merges, wherever the distances come from.
#pragma once

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "core/linkage/agglomerate.hpp"
#include "core/pair_meter.hpp"
#include "core/places.hpp"

namespace clonelink {

constexpr double kNoNeighbour = std::numeric_limits<double>::infinity();

using Alive = std::vector<std::int32_t>;  // clusters, in rising order

struct Neighbour {
    double distance = kNoNeighbour;
    std::int32_t cluster = -1;
};

// Each cluster keeps a lower bound on the distance to its nearest later cluster, and looks again only when that bound
// is the smallest of all (Muellner 2011, arXiv:1109.2378). Unlike a nearest-neighbour chain, this obeys the tie rule.
//
// `clusters` has distances_from(cluster), which gives a function of a later cluster; and join(first, second, alive,
// report), which calls report(other, distance) for each earlier cluster that the merged one may have come closer to.
template <class Clusters>
std::vector<Merge> merge_closest(Clusters& clusters, std::size_t n, const Workers& workers, double max_height,
                                 PairMeter& meter) {
    meter.planned += 2 * pairs_among(n);  // roughly: once for the first looks, and once over the merges
    Alive alive = all_places(n);
    std::vector<Merge> merges;
    std::vector<Neighbour> nearest(n);
    std::vector<std::size_t> looked_at(n), changed_at(n);  // counted in merges
    const auto look = [&](std::int32_t cluster, double bound) {
        const auto distance_to = clusters.distances_from(cluster);
        Neighbour best;
        for (auto other = std::upper_bound(alive.begin(), alive.end(), cluster); other != alive.end(); ++other) {
            const double distance = distance_to(*other);
            if (distance < best.distance) best = {distance, *other};
            if (distance <= bound) break;
        }
        looked_at[cluster] = merges.size();
        return best;
    };
    workers.for_ranges(n, 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t cluster = begin; cluster < end; ++cluster) nearest[cluster] = look(cluster, -kNoNeighbour);
        meter.done += pairs_among(n - begin) - pairs_among(n - end);
    });

    std::set<std::pair<double, std::int32_t>> turns;
    for (const std::int32_t cluster : alive) turns.emplace(nearest[cluster].distance, cluster);
    const auto update = [&](std::int32_t cluster, Neighbour neighbour) {
        turns.erase({nearest[cluster].distance, cluster});
        turns.emplace(neighbour.distance, cluster);
        nearest[cluster] = neighbour;
    };
    while (alive.size() > 1) {
        workers.check();
        const std::int32_t first = turns.begin()->second;
        const auto [height, second] = nearest[first];
        if (height > max_height || height == kNoNeighbour) break;
        if (second < 0 || changed_at[second] > looked_at[first]) {
            update(first, look(first, height));
            continue;
        }
        merges.push_back({first, second, height});
        changed_at[first] = changed_at[second] = merges.size();
        alive.erase(std::lower_bound(alive.begin(), alive.end(), second));
        turns.erase({nearest[second].distance, second});
        clusters.join(first, second, alive, [&](std::int32_t other, double distance) {
            if (distance <= nearest[other].distance) update(other, {distance, -1});
        });
        update(first, look(first, -kNoNeighbour));
        meter.done += alive.size();
    }
    meter.done += pairs_among(alive.size());
    return merges;
}

}  // namespace clonelink
