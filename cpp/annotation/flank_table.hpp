// Flanks as bits, to compare one read with thousands of genes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "annotation/loops/loops.hpp"
#include "core/aligned.hpp"

namespace clonelink {

using GenePlaces = std::vector<std::int32_t>;

// The first bases of a flank. Any other letter is an unknown base.
class PackedFlank {
public:
    static constexpr std::size_t kSites = 64 * kFlankWords;
    using Bits = std::array<std::uint64_t, kFlankWords>;

    PackedFlank() = default;
    explicit PackedFlank(std::string_view flank);

    // 64 sites each. The two bits spell a base's code.
    std::uint64_t low(std::size_t word) const { return planes_[word]; }
    std::uint64_t high(std::size_t word) const { return planes_[kFlankWords + word]; }
    std::uint64_t known(std::size_t word) const { return planes_[2 * kFlankWords + word]; }
    void set(std::size_t word, std::uint64_t low, std::uint64_t high, std::uint64_t known) {
        planes_[word] = low & known, planes_[kFlankWords + word] = high & known,
        planes_[2 * kFlankWords + word] = known;
    }
    // 4 if it is unknown.
    std::size_t code_at(std::size_t site) const {
        const std::size_t word = site / 64, bit = site % 64;
        return (known(word) >> bit & 1) != 0 ? 2 * (high(word) >> bit & 1) + (low(word) >> bit & 1) : 4;
    }

    // Over the sites where both have a base.
    struct Difference {
        Bits unlike{};
        int mismatches = 0, sites = 0;

        int score() const;  // as the aligner counts
        // Whether mismatches crowd anywhere as they do beyond an indel. If not, no gap can improve the alignment.
        bool looks_broken() const;
    };
    Difference difference(const PackedFlank& other) const;

private:
    friend class FlankTable;
    std::array<std::uint64_t, 3 * kFlankWords> planes_{};  // low bits, high bits, known
};

class FlankTable {
public:
    explicit FlankTable(const std::vector<PackedFlank>& flanks = {});

    struct Hit {
        std::int32_t place, score;
    };
    // Those of these flanks that score within `margin` of the best, the best first. A match scores 1 and a mismatch -1,
    // but no stretch of 64 sites counts below 0, so that an indel costs only what lies beyond it.
    std::vector<Hit> best(const PackedFlank& query, const GenePlaces& among, int margin) const;

private:
    std::size_t stride_;
    AlignedVector<std::uint64_t> words_;
};

}  // namespace clonelink
