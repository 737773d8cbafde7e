// What somatic mutation makes of a germline base, given its neighbours and how mutated the read is.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clonelink {

constexpr std::size_t kContexts = 3125;  // five letters of ACGTN
using Contexts = std::vector<std::uint16_t>;

// That of each base. Beyond the ends lie N.
Contexts contexts_of(std::string_view bases);

class MutationOdds {
public:
    static constexpr std::size_t kLevels = 10;
    // For each context, the odds of reading A, C, G, T or N there rather than in random bases.
    using Table = std::vector<std::array<float, 5>>;

    // For each context, the rate at which its middle base becomes A, C, G and T. An average base's rates add up to 1.
    explicit MutationOdds(const std::vector<double>& rates);

    // The level that is closest to this share of mutated bases.
    static std::size_t level_of(double share);
    static double share_at(std::size_t level);

    const Table& odds(std::size_t level) const { return odds_[level]; }
    const Table& log_odds(std::size_t level) const { return log_odds_[level]; }

private:
    std::array<Table, kLevels> odds_, log_odds_;
};

}  // namespace clonelink
