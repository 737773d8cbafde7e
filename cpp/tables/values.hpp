// Checks and fingerprints of single values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace clonelink {

namespace detail {

// Takes one of these characters off the front, if it is there.
inline bool take_one_of(std::string_view& text, std::string_view characters) {
    const bool found = !text.empty() && characters.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
}

inline bool take_digits(std::string_view& text) {
    const std::size_t before = text.size();
    while (!text.empty() && text.front() >= '0' && text.front() <= '9') text.remove_prefix(1);
    return text.size() < before;
}

}  // namespace detail

inline bool is_boolean(std::string_view text) { return text == "T" || text == "F"; }

inline bool is_integer(std::string_view text) {
    detail::take_one_of(text, "-");
    return detail::take_digits(text) && text.empty();
}

inline bool is_number(std::string_view text) {
    detail::take_one_of(text, "+-");
    bool has_digits = detail::take_digits(text);
    if (detail::take_one_of(text, ".")) has_digits |= detail::take_digits(text);
    if (has_digits && detail::take_one_of(text, "eE")) {
        detail::take_one_of(text, "+-");
        has_digits = detail::take_digits(text);
    }
    return has_digits && text.empty();
}

// FNV-1a over the bytes from last to first, from the state 0 for an empty text. So the fingerprint of a text with a
// prefix follows from the prefix and the text's own fingerprint, without the text.
inline std::uint64_t fingerprint(std::string_view text, std::uint64_t of_what_follows = 0) {
    constexpr std::uint64_t kBasis = 0xcbf29ce484222325, kPrime = 0x100000001b3;
    std::uint64_t state = of_what_follows ^ kBasis;
    std::for_each(text.rbegin(), text.rend(), [&](unsigned char byte) { state = (state ^ byte) * kPrime; });
    return state ^ kBasis;
}

}  // namespace clonelink
