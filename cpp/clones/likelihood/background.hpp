// What unrelated junctions look like: their words, and their distances from each other.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/likelihood/model.hpp"

namespace clonelink::likelihood {

// A word is a base and the six before it, two bits each with the latest lowest. A's fill the start of a junction.
constexpr std::size_t kWordKinds = std::size_t{1} << 14;

// How often each word occurs in the items that are marked in `counted`.
std::vector<std::int64_t> count_words(const Junctions& junctions, const std::vector<std::uint8_t>& counted,
                                      const Workers& workers);

// For each item, the sum of its words' costs.
std::vector<std::int64_t> sum_word_costs(const Junctions& junctions, const std::vector<std::int32_t>& costs,
                                         const Workers& workers);

// The pairs of items with different tags: by their class's table, by mismatches, and by the sum of their `values`,
// which lie from 0 to `largest`.
std::vector<std::int64_t> count_distances(const Junctions& junctions, const std::vector<std::int32_t>& tables,
                                          std::size_t table_count, const std::vector<std::int32_t>& values,
                                          std::size_t largest, const Workers& workers);

}  // namespace clonelink::likelihood
