// V(D)J recombination: productive, unmutated chains.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "simulation/chain.hpp"
#include "simulation/random.hpp"

namespace clonelink::simulation {

struct Gene {
    std::string name;
    GappedSequence sequence;
    std::size_t anchor = 0;  // V: first base of the conserved Cys. J: first base of the conserved Trp or Phe.
    Discrete trim5, trim3;
    std::array<double, 3> frame_survival{1, 1, 1};  // D: by the codon position that its first base would have
};

struct GenePool {
    std::vector<Gene> genes;
    Discrete usage;
};

struct Locus {
    std::string name;
    GenePool v, d, j;                     // a light locus has no D genes, and one insertion
    Discrete insertion1, insertion2;      // numbers of N bases
    std::array<Discrete, 4> base_after;   // an N base, given the base before it
    std::vector<double> length_survival;  // chance to pass selection, by junction length in codons
};

// Fills `chain`, which then points into `locus`. Throws invalid_argument if almost no rearrangement survives.
void recombine(const Locus& locus, Random random, Chain& chain);

}  // namespace clonelink::simulation
