#include "clones/hierarchy.hpp"

#include <algorithm>
#include <cstring>

#include "clones/average_linkage.hpp"
#include "clones/connect.hpp"
#include "core/codes.hpp"
#include "core/places.hpp"

namespace clonelink {
namespace {

std::size_t matrix_bytes(std::size_t items) { return items * (items - 1) / 2 * sizeof(double); }

const JunctionClass& class_of(const Junctions& junctions, std::size_t item) {
    return *std::partition_point(junctions.classes.begin(), junctions.classes.end(),
                                 [&](const JunctionClass& group) { return group.first_item + group.size <= item; });
}

}  // namespace

std::vector<std::int32_t> link_single(const Junctions& junctions, const Metric& metric, double threshold,
                                      const std::vector<double>& nearest, const Workers& workers,
                                      const SweepTuning& tuning) {
    if (metric.weighted()) threshold = allowing_for_rounding(threshold);
    DisjointSets sets(junctions.items);
    std::vector<std::size_t> sizes(junctions.classes.size());
    for (std::size_t index = 0; index < sizes.size(); ++index) sizes[index] = junctions.classes[index].size;
    largest_first(sizes, workers, [&](std::size_t index) {
        const JunctionClass& group = junctions.classes[index];
        const bool may_be_alone = !nearest.empty() && !metric.can_be_zero(group);  // nearest distances leave 0 out
        const auto is_alone = [&](std::size_t item) {
            return may_be_alone && nearest[group.first_item + item] > threshold;
        };
        const auto links = [&](std::size_t a, std::size_t b, std::int32_t mismatches) {
            return (metric.scan_is_exact(group) ? metric.normalized(group, mismatches, mismatches)
                                                : metric.distance(group, a, b)) <= threshold;
        };
        const std::int32_t limit = metric.most_mismatches(group, threshold);
        if (group.size < tuning.smallest_swept) return connect_small(group, limit, links, is_alone, sets, workers);
        const Sweep wanted{items_where(group, [&](std::size_t item) { return !is_alone(item); }), 0, limit};
        sweep(group, wanted, links, sets, junctions.meter, workers, tuning);
    });
    return sets.roots();
}

std::vector<double> condensed_distances(const JunctionClass& group, const std::vector<std::int32_t>& items,
                                        const Metric& metric, const Workers& workers) {
    const std::size_t count = items.size();
    std::vector<double> distances(matrix_bytes(count) / sizeof(double));
    workers.for_each(count, 64, [&](std::size_t a) {
        for (std::size_t b = a + 1; b < count; ++b) {
            distances[condensed_index(count, a, b)] = metric.distance(group, items[a], items[b]);
        }
    });
    return distances;
}

bool needs_matrix(const Metric& metric, Linkage linkage) {
    return linkage != Linkage::average || metric.weighted() || !metric.grows_with_cost();
}

std::vector<Merge> build_tree(const JunctionClass& group, std::vector<std::int32_t>& items, const Metric& metric,
                              Linkage linkage, double threshold, PairMeter& meter, const Workers& workers) {
    std::sort(items.begin(), items.end(),
              [&](auto a, auto b) { return std::memcmp(group.item(a), group.item(b), group.length) < 0; });
    if (metric.weighted() || linkage == Linkage::average) threshold = allowing_for_rounding(threshold);
    if (needs_matrix(metric, linkage) || group.length == 0) {
        std::vector<double> distances = condensed_distances(group, items, metric, workers);
        return agglomerate(distances.data(), items.size(), linkage, workers, threshold, &meter);
    }
    const double unit = metric.normalized(group, 1, 1);
    auto merges = merge_by_mean_mismatches(group, items, threshold / unit, meter, workers);
    for (Merge& merge : merges) merge.height *= unit;
    return merges;
}

std::vector<std::int32_t> split_clusters(const Junctions& junctions, const std::vector<std::int32_t>& clusters,
                                         const Metric& metric, Linkage linkage, double threshold, std::size_t memory,
                                         const Workers& workers) {
    const Groups members(clusters, clusters.size());
    std::vector<std::int32_t> parts = clusters;
    const auto split = [&](std::size_t cluster) {
        const JunctionClass& group = class_of(junctions, cluster);
        const auto first = static_cast<std::int32_t>(group.first_item);
        std::vector<std::int32_t> items(members.begin(cluster), members.end(cluster));
        for (std::int32_t& item : items) item -= first;
        const auto merges = build_tree(group, items, metric, linkage, threshold, junctions.meter, workers);
        const auto names = clusters_after(merges, merges.size(), items.size());
        for (std::size_t at = 0; at < items.size(); ++at) parts[first + items[at]] = first + items[names[at]];
    };

    // A linked pair stays linked.
    const auto order = by_falling_size(members.count(), 3, [&](std::size_t cluster) { return members.size(cluster); });
    // Clusters too large to be held side by side go one at a time, each on every thread.
    auto next = order.begin();
    for (; next != order.end() && matrix_bytes(members.size(*next)) > memory / workers.threads(); ++next) split(*next);
    workers.for_each(order.end() - next, [&](std::size_t at) { split(next[static_cast<std::ptrdiff_t>(at)]); });
    return parts;
}

}  // namespace clonelink
