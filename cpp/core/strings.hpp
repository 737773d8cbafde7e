#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clonelink {

// A column of text whose bytes someone else owns.
using Strings = std::vector<std::string_view>;

inline std::string_view trimmed(std::string_view text) {
    while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
    while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
    return text;
}

inline void prefetch(std::string_view text) {
    constexpr std::size_t kCacheLine = 64;
    for (std::size_t at = 0; at < text.size(); at += kCacheLine) __builtin_prefetch(&text[at]);
}

// A column of text in the layout of Arrow's large_string.
struct OwnedStrings {
    std::vector<std::int64_t> offsets{0};
    std::vector<std::uint8_t> bytes;

    std::string_view operator[](std::size_t row) const {
        return {reinterpret_cast<const char*>(bytes.data()) + offsets[row],
                static_cast<std::size_t>(offsets[row + 1] - offsets[row])};
    }

    void push_back(std::string_view text) {
        bytes.insert(bytes.end(), text.begin(), text.end());
        offsets.push_back(static_cast<std::int64_t>(bytes.size()));
    }
};

}  // namespace clonelink
