#include "annotation/loops/body.hpp"
#include "core/simd.hpp"

namespace clonelink {

const AlignmentLoops& alignment_loops() {
#ifdef CLONELINK_X86
    if (simd_level() == Simd::avx512) return kAvx512AlignmentLoops;
    if (simd_level() == Simd::avx2) return kAvx2AlignmentLoops;
    if (simd_level() == Simd::popcnt) return kPopcntAlignmentLoops;
#endif
    return kTheseLoops;
}

}  // namespace clonelink
