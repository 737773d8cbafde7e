#include "annotation/flanks.hpp"

#include <algorithm>
#include <cstring>

#include "annotation/flank_table.hpp"
#include "core/bases.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

// The score rises while under a third of the bases differ, and falls by 1.25 a base once the strings are out of step.
constexpr int kMatch = 1, kMismatch = -2;
constexpr int kBreakingDrop = 16;

int score_of(char read, char germline) {
    if (!is_base(read) || !is_base(germline)) return 0;
    return read == germline ? kMatch : kMismatch;
}

// The number of matching bases in a row from this site on. Most of a read lies in such runs.
std::size_t matches_from(std::size_t first, std::string_view read, std::string_view germline) {
    for (std::size_t site = first;; site += sizeof(LetterLanes)) {
        const LetterLanes own = load_letters(read.substr(site)), original = load_letters(germline.substr(site));
        const std::size_t matches = count_leading((own == original) & are_bases(own));
        if (matches < sizeof(LetterLanes)) return site + matches - first;
    }
}

}  // namespace

Agreement agreement_of(std::string_view read, std::string_view germline) {
    Agreement found;
    int score = 0;
    for (std::size_t site = 0, sites = std::min(read.size(), germline.size()); site < sites; ++site) {
        score += score_of(read[site], germline[site]);
        if (found.score - score >= kBreakingDrop) {
            found.broken = true;
            break;
        }
        const std::size_t matches = matches_from(site + 1, read, germline);
        score += kMatch * static_cast<int>(matches), site += matches;
        if (score > found.score) found.score = score, found.length = site + 1;
    }
    return found;
}

AlignedFlank align_flank(std::string_view read, std::string_view germline) {
    const bool needs_aligner = PackedFlank(read).difference(PackedFlank(germline)).looks_broken();
    const Path straight{0, 0, static_cast<int>(germline.size()), {}};
    return written_out(read, germline, needs_aligner ? align(read, germline, 0, kAnchored) : straight);
}

AlignedFlank written_out(std::string_view read, std::string_view germline, const Path& path) {
    const Path own = path.within(germline.size(), read.size());
    AlignedFlank flank;
    flank.read.reserve(germline.size()), flank.germline.reserve(germline.size());
    append_columns(read, germline, own, flank.read, flank.germline);
    flank.germline += germline.substr(own.end);
    flank.read.resize(flank.germline.size(), '.');
    return flank;
}

std::string reversed(std::string_view text) {
    std::string backwards(text.size(), '\0');
    char* next = backwards.data();
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_suffix(sizeof word), next += sizeof word) {
        std::memcpy(&word, &text[text.size() - sizeof word], sizeof word);
        word = __builtin_bswap64(word);
        std::memcpy(next, &word, sizeof word);
    }
    std::reverse_copy(text.begin(), text.end(), next);
    return backwards;
}

}  // namespace clonelink
