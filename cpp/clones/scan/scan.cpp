#include "clones/scan/scan_loop.hpp"
#include "core/simd.hpp"

namespace clonelink {
namespace {

// The compiler's own vectors, which become SSE2 or NEON.
struct PortableLanes {
    using Vector = std::int32_t __attribute__((vector_size(16)));
    using Bytes = std::uint8_t __attribute__((vector_size(16)));
    using Sums = std::uint16_t __attribute__((vector_size(16)));

    static Vector count_bits(Vector words) {
        using Unsigned = std::uint32_t __attribute__((vector_size(16)));
        auto sums = reinterpret_cast<Unsigned>(words);
        sums -= sums >> 1 & 0x55555555;
        sums = (sums & 0x33333333) + (sums >> 2 & 0x33333333);
        sums = (sums + (sums >> 4)) & 0x0f0f0f0f;
        sums += sums >> 8;
        return reinterpret_cast<Vector>((sums + (sums >> 16)) & 63);
    }

    static unsigned at_most(Vector a, Vector b) {
        using Halves = std::uint64_t __attribute__((vector_size(16)));
        const auto halves = reinterpret_cast<Halves>((a <= b) & Vector{1, 2, 4, 8});
        const std::uint64_t both = halves[0] | halves[1];
        return static_cast<unsigned>(both | both >> 32);
    }

    static bool any(Vector bits) { return (bits[0] | bits[1] | bits[2] | bits[3]) != 0; }

    static Vector add(Vector& sum, Vector a, Vector b) { return add_in_steps<PortableLanes>(sum, a, b); }

    static Bytes pick(std::uint32_t costs, Bytes bases) {
        Bytes picked{};
        for (std::uint8_t base = 0; base < 4; ++base) {
            const auto cost = static_cast<std::uint8_t>(costs >> (8 * base));
            picked |= reinterpret_cast<Bytes>(bases == base) & cost;
        }
        return picked;
    }
};

}  // namespace

const ScanLoops& scan_loops() {
#ifdef CLONELINK_X86
    static constexpr ScanLoops popcnt{scan_popcnt, sieve_with<PortableLanes>, cost_scan_with<PortableLanes>};
    if (simd_level() == Simd::avx512) return kAvx512ScanLoops;
    if (simd_level() == Simd::avx2) return kAvx2ScanLoops;
    if (simd_level() == Simd::popcnt) return popcnt;
#endif
    return kLoopsWith<PortableLanes>;
}

}  // namespace clonelink
