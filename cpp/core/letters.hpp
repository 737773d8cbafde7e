// Sixteen letters of a text at once, which every CPU's baseline can do. A comparison gives all ones where it holds.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace clonelink {

using LetterLanes = signed char __attribute__((vector_size(16)));

inline LetterLanes load_letters(const char* text) {
    LetterLanes letters;
    std::memcpy(&letters, text, sizeof letters);
    return letters;
}

// From the start of the text. The lanes past its end are zero.
inline LetterLanes load_letters(std::string_view text) {
    if (text.size() >= sizeof(LetterLanes)) return load_letters(&text.front());
    LetterLanes letters{};
    std::copy(text.begin(), text.end(), reinterpret_cast<char*>(&letters));
    return letters;
}

inline LetterLanes are_bases(LetterLanes upper) {
    return (upper == 'A') | (upper == 'C') | (upper == 'G') | (upper == 'T');
}

// The two bits of a base's code, as in bases.hpp.
inline LetterLanes have_low_bit(LetterLanes upper) { return (upper == 'C') | (upper == 'T'); }
inline LetterLanes have_high_bit(LetterLanes upper) { return (upper == 'G') | (upper == 'T'); }

// Only a letter of the alphabet becomes a capital; other signs may change too.
inline LetterLanes upper_case(LetterLanes letters) { return letters & ~('a' - 'A'); }

// A bit for each lane of a comparison, with the first lane in the lowest.
inline std::uint64_t as_bits(LetterLanes holds) {
#ifdef __SSE2__
    return static_cast<std::uint64_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(holds)));
#else
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), &holds, sizeof holds);
    const auto gather = [](std::uint64_t bytes) {
        return (bytes & 0x0101010101010101ULL) * 0x0102040810204080ULL >> 56;
    };
    return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

// How many lanes from the first on hold.
inline std::size_t count_leading(LetterLanes holds) {
    return static_cast<std::size_t>(__builtin_ctzll(~as_bits(holds)));
}

// The first place from `start` on at which the texts differ, or else the end of the shorter.
inline std::size_t next_difference(std::string_view a, std::string_view b, std::size_t start) {
    const std::size_t size = std::min(a.size(), b.size());
    for (; start + sizeof(LetterLanes) <= size; start += sizeof(LetterLanes)) {
        const std::size_t equal = count_leading(load_letters(&a[start]) == load_letters(&b[start]));
        if (equal < sizeof(LetterLanes)) return start + equal;
    }
    while (start < size && a[start] == b[start]) ++start;
    return std::min(start, size);
}

}  // namespace clonelink
