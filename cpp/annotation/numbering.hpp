// IMGT's numbering of a V gene (Lefranc et al. 2003, Dev Comp Immunol 27:55), counted outwards from its cysteine.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "annotation/aligner.hpp"

namespace clonelink {

constexpr int kImgtColumns = 309;  // codons 1 to 103
// Where FWR3, CDR2, FWR2, CDR1 and FWR1 start and end.
constexpr std::array<int, 6> kRegionEdges{0, 114, 144, 195, 231, kImgtColumns};

// A layout has a letter for each column: kSite where the gene has a base and a dot where it has none. A kExtraSite
// stands between two columns, for a base that IMGT has no number for.
constexpr char kSite = 'N', kExtraSite = '+';

std::string layout_of(std::string_view gapped_flank);

// kRegionEdges, counted in sites.
std::array<int, 6> region_edges(std::string_view layout);

// The layout of a flank of `sites` bases, from that of a whole gene to which it has this alignment. Bases that lie
// beyond the first codon, such as a leader, get no place in it.
std::string transferred(std::string_view layout, const Path& path, std::size_t sites);

constexpr int kCysteine = 104, kTryptophan = 118;  // IMGT's numbers for the ends of the junction

// A codon's number, such as 111 or 111.2.
struct ImgtNumber {
    int number, insertion;

    std::string text() const;
};

// That of this one of a junction's codons, from 0.
ImgtNumber junction_number(int at, int codons);

}  // namespace clonelink
