// Average linkage on Hamming distance, without a matrix. The summed mismatches between two clusters follow from how
// often each has each letter at each place, and in a clone few letters differ from the commonest.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/junctions.hpp"
#include "core/linkage/agglomerate.hpp"

namespace clonelink {

// As `agglomerate` on these items of the class, with heights in mismatches. Means that are equal on paper tie.
std::vector<Merge> merge_by_mean_mismatches(const JunctionClass& group, const std::vector<std::int32_t>& items,
                                            double max_height, PairMeter& meter, const Workers& workers);

}  // namespace clonelink
