#include "simulation/mutate.hpp"

#include <algorithm>

namespace clonelink::simulation {
namespace {

constexpr int max_attempts = 1'000'000;

std::size_t context_at(const std::string& bases, std::size_t position) {
    std::size_t context = 0;
    for (std::size_t offset = 0; offset < 5; ++offset) {
        const std::size_t index = position + offset - 2;  // wraps round before the start
        context = context * 5 + (index < bases.size() ? code_of(bases[index]) : 4);
    }
    return context;
}

bool stays_productive(const Chain& chain, std::size_t position, char base) {
    const std::string& bases = chain.sequence.bases;
    const std::size_t in_codon = (position + 2 * chain.junction_start) % 3;
    if (in_codon > position || position - in_codon + 3 > bases.size()) return true;
    const std::size_t start = position - in_codon;
    std::array<char, 3> codon{bases[start], bases[start + 1], bases[start + 2]};
    codon[in_codon] = base;
    const bool conserved = start == chain.junction_start || start + 3 == chain.junction_start + chain.junction_length;
    return conserved ? amino_acid(codon.data()) == amino_acid(&bases[start]) : amino_acid(codon.data()) != '*';
}

}  // namespace

Mutator::Mutator(const std::vector<double>& rates) : cumulative_(contexts) {
    if (rates.size() != contexts * 4) throw std::invalid_argument("expected 3125 x 4 mutation rates");
    std::vector<double> sums(rates.size());
    for (std::size_t index = 0; index < rates.size(); ++index) {
        if (!(rates[index] >= 0 && rates[index] <= 1)) throw std::invalid_argument("a mutation rate is not in [0, 1]");
        const std::size_t middle = index / 4 / 25 % 5;
        const bool possible = middle != 4 && middle != index % 4;
        sums[index] = (index % 4 > 0 ? sums[index - 1] : 0) + (possible ? rates[index] : 0);
    }
    const double highest = *std::max_element(sums.begin(), sums.end());
    if (highest == 0) throw std::invalid_argument("every mutation rate is zero");
    for (std::size_t index = 0; index < sums.size(); ++index) {
        cumulative_[index / 4][index % 4] = static_cast<std::uint32_t>(sums[index] / highest * 0xffffffffU);
    }
}

// Rejection sampling needs no table of the chain's rates, which every mutation would change.
void Mutator::mutate(Chain& chain, Random& random) const {
    std::string& bases = chain.sequence.bases;
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        const auto bits = random.next();
        const auto position = Random::scale(bits, static_cast<std::uint32_t>(bases.size()));
        const auto draw = static_cast<std::uint32_t>(bits);
        const auto& limits = cumulative_[context_at(bases, position)];
        if (draw >= limits[3]) continue;
        const char base = "ACGT"[int{draw >= limits[0]} + int{draw >= limits[1]} + int{draw >= limits[2]}];
        if (!stays_productive(chain, position, base)) continue;
        bases[position] = base;
        return;
    }
    throw std::invalid_argument("a naive sequence has no base that can mutate");
}

}  // namespace clonelink::simulation
