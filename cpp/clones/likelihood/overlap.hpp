// What two sequences' mutations say about a common ancestor.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "clones/likelihood/sequences.hpp"

namespace clonelink::likelihood {

constexpr std::size_t kFractions = 8;  // shares of a sequence's mutations that come from the common ancestor
using Fractions = std::array<double, kFractions>;

// Two profiles on the sites that both cover.
struct Overlap {
    int sites = 0, fewer = 0, more = 0, shared = 0;
    Fractions ratios{};  // the mutations' likelihood ratio, related over unrelated, under each fraction

    bool known() const { return sites >= kFewestSites; }
    int differences() const { return fewer + more - 2 * shared; }
};

class SharingModel {
public:
    // `waits` has rows of kChanges: one over each change's rate, in mutations per site. `rows` has each gene's.
    SharingModel(std::vector<float> waits, std::vector<std::int32_t> rows, const Fractions& fractions)
        : waits_(std::move(waits)), rows_(std::move(rows)), fractions_(fractions), unshared_(kSites + 1) {
        unshared_.front().fill(1);
        for (std::size_t count = 1; count <= kSites; ++count) {
            for (std::size_t at = 0; at < kFractions; ++at) {
                unshared_[count][at] = unshared_[count - 1][at] * (1 - fractions[at]);
            }
        }
    }

    std::size_t genes() const { return rows_.size(); }

    // If a share f of the less mutated sequence's mutations is inherited, each one that the other has too multiplies
    // the ratio by 1 + f / (its chance there), and each one that it lacks by 1 - f.
    Overlap overlap(const Sequences& sequences, std::size_t a, std::size_t b) const {
        Overlap found;
        if (sequences.profile(a) == nullptr || sequences.profile(b) == nullptr) return found;
        const Profile &x = *sequences.profile(a), &y = *sequences.profile(b);
        int in_x = x.mutations, in_y = y.mutations;
        found.sites = x.sites;
        if (x.coverage_hash != y.coverage_hash) {
            in_x = in_y = found.sites = 0;
            for (std::size_t word = 0; word < kWords; ++word) {
                found.sites += count_bits(x.covered(word) & y.covered(word));
                in_x += count_bits(x.mutated[word] & y.covered(word));
                in_y += count_bits(y.mutated[word] & x.covered(word));
            }
        }
        found.fewer = std::min(in_x, in_y), found.more = std::max(in_x, in_y);
        found.ratios.fill(1);
        if (found.fewer == 0) return found;

        const float *const waits_a = waits_of(sequences, a), *const waits_b = waits_of(sequences, b);
        const double sites_per_mutation = static_cast<double>(found.sites) / found.more;
        for (std::size_t word = 0; word < kWords; ++word) {
            for_each_bit(x.shared(y, word), [&](std::size_t bit) {
                const std::size_t change = x.change(word, bit);
                const double odds_against_chance = std::min(waits_a[change], waits_b[change]) * sites_per_mutation;
                for (std::size_t at = 0; at < kFractions; ++at) {
                    found.ratios[at] *= 1 + fractions_[at] * odds_against_chance;
                }
                ++found.shared;
            });
        }
        const Fractions& unshared = unshared_[found.fewer - found.shared];
        for (std::size_t at = 0; at < kFractions; ++at) {
            found.ratios[at] = std::min(found.ratios[at], kLargestRatio) * unshared[at];
        }
        return found;
    }

private:
    static constexpr double kLargestRatio = 1e100;

    const float* waits_of(const Sequences& sequences, std::size_t item) const {
        return &waits_[rows_[sequences.traits(item).gene] * kChanges];
    }

    std::vector<float> waits_;
    std::vector<std::int32_t> rows_;
    Fractions fractions_;
    std::vector<Fractions> unshared_;  // (1 - fraction) to the power of the row
};

}  // namespace clonelink::likelihood
