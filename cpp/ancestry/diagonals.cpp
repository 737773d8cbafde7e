#include "ancestry/diagonals_loop.hpp"
#include "core/simd.hpp"

namespace clonelink::ancestry {

void weigh_diagonals(const Diagonals& given, double* weights) {
#ifdef CLONELINK_X86
    if (simd_level() == Simd::avx512) return weigh_diagonals_avx512(given, weights);
    if (simd_level() == Simd::avx2) return weigh_diagonals_avx2(given, weights);
#endif
    using Lanes = double __attribute__((vector_size(16)));
    weigh_with<Lanes>(given, weights);
}

}  // namespace clonelink::ancestry
