// The weight of a D gene at each shift against a junction: the loop in which inferring a naive junction spends its
// time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clonelink::ancestry {

constexpr std::ptrdiff_t kLanes = 16;  // shifts that are weighed together

// The junction's arrays can be read, and are 0, for kLanes places before the first base and after the last.
struct Diagonals {
    std::ptrdiff_t junction_size, gene_size;
    const double *before, *after;  // the weight of all that precedes a base of the junction, and of all that follows it
    const double* const* odds;     // of each base, or N, at each place of the junction
    const std::uint8_t* gene;
    const double *enter, *leave;  // the chance that each base of the gene is the first that is kept, and the last
};

// For each shift from 1 - gene_size, which is the place of the gene's first base. `weights` has kLanes to spare.
void weigh_diagonals(const Diagonals& given, double* weights);

// The same for one instruction set. Each lane adds in the same order in all of them, so they agree to the last bit.
void weigh_diagonals_avx2(const Diagonals& given, double* weights);
void weigh_diagonals_avx512(const Diagonals& given, double* weights);

}  // namespace clonelink::ancestry
