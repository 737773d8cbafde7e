// The innermost loops of aligning, compiled once for each instruction set. All give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clonelink {

constexpr int kStretchLanes = 128;  // diagonals that best_stretches looks at together
constexpr std::size_t kFlankWords = 5;

struct AlignmentLoops {
    // Raises best[d] to the score of the best stretch in which gene[i] faces read[i + d], for kStretchLanes values of
    // d. Scores over 240 are not told apart.
    void (*best_stretches)(const char* gene, std::size_t size, const char* read, std::uint8_t match,
                           std::uint8_t mismatch, std::uint8_t* best);
    // For each of `count` flanks, its matches with the query less its mismatches, where no word counts below 0. A flank
    // is three planes of kFlankWords words (low bit, high bit, known); those of the table lie `stride` apart.
    void (*score_flanks)(const std::uint64_t* query, const std::uint64_t* table, std::size_t stride, std::size_t count,
                         std::int32_t* scores);
    // Writes the places of the scores that are within `margin` of the best and above 0, and returns their number. If no
    // score is above 0, that is the first place alone.
    std::size_t (*leading)(const std::int32_t* scores, std::size_t count, std::int32_t margin, std::int32_t* places);
};

// The loops for simd_level().
const AlignmentLoops& alignment_loops();

extern const AlignmentLoops kPopcntAlignmentLoops, kAvx2AlignmentLoops, kAvx512AlignmentLoops;

}  // namespace clonelink
