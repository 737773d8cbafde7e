#include "clones/likelihood/model.hpp"

namespace clonelink::likelihood {

double ChainModel::best_junction_ratio(std::size_t pool, std::size_t mismatches) const {
    const std::size_t of_pool = pool * kMismatches + mismatches;
    const float* const gains = &tables.gains[tables.depths[of_pool] * kPairRarities];
    const double related =
        tables.related[(tables.length_rows[pool] * kDifferences + kUnknown) * kMismatches + mismatches];
    return related * std::max(*std::max_element(gains, gains + kPairRarities) / double{tables.chance[of_pool]}, 1.0);
}

// The J call is not asked: light J genes are often confused, and a true difference shows in the junction.
double LightModel::ratio(std::size_t heavy_a, std::size_t heavy_b) const {
    const std::int32_t a = items[heavy_a], b = items[heavy_b];
    if (a < 0 || b < 0) return 1;
    const Sequences& lights = chain->sequences;
    if (lights.length(a) != lights.length(b) || !lights.same_v(a, b)) return discordance;
    const double against_chance = std::min(pool_odds[lights.traits(a).pool], pool_odds[lights.traits(b).pool]);
    const double alike = chain->ratio(a, b, lights.mismatches(a, b), chain->overlap(a, b));
    return discordance + (1 - discordance) * against_chance * alike;
}

}  // namespace clonelink::likelihood
