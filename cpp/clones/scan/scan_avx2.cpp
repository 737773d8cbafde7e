#include <immintrin.h>

#include "clones/scan/scan_loop.hpp"

namespace clonelink {
namespace {

struct Avx2Lanes {
    using Vector = std::int32_t __attribute__((vector_size(32)));
    using Bytes = std::uint8_t __attribute__((vector_size(32)));
    using Sums = std::uint16_t __attribute__((vector_size(32)));

    // Looks up each half byte, then adds the four bytes of each word.
    static Vector count_bits(Vector words) {
        const __m256i table =
            _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
        const auto look_up = [&](Vector nibbles) {
            return _mm256_shuffle_epi8(table, reinterpret_cast<__m256i>(nibbles & 0x0f0f0f0f));
        };
        const __m256i bytes = _mm256_add_epi8(look_up(words), look_up(words >> 4));
        const __m256i halves = _mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1));
        return reinterpret_cast<Vector>(_mm256_madd_epi16(halves, _mm256_set1_epi16(1)));
    }

    static unsigned at_most(Vector a, Vector b) { return _mm256_movemask_ps(reinterpret_cast<__m256>(a > b)) ^ 0xff; }

    static bool any(Vector bits) {
        return _mm256_testz_si256(reinterpret_cast<__m256i>(bits), reinterpret_cast<__m256i>(bits)) == 0;
    }

    static Vector add(Vector& sum, Vector a, Vector b) { return add_in_steps<Avx2Lanes>(sum, a, b); }

    static Bytes pick(std::uint32_t costs, Bytes bases) {
        const __m256i table = _mm256_set1_epi32(static_cast<int>(costs));
        return reinterpret_cast<Bytes>(_mm256_shuffle_epi8(table, reinterpret_cast<__m256i>(bases)));
    }
};

}  // namespace

const ScanLoops kAvx2ScanLoops = kLoopsWith<Avx2Lanes>;

}  // namespace clonelink
