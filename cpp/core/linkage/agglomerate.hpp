// Agglomerative clustering of a condensed distance matrix, for clones and for consensus clustering alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/pair_meter.hpp"
#include "core/workers.hpp"

namespace clonelink {

enum class Linkage : std::uint8_t { single, average, complete };

// A cluster is named by its lowest member; `first` < `second`.
struct Merge {
    std::int32_t first, second;
    double height;
};

// Place of the pair i < j among the n (n - 1) / 2 distances, as in SciPy.
inline std::size_t condensed_index(std::size_t n, std::size_t i, std::size_t j) {
    return i * (2 * n - i - 3) / 2 + j - 1;
}

// Merges the closest two clusters until none are within `max_height`. Of equally close pairs, the one with the lowest
// `first`, then the lowest `second`, goes first. Overwrites `distances`.
std::vector<Merge> agglomerate(double* distances, std::size_t n, Linkage linkage, const Workers& workers,
                               double max_height = std::numeric_limits<double>::infinity(), PairMeter* meter = nullptr);

// Each item's cluster, named by its lowest member, after the first `count` merges.
std::vector<std::int32_t> clusters_after(const std::vector<Merge>& merges, std::size_t count, std::size_t n);

}  // namespace clonelink
