// Two junctions of different lengths, compared around one gap in the shorter.
#pragma once

#include <cstddef>

namespace clonelink {

struct BestGap {
    int mismatches;
    std::size_t site;  // the letters of the shorter junction that come before it
};

// The place that leaves the fewest mismatches, at least `margin` letters from either end. Of equal places, the first
// between two codons is taken, or else the last. `differ` gives 1 for two letters that differ.
template <class Letter, class Differ>
BestGap best_gap(const Letter* shorter, std::size_t length, const Letter* longer, std::size_t gap, std::size_t margin,
                 Differ&& differ) {
    // Start with the gap before the first letter, and move it past one letter at a time.
    int mismatches = 0;
    for (std::size_t at = 0; at < length; ++at) mismatches += differ(shorter[at], longer[at + gap]);
    BestGap best{mismatches, 0};
    for (std::size_t site = 1; site + margin <= length; ++site) {
        mismatches += differ(shorter[site - 1], longer[site - 1]) - differ(shorter[site - 1], longer[site - 1 + gap]);
        const bool is_better = mismatches < best.mismatches || (mismatches == best.mismatches && best.site % 3 != 0);
        if (is_better || site <= margin) best = {mismatches, site};
    }
    return best;
}

}  // namespace clonelink
