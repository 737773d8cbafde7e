// The naive junction: which recombination most probably made it, given what the clone's descendants say of each base.
//
// A junction is the trimmed end of a V gene, inserted bases, a trimmed D gene, more inserted bases and the trimmed
// start of a J gene. The forward-backward method sums over every such story, so each base gets a probability.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ancestry/state_sets.hpp"
#include "germline/recombination.hpp"

namespace clonelink::ancestry {

// What a V or J gene gives to the junction if it is not trimmed, from the junction's edge inwards.
struct GeneEnd {
    std::string bases;
    double chance;
    const Lengths* trim;
};

// For each base of the junction, the likelihood of the descendants if the naive base was A, C, G or T.
using Evidence = std::vector<std::array<double, 4>>;

struct NaiveJunction {
    std::string bases;
    std::vector<double> certainty;       // the probability that each base is right
    std::size_t from_v = 0, from_j = 0;  // how many bases at each end more likely than not come from those genes
};

// `extra_d` are considered besides the model's own.
NaiveJunction infer_junction(const Evidence& evidence, const std::vector<GeneEnd>& v, const std::vector<GeneEnd>& j,
                             const std::vector<DGene>& extra_d, const Recombination& model);

}  // namespace clonelink::ancestry
