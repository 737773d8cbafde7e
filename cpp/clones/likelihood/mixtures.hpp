// The two loops of a fit that NumPy does slowly. A study pays for them once for each subject.
#pragma once

#include <vector>

#include "clones/likelihood/model.hpp"

namespace clonelink::likelihood {

// For each mean and shape, the chances of 0 to kMismatches - 1.
std::vector<double> negative_binomials(const std::vector<double>& means, const std::vector<double>& shapes);

// By expectation-maximisation from `weights`. `likelihoods` has a row for each pair, with a value for each component,
// and `prior_members` are added to each component's expected pairs.
std::vector<double> mixture_weights(const std::vector<double>& likelihoods, std::vector<double> weights,
                                    const std::vector<double>& prior_members, int rounds);

}  // namespace clonelink::likelihood
