// One rearranged antibody chain.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/bases.hpp"

namespace clonelink::simulation {

// A sequence with its IMGT gaps held apart, because a base's neighbours are the bases across a gap.
struct GappedSequence {
    struct Gap {
        std::size_t before;  // index of the base that follows
        std::size_t length;
    };
    std::string bases;
    std::vector<Gap> gaps;

    explicit GappedSequence(std::string_view text = {}) {
        for (const char letter : text) {
            if (letter != '.') {
                bases += letter;
            } else if (!gaps.empty() && gaps.back().before == bases.size()) {
                ++gaps.back().length;
            } else {
                gaps.push_back({bases.size(), 1});
            }
        }
    }
};

// The bases that a gene gave to a chain. A length of zero means that they are not known.
struct GeneMatch {
    std::string_view call;
    std::size_t start = 0;
    std::size_t length = 0;
    std::size_t trimmed = 0;  // from the gene's 5' end
};

// The bases from `start` on are repeated, or are missing.
struct Indel {
    std::size_t start, length;
    bool inserts;
};

struct Chain {
    std::string_view locus;
    GappedSequence sequence;
    std::size_t junction_start = 0;
    std::size_t junction_length = 0;
    GeneMatch v, d, j;
    std::vector<Indel> v_indels;  // which `sequence` does not show; they never overlap
};

}  // namespace clonelink::simulation
