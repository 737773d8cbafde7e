// The one gapped aligner.
//
// An antibody has few indels, so its alignment runs along few diagonals. A vector loop finds those that hold a stretch
// good enough to pay for a gap, and dynamic programming then runs over these alone. That also leaves the cost of a gap
// free to depend on whether it keeps the reading frame.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace clonelink {

// Scores are log odds, in units of 0.3 nat, for a read with about 15% of its bases mutated. An N scores 0.
constexpr int kMatchScore = 4, kMismatchCost = 5;
constexpr int kClipCost = 16;  // of leaving the gene where both strings go on, as at a primer or an adapter

// Somatic indels that survive are whole codons, at about one site in 5,000. Others are errors of sequencing, and rarer.
constexpr int gap_cost(int length) { return length % 3 == 0 ? 27 + 2 * length / 3 : 35 + length; }

// Mismatches crowd if they outweigh the matches between them by this much: three in a row do, or four in seven.
constexpr int kCrowding = 14, kCrowdingMismatch = 5, kCrowdingMatch = 2;

struct Gap {
    int at;      // the gene's bases before it
    int length;  // the bases that the read has more than the gene; below 0 for a deletion

    bool operator==(const Gap& other) const { return at == other.at && length == other.length; }
};

// Bases that pair up without a gap.
struct Block {
    int gene, read, length;
};

// The bases `begin` to `end` of a gene, laid along a read.
struct Path {
    int diagonal = 0;  // the read's place less the gene's, before the first gap
    int begin = 0, end = 0;
    std::vector<Gap> gaps;

    bool operator==(const Path& other) const {
        return diagonal == other.diagonal && begin == other.begin && end == other.end && gaps == other.gaps;
    }
    bool empty() const { return begin >= end; }
    int read_begin() const { return begin + diagonal; }
    int read_end() const { return read_at(end); }
    // The read's place of a base of the gene, or of the first after it if it is deleted.
    int read_at(int site) const;
    int gaps_cost() const;

    template <class Visit>
    void for_each_block(Visit&& visit) const {
        int site = begin, shift = diagonal;
        for (const Gap& gap : gaps) {
            visit(Block{site, site + shift, gap.at - site});
            site = gap.at + std::max(-gap.length, 0), shift += gap.length;
        }
        visit(Block{site, site + shift, end - site});
    }

    // Without what lies outside a gene and a read of these lengths.
    Path within(std::size_t gene_size, std::size_t read_size) const;
    // With the gene's places counted from `site`. What lies before it is left out, and must have no gap.
    Path from(int site) const;
    // The same pairs of bases, once both strings are turned round.
    Path mirrored(std::size_t gene_size, std::size_t read_size) const;
};

constexpr int kAnchored = -1;

// The best path within 63 diagonals of this one. The gene's first `trimmable` bases hold no gap, and a path may start
// anywhere in them at no cost. With kAnchored, it starts at the gene's first base on the given diagonal.
Path align(std::string_view read, std::string_view gene, int diagonal, int trimmable);

// The read's letter at each of the gene's places up to the path's end, and N where it has none.
std::string in_step(std::string_view read, const Path& path);

// Appends the two strings from the path's start to its end, with - where one has no base.
void append_columns(std::string_view read, std::string_view gene, const Path& path, std::string& of_read,
                    std::string& of_gene);

// For kStretchLanes diagonals from `first`, raises `best` to the score of their best stretch.
void raise_stretches(std::string_view read, std::string_view gene, int first, std::uint8_t* best,
                     int match = kMatchScore, int mismatch = kMismatchCost);

}  // namespace clonelink
