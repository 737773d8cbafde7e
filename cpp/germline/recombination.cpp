#include "germline/recombination.hpp"

#include <numeric>

#include "core/bases.hpp"

namespace clonelink {
namespace {

constexpr double kTailDecay = 0.7, kRarestLength = 1e-30;

}  // namespace

Lengths::Lengths(std::vector<double> weights) : chances_(std::move(weights)) {
    while (chances_.size() <= kLongestJunction) chances_.push_back(chances_.back() * kTailDecay);
    const double total = std::accumulate(chances_.begin(), chances_.end(), 0.0);
    for (double& chance : chances_) chance = std::max(chance / total, kRarestLength);
}

DGene::DGene(const std::string& bases, double chance, const Lengths& trim5, const Lengths& trim3,
             const std::array<double, 3>& frames)
    : bases(bases), frames(frames) {
    for (std::size_t at = 0; at < bases.size(); ++at) {
        codes.push_back(code_of(bases[at]));
        enter.push_back(chance * trim5[at]);
        leave.push_back(trim3[bases.size() - 1 - at]);
    }
}

Weights insert_after(const Weights& before, const Lengths& insertion) {
    Weights after(before.size());
    const double* chances = insertion.data();
    for (std::size_t start = 0; start < before.size(); ++start) {
        const double weight = before[start];
        if (weight == 0) continue;
        for (std::size_t end = start; end < after.size(); ++end) after[end] += weight * chances[end - start];
    }
    return after;
}

}  // namespace clonelink
