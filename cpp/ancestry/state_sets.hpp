// Sequences as sets of possible states, 64 sites to a word, so that one comparison is a few instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/bits.hpp"

namespace clonelink::ancestry {

// A base is 0 to 3. An indel is a site of its own, with 0 for absent and 1 for present.
using State = std::uint8_t;
using States = std::vector<State>;
constexpr State kUnknown = 4;

// As code_of, without its table, so that a loop over letters runs in vector lanes.
inline State state_of(char letter) {
    const auto is = [&](char base) { return static_cast<State>(letter == base ? 0xff : 0); };
    return kUnknown - ((is('A') & 4) | (is('C') & 3) | (is('G') & 2) | (is('T') & 1));
}

// For each state, the sites that may have it.
using Block = std::array<std::uint64_t, 4>;

// The sites at which two blocks have a state in common.
inline std::uint64_t agreeing(const Block& a, const Block& b) {
    return (a[0] & b[0]) | (a[1] & b[1]) | (a[2] & b[2]) | (a[3] & b[3]);
}

// Rows of blocks. A new row allows every state, so the sites past the last never count as different.
class StateSets {
public:
    StateSets(std::size_t rows, std::size_t sites)
        : width_((sites + 63) / 64), blocks_(rows * width_, Block{kAll, kAll, kAll, kAll}) {}

    std::size_t width() const { return width_; }
    Block* operator[](std::size_t row) { return blocks_.data() + row * width_; }
    const Block* operator[](std::size_t row) const { return blocks_.data() + row * width_; }

    // Gives a site one state, unless that is unknown.
    void fix(std::size_t row, std::size_t site, State state) {
        if (state == kUnknown) return;
        Block& block = (*this)[row][site / 64];
        const std::uint64_t bit = std::uint64_t{1} << site % 64;
        for (std::uint64_t& plane : block) plane &= ~bit;
        block[state] |= bit;
    }

    void assign(std::size_t row, const Block* blocks) { std::copy_n(blocks, width_, (*this)[row]); }

    // The number of sites without a common state, or any number above `limit` if there are more.
    int distance(const Block* a, const Block* b, int limit) const {
        int count = 0;
        for (std::size_t word = 0; word < width_ && count <= limit; ++word) {
            count += count_bits(~agreeing(a[word], b[word]));
        }
        return count;
    }

private:
    static constexpr std::uint64_t kAll = ~std::uint64_t{0};
    std::size_t width_;
    std::vector<Block> blocks_;
};

// The state of a site that allows only one.
inline State state_at(const Block& block, std::size_t bit) {
    return static_cast<State>((block[1] >> bit & 1) + 2 * (block[2] >> bit & 1) + 3 * (block[3] >> bit & 1));
}

}  // namespace clonelink::ancestry
