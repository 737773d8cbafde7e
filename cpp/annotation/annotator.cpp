#include "annotation/annotator.hpp"

#include <algorithm>

#include "annotation/flanks.hpp"
#include "annotation/read.hpp"
#include "core/codes.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kRemembered = 1 << 17;  // annotations; about 60 MB
// Scores of a V flank, as the aligner counts. Among a million random reads the best is under 100.
constexpr int kSureV = 200;        // there is no better place in the read
constexpr int kLeastVAlone = 130;  // it is an antibody's
constexpr int kLeastV = 60;        // it is, if a J gene makes up the rest
constexpr int kLeastVAndJ = 170;
constexpr double kUnitsInNat = 1 / 0.3;

GenePlaces v_places(const Reference& reference, const std::vector<LocusGenes>& loci) {
    GenePlaces places;
    for (const LocusGenes& locus : loci) {
        for (const Segment& v : locus.v) places.push_back(static_cast<std::int32_t>(v.gene - reference.genes().data()));
    }
    std::sort(places.begin(), places.end());
    return places;
}

Annotation noted(Note note) {
    Annotation annotation;
    annotation.note = note;
    return annotation;
}

}  // namespace

Annotator::Annotator(const Reference& reference, std::vector<LocusGenes> loci,
                     const std::vector<double>& mutation_rates)
    : reference_(reference),
      mutation_(mutation_rates),
      v_genes_(v_places(reference, loci)),
      locator_(reference, v_genes_),
      remembered_(kRemembered) {
    for (LocusGenes& genes : loci) {
        const int locus = genes.v[0].gene->locus;
        loci_.try_emplace(locus, std::move(genes), mutation_);
    }
}

Annotator::Placed Annotator::place_v(std::string_view bases) const {
    Placed best;
    const auto is_sure_at = [&](std::string_view outwards, int edge, bool is_reversed) {
        VMatch match = reference_.match_v(outwards, edge, false, v_genes_);
        if (const int score = match.score(); score > best.score) best = {std::move(match), is_reversed, score};
        return best.score >= kSureV;
    };
    std::array<std::string, 2> strands{reversed(bases), ""};
    for (const bool is_reversed : {false, true}) {
        if (is_reversed) strands[1] = complemented(bases);
        const std::optional<int> edge = locator_.edge_by_words(strands[is_reversed]);
        if (edge && is_sure_at(strands[is_reversed], *edge, is_reversed)) return best;
    }
    for (const bool is_reversed : {false, true}) {
        for (const int edge : locator_.edges_by_families(strands[is_reversed])) {
            if (is_sure_at(strands[is_reversed], edge, is_reversed)) return best;
        }
    }
    return best;
}

Annotation Annotator::annotate_anew(std::string_view text, const AlleleOdds& alleles) const {
    if (!is_dna(text)) return noted(Note::not_dna);
    std::string bases = bases_of(text);
    if (bases.empty()) return noted(Note::empty);
    if (bases.size() > kLongestRead) return noted(Note::too_long);
    const Placed placed = place_v(bases);
    if (placed.score < kLeastV) return noted(Note::no_v);
    if (placed.is_reversed) bases = other_strand(bases);

    const int locus = reference_.genes()[placed.match.genes[0]].locus;
    std::vector<const ReferenceGene*> candidates;
    candidates.reserve(placed.match.genes.size());
    for (const std::int32_t place : placed.match.genes) {
        if (reference_.genes()[place].locus == locus) candidates.push_back(&reference_.genes()[place]);
    }
    auto [found, j_log_odds] = loci_.at(locus).annotate(bases, placed.match, candidates, alleles);
    if (placed.score < kLeastVAlone && placed.score + kUnitsInNat * j_log_odds < kLeastVAndJ) return noted(Note::no_v);
    found.is_reversed = placed.is_reversed;
    found.judge(bases);
    return std::move(found);
}

std::shared_ptr<const Annotation> Annotator::annotate(std::string_view text, const AlleleOdds& alleles) {
    const std::pair<std::uint64_t, std::uint64_t> hashes{hash_bytes(text.data(), text.size()),
                                                         std::hash<std::string_view>{}(text) ^ alleles.hash()};
    const std::size_t slot = hashes.first % remembered_.size();
    std::unique_lock held(locks_[slot % locks_.size()]);
    if (remembered_[slot].annotation && remembered_[slot].hashes == hashes) return remembered_[slot].annotation;
    held.unlock();
    auto annotation = std::make_shared<const Annotation>(annotate_anew(text, alleles));
    held.lock();
    remembered_[slot] = {hashes, annotation};
    return annotation;
}

}  // namespace clonelink
