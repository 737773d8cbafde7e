// Consensus clustering (Monti et al. 2003): cluster many subsamples, and count how often two samples stay together.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/linkage/agglomerate.hpp"
#include "expression/distances.hpp"

namespace clonelink::expression {

// For one k, a row for each draw with every sample's cluster: from 1, or 0 if the sample was not drawn.
struct Votes {
    static constexpr std::size_t kMaxDraws = 65535;

    const std::uint16_t* labels;
    std::size_t draws, n;
};

struct Consensus {
    Labels classes;
    Samples leaf_order;
    std::array<std::int64_t, 100> histogram{};  // pairs by consensus, in bins that are closed on the right
    std::vector<double> class_sums;  // n rows: each sample's summed consensus with each class, itself left out
};

// The Votes of each k in `ks`, one after another. Without a linkage, the draws are clustered with PAM.
std::vector<std::uint16_t> cluster_draws(Distances distances, const std::vector<Samples>& draws,
                                         const std::vector<std::int32_t>& ks, std::optional<Linkage> linkage,
                                         const Workers& workers);

// The square matrix of (times together) / (times both drawn), with 0 for samples never drawn together.
std::vector<double> consensus_matrix(Votes votes, const Workers& workers);

// Cuts the tree of 1 - consensus into k classes.
Consensus summarise(Votes votes, std::size_t k, Linkage linkage, const Workers& workers);

}  // namespace clonelink::expression
