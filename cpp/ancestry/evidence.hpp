// How B cells mutate, and what a clone's descendants therefore say of each base of their ancestor.
#pragma once

#include <vector>

#include "ancestry/junction.hpp"
#include "ancestry/tree.hpp"
#include "germline/mutation_odds.hpp"

namespace clonelink::ancestry {

// An indel is gained, and almost never undone.
constexpr Surprise kIndelSurprise{{{0, 0, 9, 9}, {9, 0, 9, 9}, {9, 9, 0, 9}, {9, 9, 9, 0}}};

class S5FModel {
public:
    using Rates = std::array<std::array<double, 4>, 4>;

    // For each context, the rate at which its middle base becomes A, C, G and T. An average base's rates add up to 1.
    explicit S5FModel(const std::vector<double>& rates);

    // As [from][to], between this site's neighbours. Only the first `bases` states are bases.
    const Rates& rates(const States& states, std::size_t bases, std::size_t site) const {
        return rates_[neighbours(states, bases, site)];
    }
    const Surprise& surprise(const States& states, std::size_t bases, std::size_t site) const {
        return surprises_[neighbours(states, bases, site)];
    }

private:
    static std::size_t neighbours(const States& states, std::size_t bases, std::size_t site);

    std::vector<Rates> rates_;
    std::vector<Surprise> surprises_;
};

// Felsenstein's pruning over the sites from `begin` to `end`, which are unknown in `root`. It runs on a tree of the
// descendants, so that a mutation that many of them inherit counts once. Only the first `bases` states are bases.
Evidence weigh_descendants(const States& root, std::size_t bases, std::size_t begin, std::size_t end,
                           std::vector<Taxon> taxa, const S5FModel& model, const Workers& workers);

}  // namespace clonelink::ancestry
