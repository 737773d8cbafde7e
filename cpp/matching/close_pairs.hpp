// Every pair of a query and a target whose amino acids are alike, without comparing all pairs.
//
// The queries are indexed by their blocks (clones/blocks.hpp), and a target is compared only with those that have one
// of its own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/strings.hpp"
#include "core/workers.hpp"

namespace clonelink {

// Only texts of one group and one length are compared. An empty text matches nothing.
struct GroupedTexts {
    Strings texts;
    std::vector<std::int32_t> groups;  // from 0
};

// Sorted by group, then by target, then by query.
struct ClosePairs {
    std::vector<std::int32_t> queries, targets;
    std::vector<std::int32_t> equal;  // the places at which the two agree; X agrees with nothing
};

// The pairs that agree in at least the share `identity` of their places, which is above 0. More than `most_pairs`
// are TooLarge.
ClosePairs find_close_pairs(const GroupedTexts& queries, const GroupedTexts& targets, double identity,
                            std::size_t most_pairs, const Workers& workers);

// The share of places at which two CDR3s agree: 0 if their lengths differ, and NaN if the query has none.
double identity_of(std::string_view query, std::string_view target);

// Such as D107E,Y112.1F: the query's residue, IMGT's number and the target's. The query may lack the target's start.
std::string differences_of(std::string_view query, std::string_view target);

}  // namespace clonelink
