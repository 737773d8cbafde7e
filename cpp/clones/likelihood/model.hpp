// The odds that two sequences are of one clone. Python fits every table; docs/likelihood.md explains the terms.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "clones/likelihood/overlap.hpp"

namespace clonelink::likelihood {

constexpr std::size_t kMismatches = 64;  // in the junction; more count as the last
// Differences outside the junction, per kStandardSites. The last row of a table is for pairs where they are unknown.
constexpr std::size_t kDifferences = 97, kUnknown = kDifferences - 1;
constexpr int kStandardSites = 330;
constexpr std::size_t kLoads = 12;
constexpr std::size_t kRarities = 16, kPairRarities = 2 * kRarities - 1;

// The first three give the chance of so many mismatches.
struct Tables {
    std::vector<float> related;             // lengths x kDifferences x kMismatches: between relatives
    std::vector<float> lookalike;           // the same shape, or empty: what look-alikes add to `chance`
    std::vector<float> chance;              // pools x kMismatches: between strangers
    std::vector<std::int32_t> depths;       // the same shape: the row of `gains`
    std::vector<float> gains;               // depths x kPairRarities: what the two junctions' rarity adds
    std::vector<std::int32_t> length_rows;  // for each pool, its row of `related`
    std::vector<float> clumps;     // lengths x kMismatches x kMismatches, or empty: a likelihood ratio, by clumped ones
    std::vector<float> loads;      // kLoads x kLoads: a likelihood ratio
    Fractions weights{};           // of the fractions
    Fractions stranger_weights{};  // the same among strangers, who can share an allele that the reference lacks
    double most_by_allele = 0;     // the largest likelihood ratio that such an allele explains
};

// The likelihood ratio of one chain, related over unrelated.
struct ChainModel {
    const Sequences& sequences;
    const SharingModel& mutations;
    std::vector<std::int32_t> rarities;  // for each item
    Tables tables;

    Overlap overlap(std::size_t a, std::size_t b) const { return mutations.overlap(sequences, a, b); }

    // The most that a junction of this pool with so many mismatches can say by itself.
    double best_junction_ratio(std::size_t pool, std::size_t mismatches) const;

    // What the places of the mismatches say, besides their number.
    double clump_ratio(std::size_t a, std::size_t b, std::int32_t mismatches) const {
        const auto distance = static_cast<std::size_t>(mismatches);
        if (tables.clumps.empty() || distance < 2 || distance >= kMismatches) return 1;
        if (sequences.length(a) != sequences.length(b)) return 1;
        const std::size_t row = tables.length_rows[sequences.traits(a).pool] * kMismatches + distance;
        return tables.clumps[row * kMismatches + std::min(sequences.clumped_mismatches(a, b), mismatches)];
    }

    double ratio(std::size_t a, std::size_t b, std::int32_t mismatches, const Overlap& overlap) const {
        const Traits &x = sequences.traits(a), &y = sequences.traits(b);
        const std::size_t distance = std::min<std::size_t>(mismatches, kMismatches - 1);
        std::size_t differences = kUnknown;
        double by_mutations = 1;
        if (overlap.known()) {
            const int scaled = (overlap.differences() * kStandardSites + overlap.sites / 2) / overlap.sites;
            differences = std::min<std::size_t>(scaled, kUnknown - 1);
            double related = 0, unrelated = 0;
            for (std::size_t at = 0; at < kFractions; ++at) {
                related += tables.weights[at] * overlap.ratios[at];
                unrelated += tables.stranger_weights[at] * std::min(overlap.ratios[at], tables.most_by_allele);
            }
            by_mutations = related / unrelated;
            by_mutations *= tables.loads[std::min(x.load, y.load) * kLoads + std::max(x.load, y.load)];
        }
        const auto by_junction = [&](std::size_t pool) {
            const std::size_t of_pool = pool * kMismatches + distance;
            const std::size_t of_length =
                (tables.length_rows[pool] * kDifferences + differences) * kMismatches + distance;
            const double unrelated =
                tables.chance[of_pool] + (tables.lookalike.empty() ? 0 : tables.lookalike[of_length]);
            const double gain = tables.gains[tables.depths[of_pool] * kPairRarities + rarities[a] + rarities[b]];
            return tables.related[of_length] * std::max(gain / unrelated, 1.0);
        };
        if (x.pool == y.pool) return by_mutations * by_junction(x.pool);
        // Only the shorter junction's letters were compared. Of two pools of one length, the more cautious counts.
        const std::size_t length_a = sequences.length(a), length_b = sequences.length(b);
        if (length_a != length_b) return by_mutations * by_junction(length_a < length_b ? x.pool : y.pool);
        return by_mutations * std::min(by_junction(x.pool), by_junction(y.pool));
    }
};

// The light chains of the heavy items.
struct LightModel {
    const ChainModel* chain = nullptr;
    std::vector<std::int32_t> items;  // -1 for none
    std::vector<double> pool_odds;    // against an unrelated cell's light chain being of this V gene and length
    double discordance = 0;           // the share of relatives whose light chains are unrelated

    double ratio(std::size_t heavy_a, std::size_t heavy_b) const;
};

struct PairModel {
    static constexpr double kCertain = 1e30;
    static constexpr double kHopeless = 0.01;  // odds that are not worth reading the junctions again

    const ChainModel& heavy;
    LightModel light;
    std::vector<float> priors;  // for each item; the prior odds of a pair are the product of its two
    // Rows with one junction and no alignment may be many cells, each of which can have a close relative.
    std::vector<float> extra_copies, copy_weights;  // for each item; for each number of mismatches
    double misfit_rate = 0, misfit_margin = kMismatches;

    // Whether the junctions differ far more than the rest: by more than `misfit_rate` times its share of differences,
    // plus the margin. A chimeric read, with one clone's V gene and another's junction, is like that beside the first.
    // Two cells with light chains have those to vouch for them.
    bool is_misfit(std::size_t a, std::size_t b, std::int32_t mismatches) const {
        if (mismatches <= misfit_margin) return false;
        if (light.chain != nullptr && light.items[a] >= 0 && light.items[b] >= 0) return false;
        const Overlap overlap = heavy.overlap(a, b);
        const auto length = static_cast<double>(std::min(heavy.sequences.length(a), heavy.sequences.length(b)));
        return overlap.known() &&
               mismatches > misfit_rate * (overlap.differences() + 1) * length / overlap.sites + misfit_margin;
    }

    // For two items of one class. Calls without a common gene, which an ambiguous call can bring into one class, are
    // left to the search across classes.
    double odds(std::size_t a, std::size_t b, std::int32_t mismatches) const {
        if (!heavy.sequences.same_v(a, b) || !heavy.sequences.same_j(a, b)) return 0;
        const Overlap overlap = heavy.overlap(a, b);
        // Sequences that nothing tells apart are one.
        if (mismatches == 0 && (!overlap.known() || overlap.differences() == 0)) return kCertain;
        const double copies = overlap.known() ? 0 : std::max(extra_copies[a], extra_copies[b]);
        return std::min(kCertain, (1 + copies * copy_weights[mismatches]) * weigh(a, b, mismatches, overlap));
    }

    // For any two items, as if their calls and lengths agreed.
    double weigh(std::size_t a, std::size_t b, std::int32_t mismatches, const Overlap& overlap) const {
        double odds = static_cast<double>(priors[a]) * priors[b] * heavy.ratio(a, b, mismatches, overlap);
        if (light.chain != nullptr) odds *= light.ratio(a, b);
        return std::min(kCertain, odds < kHopeless ? odds : odds * heavy.clump_ratio(a, b, mismatches));
    }
};

struct Link {
    std::int32_t item, other;
    double odds;
};

}  // namespace clonelink::likelihood
