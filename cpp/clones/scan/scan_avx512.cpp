#include <immintrin.h>

#include "clones/scan/scan_loop.hpp"

namespace clonelink {
namespace {

struct Avx512Lanes {
    using Vector = std::int32_t __attribute__((vector_size(64)));
    using Bytes = std::uint8_t __attribute__((vector_size(64)));
    using Sums = std::uint16_t __attribute__((vector_size(64)));

    static Vector count_bits(Vector words) {
        return reinterpret_cast<Vector>(_mm512_popcnt_epi32(reinterpret_cast<__m512i>(words)));
    }

    static unsigned at_most(Vector a, Vector b) {
        return _mm512_cmple_epi32_mask(reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b));
    }

    static bool any(Vector bits) {
        return _mm512_test_epi32_mask(reinterpret_cast<__m512i>(bits), reinterpret_cast<__m512i>(bits)) != 0;
    }

    static Vector add(Vector& sum, Vector a, Vector b) {
        constexpr int kMajority = 0xe8, kParity = 0x96;  // truth tables
        const auto x = reinterpret_cast<__m512i>(sum), y = reinterpret_cast<__m512i>(a),
                   z = reinterpret_cast<__m512i>(b);
        sum = reinterpret_cast<Vector>(_mm512_ternarylogic_epi32(x, y, z, kParity));
        return reinterpret_cast<Vector>(_mm512_ternarylogic_epi32(x, y, z, kMajority));
    }

    static Bytes pick(std::uint32_t costs, Bytes bases) {
        const __m512i table = _mm512_set1_epi32(static_cast<int>(costs));
        return reinterpret_cast<Bytes>(_mm512_shuffle_epi8(table, reinterpret_cast<__m512i>(bases)));
    }
};

}  // namespace

const ScanLoops kAvx512ScanLoops = kLoopsWith<Avx512Lanes>;

}  // namespace clonelink
