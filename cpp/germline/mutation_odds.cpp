#include "germline/mutation_odds.hpp"

#include <algorithm>
#include <cmath>

#include "core/bases.hpp"

namespace clonelink {
namespace {

// The shares of mutated bases run from this one, about that of sequencing errors, to 40%.
constexpr double kLeastShare = 0.004, kLevelStep = 1.67;
constexpr std::size_t kUnknownBase = 4;

}  // namespace

Contexts contexts_of(std::string_view bases) {
    const auto code = [&](std::size_t at) { return at < bases.size() ? code_of(bases[at]) : kUnknownBase; };
    Contexts contexts(bases.size());
    for (std::size_t at = 0; at < bases.size(); ++at) {  // a place before the first wraps round, and so lies outside
        contexts[at] = 625 * code(at - 2) + 125 * code(at - 1) + 25 * code(at) + 5 * code(at + 1) + code(at + 2);
    }
    return contexts;
}

std::size_t MutationOdds::level_of(double share) {
    const double steps = std::log(std::max(share, kLeastShare) / kLeastShare) / std::log(kLevelStep);
    return std::min<std::size_t>(std::lround(steps), kLevels - 1);
}

double MutationOdds::share_at(std::size_t level) { return kLeastShare * std::pow(kLevelStep, level); }

// A base whose rates add up to r is mutated with odds r x pace, so that a hot spot saturates.
MutationOdds::MutationOdds(const std::vector<double>& rates) {
    for (std::size_t level = 0; level < kLevels; ++level) {
        const double share = share_at(level), pace = share / (1 - share);
        odds_[level].assign(kContexts, {1, 1, 1, 1, 1});
        log_odds_[level].assign(kContexts, {});
        for (std::size_t context = 0; context < kContexts; ++context) {
            const std::size_t own = context / 25 % 5;
            if (own == kUnknownBase) continue;
            std::array<double, 4> weights{};
            for (std::size_t base = 0; base < 4; ++base)
                weights[base] = base == own ? 1 : pace * rates[4 * context + base];
            const double mean = (weights[0] + weights[1] + weights[2] + weights[3]) / 4;
            for (std::size_t base = 0; base < 4; ++base) {
                odds_[level][context][base] = static_cast<float>(weights[base] / mean);
                log_odds_[level][context][base] = std::log(odds_[level][context][base]);
            }
        }
    }
}

}  // namespace clonelink
