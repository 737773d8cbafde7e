#include "annotation/reference.hpp"

#include <algorithm>
#include <climits>

#include "annotation/flanks.hpp"
#include "core/bits.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

// Human and mouse genes differ at 12% of their bases or more, so a gene that is this much closer outweighs a name.
constexpr double kFarCloser = 0.08;
// A gene that is not called must be closer than another mammal's genes usually are.
constexpr double kMostMutatedUncalled = 0.15;
constexpr std::size_t kFewestToJudge = 96;  // sites; about the third framework, which seldom has an indel

std::string without_dots(std::string text) {
    text.erase(std::remove(text.begin(), text.end(), '.'), text.end());
    return text;
}

bool go_together(const ReferenceGene& v, const ReferenceGene& j) {
    const bool one_species = j.set == v.set || j.set == kUsersSet || v.set == kUsersSet;
    return !j.is_v && one_species && (j.locus == v.locus || j.locus == 0 || v.locus == 0);
}

}  // namespace

PackedFlank::PackedFlank(std::string_view flank) {
    for (std::size_t site = 0; site < std::min(flank.size(), kSites); site += sizeof(LetterLanes)) {
        const LetterLanes letters = load_letters(flank.substr(site));
        low_[site / 64] |= as_bits(have_low_bit(letters)) << site % 64;
        high_[site / 64] |= as_bits(have_high_bit(letters)) << site % 64;
        known_[site / 64] |= as_bits(are_bases(letters)) << site % 64;
    }
}

PackedFlank::Difference PackedFlank::difference(const PackedFlank& other, std::size_t length, int limit) const {
    Difference found;
    for (std::size_t word = 0; word < low_.size() && 64 * word < length && found.mismatches <= limit; ++word) {
        std::uint64_t both = known_[word] & other.known_[word];
        if (length - 64 * word < 64) both &= (std::uint64_t{1} << length % 64) - 1;
        found.mismatches += count_bits(both & ((low_[word] ^ other.low_[word]) | (high_[word] ^ other.high_[word])));
        found.sites += count_bits(both);
    }
    return found;
}

int PackedFlank::best_start(const PackedFlank& other) const {
    int score = 0, best = INT_MIN;
    for (std::size_t word = 0; word < low_.size() && score >= best; ++word) {
        const std::uint64_t both = known_[word] & other.known_[word];
        const std::uint64_t unlike = (low_[word] ^ other.low_[word]) | (high_[word] ^ other.high_[word]);
        score += count_bits(both) - 3 * count_bits(both & unlike);
        best = std::max(best, score);
    }
    return best;
}

ReferenceGene::ReferenceGene(std::string_view sequence, std::size_t edge, bool is_v, int set, int locus)
    : is_v(is_v),
      set(set),
      locus(locus),
      gapped(is_v ? reversed(sequence.substr(0, edge)) : std::string(sequence.substr(edge))),
      flank(without_dots(gapped)),
      inside(without_dots(is_v ? std::string(sequence.substr(edge)) : reversed(sequence.substr(0, edge)))),
      packed(flank) {}

Reference::Reference(std::vector<ReferenceGene> genes) : genes_(std::move(genes)) {
    for (std::size_t place = 0; place < genes_.size(); ++place)
        (genes_[place].is_v ? v_genes_ : j_genes_).push_back(static_cast<std::int32_t>(place));
}

Reference::Places Reference::j_genes_for(const ReferenceGene& v) const {
    Places found;
    std::copy_if(j_genes_.begin(), j_genes_.end(), std::back_inserter(found),
                 [&](std::int32_t place) { return go_together(v, genes_[place]); });
    return found;
}

Reference::Places Reference::closest(std::string_view flank, const Places& among, double most_unlike) const {
    const PackedFlank read(flank);
    Places best;
    int best_score = INT_MIN;
    for (const std::int32_t place : among) {
        const int score = read.best_start(genes_[place].packed);
        if (score > best_score) best.clear(), best_score = score;
        if (score < best_score) continue;
        const auto difference = read.difference(genes_[place].packed);
        if (difference.mismatches <= most_unlike * difference.sites) best.push_back(place);
    }
    return best;
}

const ReferenceGene* Reference::find_v(std::string_view flank, const Places& called) const {
    const PackedFlank read(flank);
    const auto sites_in_step = [&](const ReferenceGene& gene) {
        const Agreement agreement = agreement_of(flank, gene.flank);
        return agreement.broken ? std::max(agreement.length, kFewestToJudge) : PackedFlank::kSites;
    };
    Places best = closest(flank, called);
    if (!best.empty() && genes_[best[0]].is_v) {
        const std::size_t length = sites_in_step(genes_[best[0]]);
        const auto own = read.difference(genes_[best[0]].packed, length);
        const int limit = own.mismatches - static_cast<int>(kFarCloser * own.sites) - 1;
        const auto is_far_closer = [&](std::int32_t place) {
            const auto other = read.difference(genes_[place].packed, length, limit);
            return other.mismatches + (own.sites - other.sites) / 2 <= limit;
        };
        if (limit < 0 || std::none_of(v_genes_.begin(), v_genes_.end(), is_far_closer)) return &genes_[best[0]];
    }
    best = closest(flank, v_genes_);
    if (best.empty()) return nullptr;
    const ReferenceGene& gene = genes_[best[0]];
    const auto difference = read.difference(gene.packed, sites_in_step(gene));
    return difference.mismatches <= kMostMutatedUncalled * difference.sites ? &gene : nullptr;
}

const ReferenceGene* Reference::find_j(std::string_view flank, std::string_view inside, const Places& called,
                                       const ReferenceGene& v) const {
    const PackedFlank read(flank);
    const ReferenceGene* best = nullptr;
    int best_score = INT_MIN;
    const auto offer = [&](const ReferenceGene& gene) {
        if (!go_together(v, gene)) return;
        const int score = read.best_start(gene.packed) + agreement_of(inside, gene.inside).score;
        if (score > best_score) best = &gene, best_score = score;
    };
    for (const std::int32_t index : called) offer(genes_[index]);
    // The user's V gene does not say which packaged species a J gene's name is meant in.
    if (best == nullptr || (v.set == kUsersSet && best->set != kUsersSet)) {
        for (const std::int32_t place : j_genes_) offer(genes_[place]);
    }
    return best;
}

}  // namespace clonelink
