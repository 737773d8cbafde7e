#include "clones/likelihood/mixtures.hpp"

#include <cmath>
#include <numeric>

namespace clonelink::likelihood {

std::vector<double> negative_binomials(const std::vector<double>& means, const std::vector<double>& shapes) {
    std::vector<double> chances(means.size() * kMismatches);
    for (std::size_t row = 0; row < means.size(); ++row) {
        const double mean = means[row], shape = shapes[row], odds = mean / (mean + shape);
        double* const own = &chances[row * kMismatches];
        // Each chance is the one before times a step. The steps come first, so that they are vector code.
        own[0] = std::pow(shape / (mean + shape), shape);
        for (int count = 1; count < static_cast<int>(kMismatches); ++count)
            own[count] = (shape + count - 1) / count * odds;
        std::partial_sum(own, own + kMismatches, own, std::multiplies<>());
    }
    return chances;
}

std::vector<double> mixture_weights(const std::vector<double>& likelihoods, std::vector<double> weights,
                                    const std::vector<double>& prior_members, int rounds) {
    const std::size_t components = weights.size(), pairs = likelihoods.size() / components;
    const double total = std::accumulate(prior_members.begin(), prior_members.end(), static_cast<double>(pairs));
    for (int round = 0; round < rounds; ++round) {
        std::vector<double> shares(components);  // of the pairs, over the component's weight
        for (std::size_t pair = 0; pair < pairs; ++pair) {
            const double* const own = &likelihoods[pair * components];
            const double scale = 1 / std::inner_product(weights.begin(), weights.end(), own, 0.0);
            for (std::size_t at = 0; at < components; ++at) shares[at] += own[at] * scale;
        }
        for (std::size_t at = 0; at < components; ++at)
            weights[at] = (weights[at] * shares[at] + prior_members[at]) / total;
    }
    return weights;
}

}  // namespace clonelink::likelihood
