#include "annotation/flanks.hpp"

#include <algorithm>
#include <cstring>

#include "core/bases.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

// The score rises while under a third of the bases differ, and falls by 1.25 a base once the strings are out of step.
constexpr int kMatch = 1, kMismatch = -2, kGapOpening = -7;
constexpr int kBreakingDrop = 16;
constexpr int kForeignEndDrop = 8;    // an end that loses this much is a primer, an adapter or a late indel
constexpr std::size_t kOverlap = 18;  // the aligner starts this far before a break, since the gap may lie there
constexpr std::size_t kLongestInsertion = 60;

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

// The number of columns to keep: all, unless the read ends in something else than this gene.
std::size_t trusted_columns(const AlignedFlank& flank) {
    int score = 0, best = 0;
    std::size_t best_end = 0, end = 0, after_gap = 0;
    bool in_gap = false;
    for (std::size_t column = 0; column < flank.read.size(); ++column) {
        const bool gap = flank.read[column] == '-' || flank.germline[column] == '-';
        if (gap) {
            in_gap = true;
            continue;
        }
        score += score_of(flank.read[column], flank.germline[column]) + (in_gap ? kGapOpening : 0);
        if (in_gap) after_gap = column;
        in_gap = false;
        const std::size_t matches = matches_from(column + 1, flank.read, flank.germline);
        score += kMatch * static_cast<int>(matches), column += matches;
        end = column + 1;
        if (score > best) best = score, best_end = end;
    }
    const bool gap_did_not_pay = after_gap >= best_end && after_gap > 0;
    return best - score >= kForeignEndDrop || gap_did_not_pay ? best_end : end;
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

AlignedFlank align_flank(std::string_view read, std::string_view germline, const GapAligner& aligner) {
    const Agreement agreement = agreement_of(read, germline);
    const std::size_t in_step = agreement.broken ? agreement.length - std::min(agreement.length, kOverlap)
                                                 : std::min(read.size(), germline.size());
    AlignedFlank flank{std::string(read.substr(0, in_step)), std::string(germline.substr(0, in_step))};
    if (agreement.broken) {
        const std::string_view rest = germline.substr(in_step);
        const AlignedFlank gapped = aligner(read.substr(in_step, rest.size() + kLongestInsertion), rest);
        flank.read += gapped.read;
        flank.germline += gapped.germline;
    }
    const std::size_t kept = trusted_columns(flank);
    flank.read.resize(kept);
    flank.germline.resize(kept);
    flank.germline += germline.substr(kept - std::count(flank.germline.begin(), flank.germline.end(), '-'));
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
