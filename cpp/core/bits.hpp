#pragma once

#include <cstddef>
#include <cstdint>

namespace clonelink {

inline int count_bits(std::uint64_t word) { return __builtin_popcountll(word); }

inline std::uint64_t reversed_bits(std::uint64_t word) {
    word = (word >> 1 & 0x5555555555555555ULL) | (word & 0x5555555555555555ULL) << 1;
    word = (word >> 2 & 0x3333333333333333ULL) | (word & 0x3333333333333333ULL) << 2;
    word = (word >> 4 & 0x0f0f0f0f0f0f0f0fULL) | (word & 0x0f0f0f0f0f0f0f0fULL) << 4;
    return __builtin_bswap64(word);
}

template <class Visit>
void for_each_bit(std::uint64_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(__builtin_ctzll(bits)));
}

}  // namespace clonelink
