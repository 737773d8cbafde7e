#include "ancestry/residues.hpp"

#include <algorithm>

#include "annotation/numbering.hpp"
#include "core/bases.hpp"
#include "core/letters.hpp"

namespace clonelink::ancestry {
namespace {

// Calls visit(site, is_silent) for each substitution. The junction is whole codons, and a flank is read away from it.
template <class Visit>
void for_each_substitution(std::string_view read, std::string_view germline, bool is_backwards, Visit&& visit) {
    const std::size_t sites = std::min(read.size(), germline.size());
    for (std::size_t site = 0; (site = next_difference(read, germline, site)) < sites; ++site) {
        if (!is_base(read[site]) || !is_base(germline[site])) continue;
        std::array<char, kCodon> before{'N', 'N', 'N'};
        germline.copy(before.data(), kCodon, site - site % kCodon);
        std::array<char, kCodon> after = before;
        after[site % kCodon] = read[site];
        if (is_backwards) std::swap(before[0], before[2]), std::swap(after[0], after[2]);
        const char residue = amino_acid(before.data());
        visit(static_cast<int>(site), residue != 'X' && residue == amino_acid(after.data()));
    }
}

}  // namespace

void Substitutions::add_v(std::string_view read, std::string_view germline, std::string_view layout) {
    if (next_difference(read, germline, 0) == read.size()) return;
    const std::array<int, 6> edges = region_edges(layout);
    for_each_substitution(read, germline, true, [&](int site, bool is_silent) {
        const bool is_in_cdr = (edges[1] <= site && site < edges[2]) || (edges[3] <= site && site < edges[4]);
        ++(is_in_cdr ? (is_silent ? cdr_silent : cdr_replacing) : (is_silent ? framework_silent : framework_replacing));
    });
}

void Substitutions::add_j(std::string_view read, std::string_view germline) {
    for_each_substitution(read, germline, false,
                          [&](int, bool is_silent) { ++(is_silent ? framework_silent : framework_replacing); });
}

Numbering::Numbering(std::string_view layout, std::size_t v_sites, std::size_t junction_sites, std::size_t j_sites)
    : first_site_(v_sites % kCodon) {
    if (layout.empty()) return;
    codons_.reserve((v_sites + junction_sites + j_sites) / kCodon);
    const auto add = [&](int number, int insertion) { codons_.push_back({number, insertion}); };
    // Outwards, a codon's last site gives its number. One that IMGT has no column for follows the codon before it.
    std::size_t sites = 0;
    int columns = 0;
    for (const char kind : layout) {
        columns += kind != kExtraSite ? 1 : 0;
        if (kind == '.' || sites == v_sites) continue;
        if (++sites % kCodon != 0) continue;
        const int number = kCysteine - (columns + kCodon - 1) / kCodon;
        add(kind == kExtraSite ? number - 1 : number, kind == kExtraSite ? 1 : 0);
    }
    while (codons_.size() < v_sites / kCodon) add(codons_.empty() ? kCysteine - 1 : codons_.back().number - 1, 0);
    std::reverse(codons_.begin(), codons_.end());
    for (std::size_t at = 1; at < codons_.size(); ++at) {
        if (codons_[at].insertion > 0) codons_[at].insertion += codons_[at - 1].insertion;
    }
    if (junction_sites % kCodon != 0) return;

    const int codons = static_cast<int>(junction_sites / kCodon);
    for (int at = 0; at < codons; ++at) codons_.push_back(junction_number(at, codons));
    for (std::size_t at = 0; at < j_sites / kCodon; ++at) add(kTryptophan + 1 + static_cast<int>(at), 0);
}

std::string Numbering::changes(std::string_view before, std::string_view after) const {
    std::string text;
    const auto changed_from = [&](std::size_t codon) {
        return (next_difference(before, after, first_site_ + kCodon * codon) - first_site_) / kCodon;
    };
    for (std::size_t codon = 0; codon < codons_.size() && (codon = changed_from(codon)) < codons_.size(); ++codon) {
        const char *from = &before[first_site_ + kCodon * codon], *to = &after[first_site_ + kCodon * codon];
        const char was = amino_acid(from), is = amino_acid(to);
        const bool is_deleted = to[1] == '-';
        if (was == 'X' || was == is || (is == 'X' && !is_deleted)) continue;
        text.append(text.empty() ? "" : ",").append(1, was).append(codons_[codon].text());
        text += is_deleted ? "del" : std::string(1, is);
    }
    return text;
}

}  // namespace clonelink::ancestry
