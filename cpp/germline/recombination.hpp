// How genes are trimmed and joined. The numbers come from python/clonelink/germline/recombination.py.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace clonelink {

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

// One for each boundary between the bases of a junction, from 0 to its length.
using Weights = std::vector<double>;

// After an insertion of any length, starting from each boundary.
Weights insert_after(const Weights& before, const Lengths& insertion);

inline Weights flipped(Weights weights) {
    std::reverse(weights.begin(), weights.end());
    return weights;
}

struct DGene {
    DGene(const std::string& bases, double chance, const Lengths& trim5, const Lengths& trim3,
          const std::array<double, 3>& frames);

    // How well it passes selection if its first base would lie at this place of the junction.
    double passing(std::ptrdiff_t shift) const { return frames[(shift % 3 + 3) % 3]; }

    std::string bases;
    std::vector<std::uint8_t> codes;
    std::vector<double> enter, leave;  // the chance that each base is the first that is kept, and the last
    std::array<double, 3> frames;      // by reading frame; the mean is 1
};

struct Recombination {
    std::vector<DGene> d_genes;
    double without_d;  // the chance that no base of a D gene is left
    Lengths insertion1, insertion2;
    std::array<std::array<double, 4>, 4> base_after;
};

}  // namespace clonelink
