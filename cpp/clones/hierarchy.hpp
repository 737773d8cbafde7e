// Hierarchical clustering within classes, cut at a threshold.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/metric.hpp"
#include "clones/sweep.hpp"
#include "core/linkage/agglomerate.hpp"

namespace clonelink {

// Each item's single-linkage cluster, named by its lowest item. `nearest` is empty or saves time: see nearest.hpp.
std::vector<std::int32_t> link_single(const Junctions& junctions, const Metric& metric, double threshold,
                                      const std::vector<double>& nearest, const Workers& workers,
                                      const SweepTuning& tuning = {});

// Whether a tree is built from a matrix of all distances, eight bytes each.
bool needs_matrix(const Metric& metric, Linkage linkage);

// The merges up to `threshold` among some items of a class. It first sorts `items` by junction, which settles ties
// whatever the order of the rows; the merges name places in that order.
std::vector<Merge> build_tree(const JunctionClass& group, std::vector<std::int32_t>& items, const Metric& metric,
                              Linkage linkage, double threshold, PairMeter& meter, const Workers& workers);

// Splits single-linkage clusters by another linkage, which could not have joined them further. At most `memory` bytes
// of distances are held at once.
std::vector<std::int32_t> split_clusters(const Junctions& junctions, const std::vector<std::int32_t>& clusters,
                                         const Metric& metric, Linkage linkage, double threshold, std::size_t memory,
                                         const Workers& workers);

// The condensed distance matrix of some items of a class.
std::vector<double> condensed_distances(const JunctionClass& group, const std::vector<std::int32_t>& items,
                                        const Metric& metric, const Workers& workers);

}  // namespace clonelink
