#include "ancestry/diagonals_loop.hpp"

namespace clonelink::ancestry {

void weigh_diagonals_avx512(const Diagonals& given, double* weights) {
    using Lanes = double __attribute__((vector_size(64)));
    weigh_with<Lanes>(given, weights);
}

}  // namespace clonelink::ancestry
