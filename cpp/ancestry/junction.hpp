// The naive junction: which recombination most probably made it, given what the clone's descendants say of each base.
//
// A junction is the trimmed end of a V gene, inserted bases, a trimmed D gene, more inserted bases and the trimmed
// start of a J gene. The forward-backward method sums over every such story, so each base gets a probability.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ancestry/state_sets.hpp"

namespace clonelink::ancestry {

constexpr std::size_t kLongestJunction = 300;  // the products of more bases' odds could overflow

// The chances of 0, 1, 2... bases. Longer ones than those listed get ever rarer, but none is impossible.
class Lengths {
public:
    explicit Lengths(std::vector<double> weights = {1});
    double operator[](std::size_t length) const { return chances_[std::min(length, chances_.size() - 1)]; }
    const double* data() const { return chances_.data(); }

private:
    std::vector<double> chances_;  // up to kLongestJunction
};

// What a V or J gene gives to the junction if it is not trimmed, from the junction's edge inwards.
struct GeneEnd {
    std::string bases;
    double chance;
    const Lengths* trim;
};

struct DGene {
    DGene(const std::string& bases, double chance, const Lengths& trim5, const Lengths& trim3,
          const std::array<double, 3>& frames);

    std::string bases;
    States codes;
    std::vector<double> enter, leave;  // the chance that each base is the first that is kept, and the last
    std::array<double, 3> frames;      // how well each reading frame passes selection; the mean is 1
};

struct Recombination {
    std::vector<DGene> d_genes;
    double without_d;  // the chance that no base of a D gene is left
    Lengths insertion1, insertion2;
    std::array<std::array<double, 4>, 4> base_after;
};

// For each base of the junction, the likelihood of the descendants if the naive base was A, C, G or T.
using Evidence = std::vector<std::array<double, 4>>;

struct NaiveJunction {
    std::string bases;
    std::vector<double> certainty;       // the probability that each base is right
    std::size_t from_v = 0, from_j = 0;  // how many bases at each end more likely than not come from those genes
};

// `extra_d` are considered besides the model's own.
NaiveJunction infer_junction(const Evidence& evidence, const std::vector<GeneEnd>& v, const std::vector<GeneEnd>& j,
                             const std::vector<DGene>& extra_d, const Recombination& model);

}  // namespace clonelink::ancestry
