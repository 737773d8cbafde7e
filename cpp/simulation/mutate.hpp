// Somatic hypermutation by a 5-mer model.
#pragma once

#include <array>
#include <vector>

#include "simulation/chain.hpp"
#include "simulation/random.hpp"

namespace clonelink::simulation {

class Mutator {
public:
    static constexpr std::size_t contexts = 3125;  // 5-mers of ACGTN, in base 5

    // `rates` holds, for each context, the relative rate at which its middle base becomes A, C, G and T.
    explicit Mutator(const std::vector<double>& rates);

    // Changes one base, chosen by the rates of the chain as it is now. The chain stays productive: no change makes a
    // stop codon or replaces the amino acid at either end of the junction.
    void mutate(Chain& chain, Random& random) const;

private:
    std::vector<std::array<std::uint32_t, 4>> cumulative_;  // as shares of the most mutable context's rate
};

}  // namespace clonelink::simulation
