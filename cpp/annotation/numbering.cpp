#include "annotation/numbering.hpp"

#include <algorithm>

namespace clonelink {
namespace {

// Genes differ in the lengths of their CDRs far more often than elsewhere, and the aligner cannot tell to the base
// where a gap lies. So a gap that is this close to a CDR is taken to be in it.
constexpr int kNearCdr = 9;
constexpr std::size_t kRegions = kRegionEdges.size() - 1;

bool is_cdr(std::size_t region) { return region % 2 == 1; }

int count_sites(std::string_view layout) {
    return static_cast<int>(layout.size() - std::count(layout.begin(), layout.end(), '.'));
}

// IMGT leaves the middle of a short CDR empty, and an odd codon goes to its start, which outwards comes last.
std::string cdr_layout(int sites, int columns) {
    const int inner = std::min(sites, columns) / 6 * 3, outer = std::min(sites, columns) - inner;
    return std::string(inner, kSite) + std::string(std::abs(columns - sites), sites < columns ? '.' : kExtraSite) +
           std::string(outer, kSite);
}

void open_gap(std::string& layout, int site, int length) {
    std::size_t column = 0;
    for (; column < layout.size() && site > 0; ++column) site -= layout[column] != '.' ? 1 : 0;
    layout.insert(column, std::max(length, 0), kExtraSite);
    for (; column < layout.size() && length < 0; ++column) {
        if (layout[column] == kSite) layout[column] = '.', ++length;
    }
}

}  // namespace

std::string layout_of(std::string_view gapped_flank) {
    std::string layout(gapped_flank);
    std::replace_if(layout.begin(), layout.end(), [](char letter) { return letter != '.'; }, kSite);
    return layout;
}

std::string ImgtNumber::text() const {
    return insertion == 0 ? std::to_string(number) : std::to_string(number) + '.' + std::to_string(insertion);
}

// The loop is numbered from both ends towards its middle. An odd codon goes to its start or, in a long one, its end.
ImgtNumber junction_number(int at, int codons) {
    constexpr int kApex = 111;  // longer loops add 111.1, 111.2... and then ...112.2, 112.1
    constexpr int kNumbers = kTryptophan - kCysteine + 1;
    const int from_start = codons <= kNumbers ? (codons + 1) / 2 : kApex - kCysteine + 1 + (codons - kNumbers) / 2;
    const int forwards = kCysteine + at, backwards = kTryptophan - (codons - 1 - at);
    if (at < from_start) return {std::min(forwards, kApex), std::max(forwards - kApex, 0)};
    return {std::max(backwards, kApex + 1), std::max(kApex + 1 - backwards, 0)};
}

std::array<int, 6> region_edges(std::string_view layout) {
    std::array<int, 6> edges{};
    std::size_t next = 1;
    int column = 0, sites = 0;
    for (const char kind : layout) {
        sites += kind != '.' ? 1 : 0, column += kind != kExtraSite ? 1 : 0;
        if (next < edges.size() && column == kRegionEdges[next]) edges[next++] = sites;
    }
    return edges;
}

std::string transferred(std::string_view layout, const Path& path, std::size_t sites) {
    std::array<std::string, kRegions> regions;
    const std::array<int, 6> first_site = region_edges(layout);
    for (std::size_t region = 0; region < kRegions; ++region) {
        regions[region] = layout.substr(kRegionEdges[region], kRegionEdges[region + 1] - kRegionEdges[region]);
    }
    for (auto gap = path.gaps.rbegin(); gap != path.gaps.rend(); ++gap) {  // the far ones first, which moves no other
        std::size_t region = 0;
        while (region + 1 < kRegions && gap->at >= first_site[region + 1] + (is_cdr(region) ? kNearCdr : -kNearCdr))
            ++region;
        if (is_cdr(region)) {
            const int columns = kRegionEdges[region + 1] - kRegionEdges[region];
            regions[region] = cdr_layout(std::max(count_sites(regions[region]) + gap->length, 0), columns);
        } else {
            open_gap(regions[region], (gap->at - first_site[region]) / 3 * 3, gap->length);
        }
    }
    std::string own;
    for (const std::string& region : regions) {
        for (const char column : region) {
            if (column != '.' && sites > 0) {
                own += column, --sites;
            } else if (column != kExtraSite) {
                own += '.';
            }
        }
    }
    return own;
}

}  // namespace clonelink
