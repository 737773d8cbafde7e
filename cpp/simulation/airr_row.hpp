// A simulated chain as one line of an AIRR rearrangement table.
#pragma once

#include <cstdint>
#include <string>

#include "simulation/chain.hpp"

namespace clonelink::simulation {

struct Columns {
    bool sequences = true;  // the sequence, its alignments and their CIGAR strings
    bool cells = false;
};

// Numbers from 0. They are written from 1.
struct RowLabels {
    std::uint64_t row, cell, clone;
    std::uint32_t subject, sample, extra_copies;
};

std::string airr_header(Columns columns);

// What a chain came from.
struct Origin {
    std::string germline;  // of the genes called, base for base with the chain, and N in the junction
    std::string naive_junction;
};

void append_airr_row(const Chain& chain, const Origin& origin, const RowLabels& labels, Columns columns,
                     std::string& text);

}  // namespace clonelink::simulation
