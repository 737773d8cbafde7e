// Finds relatives that the classes keep apart: by another J call, another V call, or a gap in the junction.
//
// All such pairs are too many to compare. But two related junctions nearly always have a word of a few codons in
// common, at the same distance from their start or, past a gap, from their end. So every word is indexed, and only
// the items that share an uncommon one are compared. The time grows with the items, not with their square.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/likelihood/model.hpp"

namespace clonelink::likelihood {

struct CrossSearch {
    std::vector<std::int32_t> families;     // for each item; only those of one family are compared
    std::vector<std::int32_t> clones;       // for each item; those of one clone are not
    std::vector<std::uint64_t> order;       // for each item; the lowest stand for their clone
    std::vector<std::int32_t> word_codons;  // for each family
    std::size_t most_gap_codons = 0;
    std::size_t most_of_a_clone = 0;     // items with one word
    std::size_t most_with_a_word = 0;    // items, so counted; a commoner word says nothing
    std::vector<std::int32_t> limits;    // for each class, the most mismatches, or -1; a pair's lower one counts
    double lowest = 0;                   // odds worth keeping
    std::size_t most_indexed = 1 << 22;  // words in memory at once; it changes no result
};

// Each pair once, with the odds that it would have within a class. A pair may differ in V call alone, or else in J
// call, in length or in both. The lengths need not differ by whole codons.
std::vector<Link> find_crossings(const PairModel& model, const CrossSearch& search, const Workers& workers);

}  // namespace clonelink::likelihood
