// It has internal linkage, so each including file gets its own copy.
#pragma once

#include "annotation/loops/loops.hpp"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace clonelink {
namespace {

#if defined(__AVX512BW__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif
using Bytes = std::uint8_t __attribute__((vector_size(kVectorBytes)));

template <class Vector>
Vector load(const void* from) {
    Vector lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

Bytes larger(Bytes a, Bytes b) { return a > b ? a : b; }

// Kadane's method in each lane. Scores are held `mismatch` too high, so that no byte falls below 0. One that passes 255
// starts again, but its peak has been kept.
void best_stretches(const char* gene, std::size_t size, const char* read, std::uint8_t match, std::uint8_t mismatch,
                    std::uint8_t* best) {
    constexpr std::size_t kVectors = kStretchLanes / kVectorBytes;
    const Bytes zero = Bytes{} + mismatch, gain = Bytes{} + match, loss = Bytes{} - mismatch;
    Bytes running[kVectors], peak[kVectors];
    for (std::size_t part = 0; part < kVectors; ++part) running[part] = peak[part] = zero;
    for (std::size_t at = 0; at < size; ++at) {
        const Bytes base = Bytes{} + static_cast<std::uint8_t>(gene[at]);
#pragma GCC unroll 8
        for (std::size_t part = 0; part < kVectors; ++part) {
            const Bytes step = load<Bytes>(read + at + part * kVectorBytes) == base ? gain : loss;
            running[part] = larger(running[part] + step, zero);
            peak[part] = larger(peak[part], running[part]);
        }
    }
    for (std::size_t part = 0; part < kVectors; ++part, best += kVectorBytes) {
        const Bytes raised = larger(load<Bytes>(best), peak[part] - zero);
        __builtin_memcpy(best, &raised, sizeof raised);
    }
}

std::int64_t ones(std::uint64_t word) { return __builtin_popcountll(word); }

#if defined(__AVX2__) && !defined(__AVX512VPOPCNTDQ__)
// AVX2 cannot count bits, but it can look each half of a byte up in a table. Scores the flanks four at a time, and
// returns how many that were.
std::size_t score_fours(const std::uint64_t* query, const std::uint64_t* table, std::size_t stride, std::size_t count,
                        std::int32_t* scores) {
    using Words = std::uint64_t __attribute__((vector_size(32)));
    const __m256i ones_in = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i zeros_in = _mm256_sub_epi8(_mm256_set1_epi8(4), ones_in);
    const auto by_byte = [](__m256i counts, Words bits) {
        constexpr std::uint64_t kLowHalves = 0x0f0f0f0f0f0f0f0f;
        return _mm256_add_epi8(_mm256_shuffle_epi8(counts, reinterpret_cast<__m256i>(bits & kLowHalves)),
                               _mm256_shuffle_epi8(counts, reinterpret_cast<__m256i>(bits >> 4 & kLowHalves)));
    };
    std::size_t flank = 0;
    for (; flank + 4 <= count; flank += 4) {
        const auto words = [&](std::size_t plane) { return load<Words>(table + plane * stride + flank); };
        __m256i score{};
#pragma GCC unroll 5
        for (std::size_t low = 0; low < kFlankWords; ++low) {
            const std::size_t high = low + kFlankWords, known = high + kFlankWords;
            const Words both = query[known] & words(known);
            const Words unlike = (query[low] ^ words(low)) | (query[high] ^ words(high));
            // The matches, and 64 less the mismatches. Taking the 64 away again stops at 0.
            const __m256i raised = _mm256_add_epi8(by_byte(ones_in, both & ~unlike), by_byte(zeros_in, both & unlike));
            score += _mm256_subs_epu16(_mm256_sad_epu8(raised, __m256i{}), _mm256_set1_epi64x(64));
        }
        for (std::size_t lane = 0; lane < 4; ++lane) scores[flank + lane] = static_cast<std::int32_t>(score[lane]);
    }
    return flank;
}
#else
std::size_t score_fours(const std::uint64_t*, const std::uint64_t*, std::size_t, std::size_t, std::int32_t*) {
    return 0;
}
#endif

void score_flanks(const std::uint64_t* __restrict query, const std::uint64_t* __restrict table, std::size_t stride,
                  std::size_t count, std::int32_t* __restrict scores) {
    for (std::size_t flank = score_fours(query, table, stride, count, scores); flank < count; ++flank) {
        std::int64_t score = 0;
#pragma GCC unroll 5
        for (std::size_t low = 0; low < kFlankWords; ++low) {
            const std::size_t high = low + kFlankWords, known = high + kFlankWords;
            const std::uint64_t both = query[known] & table[known * stride + flank];
            const std::uint64_t unlike =
                (query[low] ^ table[low * stride + flank]) | (query[high] ^ table[high * stride + flank]);
            const std::int64_t lead = ones(both & ~unlike) - ones(both & unlike);
            score += lead > 0 ? lead : 0;
        }
        scores[flank] = static_cast<std::int32_t>(score);
    }
}

std::size_t leading(const std::int32_t* __restrict scores, std::size_t count, std::int32_t margin,
                    std::int32_t* __restrict places) {
    constexpr std::size_t kBlock = 16;  // few of which have a leading score
    const auto top_of = [&](std::size_t begin, std::size_t size) {
        std::int32_t top = 0;
#pragma GCC unroll 1
        for (std::size_t at = 0; at < size; ++at) top = scores[begin + at] > top ? scores[begin + at] : top;
        return top;
    };
    const std::int32_t top = top_of(0, count), least = top > margin ? top - margin : 1;
    std::size_t found = 0;
    for (std::size_t begin = 0; begin < count; begin += kBlock) {
        if (begin + kBlock <= count && top_of(begin, kBlock) < least) continue;
        for (std::size_t at = begin; at < begin + kBlock && at < count; ++at) {
            places[found] = static_cast<std::int32_t>(at);
            found += scores[at] >= least ? 1 : 0;
        }
    }
    if (found > 0 || count == 0) return found;
    places[0] = 0;
    return 1;
}

constexpr AlignmentLoops kTheseLoops{best_stretches, score_flanks, leading};

}  // namespace
}  // namespace clonelink
