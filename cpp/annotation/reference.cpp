#include "annotation/reference.hpp"

#include <algorithm>
#include <climits>

#include "annotation/flanks.hpp"
#include "annotation/numbering.hpp"
#include "core/bases.hpp"

namespace clonelink {
namespace {

// Human and macaque genes differ at 5% of their bases or more, so a gene that is this much closer outweighs a name.
// Chance gives a stranger more in a mutated read, so it must lead by a share of its own mismatches too.
constexpr double kFarCloser = 0.03, kShareByChance = 0.25;
constexpr std::size_t kFewestToJudge = 96;  // sites; about the third framework
// A gene that is not called must be closer than another mammal's genes usually are.
constexpr double kMostMutatedUncalled = 0.15;
// Genes that differ at more bases are too distant to lend each other a layout or a locus.
constexpr double kMostUnlikeRelatives = 0.42;
// In FlankTable's scores, where a mismatch costs 2. Three more mismatches can still win if they lie in hot spots.
constexpr int kCandidateMargin = 6;
// The same for genes of other layouts, which are compared only in the columns that they share with the read.
constexpr int kLayoutMargin = 4, kGappedLayoutMargin = 24;
constexpr int kLeastToAlign = 20;  // a random read seldom scores so much, and any part of a V gene does
constexpr std::size_t kMostLayouts = 4;
// A V gene runs up to its cysteine, so bases this close to it that do not match are mutations, and no foreign end.
constexpr int kMostMutatedStart = 45;

bool go_together(const ReferenceGene& v, const ReferenceGene& j) {
    const bool one_species = j.set == v.set || j.set == kUsersSet || v.set == kUsersSet;
    return !j.is_v && one_species && (j.locus == v.locus || j.locus == 0 || v.locus == 0);
}

// A flank's letters in the columns of a layout, with or without those that have no column.
std::string spread_out(std::string_view flank, std::string_view layout, bool with_extra) {
    if (layout.empty()) return std::string(flank);
    std::string columns(layout.size(), '.');
    std::size_t site = 0, column = 0;
    for (const char kind : layout) {
        if (kind != '.' && site < flank.size()) columns[column] = flank[site++];
        column += kind != kExtraSite || with_extra ? 1 : 0;
    }
    columns.resize(column);
    return columns;
}

void find_landmarks(ReferenceGene& v) {
    int site = v.v_edge();
    for (const char letter : v.gapped) {
        if (letter != '.') {
            --site;
            continue;
        }
        if (v.spacers.empty() || v.spacers.back().at != site) v.spacers.push_back({site, 0});
        ++v.spacers.back().length;
    }
    const std::array<int, 6> outwards = region_edges(v.layout);
    std::transform(outwards.rbegin(), outwards.rend(), v.region_starts.begin(),
                   [&](int sites) { return v.v_edge() - sites; });
}

// A path that reached its gene's end may go on along a longer gene.
Path opened(Path path, std::size_t flank_size, std::size_t read_size) {
    if (path.end == static_cast<int>(flank_size)) path.end = PackedFlank::kSites;
    return path.within(PackedFlank::kSites, read_size);
}

}  // namespace

std::string without_dots(std::string text) {
    text.erase(std::remove(text.begin(), text.end(), '.'), text.end());
    return text;
}

bool is_far_closer(double lead, double sites, int mismatches) {
    return lead / (kMatchScore + kMismatchCost) > kFarCloser * sites + kShareByChance * mismatches;
}

ReferenceGene::ReferenceGene(std::string name, std::string_view sequence, std::size_t edge, bool is_v, int set,
                             int locus)
    : Gene{std::move(name), without_dots(std::string(sequence))},
      is_v(is_v),
      set(set),
      locus(locus),
      gapped(is_v ? reversed(sequence.substr(0, edge)) : std::string(sequence.substr(edge))),
      flank(without_dots(gapped)),
      inside(without_dots(is_v ? std::string(sequence.substr(edge)) : reversed(sequence.substr(0, edge)))),
      layout(is_v && gapped.size() == kImgtColumns && gapped != flank ? layout_of(gapped) : ""),
      packed(flank) {}

bool ReferenceGene::is_in_step(std::string_view read, int edge, const PackedFlank& read_flank) const {
    // An indel just beyond the edge shifts only a few bases of the flank, but also the conserved codon.
    const bool can_see_codon = edge >= 3 && edge <= static_cast<int>(read.size()) && inside.size() >= 3;
    if (can_see_codon &&
        !std::equal(inside.begin(), inside.begin() + 3, std::make_reverse_iterator(read.begin() + edge)))
        return false;
    return !read_flank.difference(packed).looks_broken();
}

Path ReferenceGene::align_near(std::string_view read, int edge) const {
    const auto trimmable = static_cast<int>(inside.size());
    return align(read, reversed(inside) + flank, edge - trimmable, trimmable).from(trimmable);
}

Reference::Reference(std::vector<ReferenceGene> genes) : genes_(std::move(genes)) {
    for (std::size_t place = 0; place < genes_.size(); ++place)
        (genes_[place].is_v ? v_genes_ : j_genes_).push_back(static_cast<std::int32_t>(place));
    index();
    learn_from_relatives();
    index();
    for (const std::int32_t place : v_genes_) find_landmarks(genes_[place]);
}

void Reference::index() {
    std::vector<PackedFlank> by_site, by_column;
    for (const ReferenceGene& gene : genes_) {
        by_site.push_back(gene.packed);
        by_column.emplace_back(spread_out(gene.flank, gene.layout, false));
    }
    by_site_ = FlankTable(by_site), by_column_ = FlankTable(by_column);
}

void Reference::learn_from_relatives() {
    GenePlaces placed_j;
    const auto is_whole = [&](std::int32_t place) {
        return !genes_[place].layout.empty() && genes_[place].layout.back() != '.';
    };
    std::copy_if(v_genes_.begin(), v_genes_.end(), std::back_inserter(numbered_v_), is_whole);
    std::copy_if(j_genes_.begin(), j_genes_.end(), std::back_inserter(placed_j),
                 [&](auto place) { return genes_[place].locus != 0; });
    for (ReferenceGene& gene : genes_) {
        if (!gene.is_v && gene.locus == 0) {
            const GenePlaces relatives = closest(gene.flank, placed_j, kMostUnlikeRelatives);
            if (!relatives.empty()) gene.locus = genes_[relatives[0]].locus;
        }
        if (!gene.is_v || (gene.locus != 0 && !gene.layout.empty())) continue;
        const VMatch match = numbered_relative(gene.flank);
        if (match.genes.empty()) continue;
        const ReferenceGene& relative = genes_[match.genes[0]];
        if (gene.locus == 0) gene.locus = relative.locus;
        if (!gene.layout.empty()) continue;
        const bool has_own_gaps = gene.gapped != gene.flank;
        gene.layout = transferred(relative.layout, match.path, gene.flank.size());
        if (has_own_gaps) continue;
        gene.gapped = spread_out(gene.flank, gene.layout, true);
        gene.flank = without_dots(gene.gapped);
        gene.packed = PackedFlank(gene.flank);
    }
}

VMatch Reference::numbered_relative(std::string_view flank) const {
    if (numbered_v_.empty()) return {};
    VMatch match = match_v(flank, 0, true, numbered_v_);
    const auto compared = static_cast<double>(std::min(flank.size(), genes_[match.genes[0]].flank.size()));
    const bool is_related =
        match.difference.sites - match.difference.mismatches >= (1 - kMostUnlikeRelatives) * compared;
    return is_related ? match : VMatch{};
}

std::string Reference::layout_of(std::string_view flank) const {
    const VMatch match = numbered_relative(flank);
    return match.genes.empty() ? "" : transferred(genes_[match.genes[0]].layout, match.path, flank.size());
}

GenePlaces Reference::j_genes_for(const ReferenceGene& v) const {
    GenePlaces found;
    std::copy_if(j_genes_.begin(), j_genes_.end(), std::back_inserter(found),
                 [&](std::int32_t place) { return go_together(v, genes_[place]); });
    return found;
}

GenePlaces Reference::closest(std::string_view flank, const GenePlaces& among, double most_unlike) const {
    if (among.empty()) return {};
    const PackedFlank read(flank);
    GenePlaces best;
    for (const FlankTable::Hit hit : by_site_.best(read, among, 0)) {
        const auto difference = read.difference(genes_[hit.place].packed);
        if (difference.mismatches <= most_unlike * difference.sites) best.push_back(hit.place);
    }
    return best;
}

VMatch Reference::match_along(std::string_view read, const Path& path, const GenePlaces& among) const {
    VMatch match;
    match.path = path;
    match.view = in_step(read, path);
    match.packed = PackedFlank(match.view);
    const std::vector<FlankTable::Hit> hits = by_site_.best(match.packed, among, kCandidateMargin);
    match.genes.resize(hits.size());
    std::transform(hits.begin(), hits.end(), match.genes.begin(), [](FlankTable::Hit hit) { return hit.place; });
    match.table_score = hits[0].score;
    match.difference = match.packed.difference(genes_[match.genes[0]].packed);
    return match;
}

// The gene that fits best as it stands may have won by the bases on one side of an indel, or only because its CDRs have
// the lengths that an indel gave the read's. So it serves to put the read in IMGT's columns, where all genes are in
// step. The best gene of each layout that comes close there is then aligned in earnest.
VMatch Reference::match_v(std::string_view read, int edge, bool is_anchored, const GenePlaces& among) const {
    const Path straight = Path{edge, 0, PackedFlank::kSites, {}}.within(PackedFlank::kSites, read.size());
    VMatch match = match_along(read, straight, among);
    const ReferenceGene& first = genes_[match.genes[0]];
    if (!is_anchored && match.table_score < kLeastToAlign) return match;
    const bool is_in_step = first.is_in_step(read, edge, match.packed);
    if (is_in_step && match.difference.mismatches * (kMatchScore + kMismatchCost) <= gap_cost(kCodon)) return match;

    const auto path_along = [&](const ReferenceGene& gene, int near) {
        Path path = is_anchored ? align(read, gene.flank, edge, kAnchored) : gene.align_near(read, near);
        if (!is_anchored && path.begin <= kMostMutatedStart) path.begin = 0;
        return opened(std::move(path), gene.flank.size(), read.size());
    };
    const auto score_along = [&](const ReferenceGene& gene, const Path& path) {
        return PackedFlank(in_step(read, path)).difference(gene.packed).score() - path.gaps_cost();
    };
    Path best = is_in_step ? straight : path_along(first, edge);
    int best_score = best == straight ? match.score() : score_along(first, best);
    const int near = best.diagonal, margin = best.gaps.empty() ? kLayoutMargin : kGappedLayoutMargin;
    const PackedFlank in_columns(spread_out(in_step(read, best), first.layout, false));
    std::array<const ReferenceGene*, kMostLayouts> tried{};
    auto* tried_end = tried.begin();
    for (const FlankTable::Hit hit : by_column_.best(in_columns, among, margin)) {
        const ReferenceGene& gene = genes_[hit.place];
        if (std::any_of(tried.begin(), tried_end, [&](auto* other) { return other->layout == gene.layout; })) continue;
        *tried_end++ = &gene;
        if (&gene != &first && (gene.layout != first.layout || !(best == straight))) {
            Path path = path_along(gene, near);
            if (const int score = score_along(gene, path); score > best_score)
                best = std::move(path), best_score = score;
        }
        if (tried_end == tried.end()) break;
    }
    return best == straight ? match : match_along(read, best, among);
}

VMatch Reference::find_v(std::string_view flank, const GenePlaces& called) const {
    if (v_genes_.empty()) return {};
    const bool is_called = !called.empty() && genes_[called[0]].is_v;
    VMatch own = is_called ? match_v(flank, 0, true, called) : VMatch{};
    const std::size_t sites = is_called ? std::min(flank.size(), genes_[own.genes[0]].flank.size()) : 0;
    const auto beats_own = [&](double score, int mismatches) {
        return !is_called || is_far_closer(score - own.score(), static_cast<double>(sites), mismatches);
    };
    if (!beats_own(kMatchScore * sites, 0)) return own;  // not even a perfect gene would
    VMatch other = match_v(flank, 0, true, v_genes_);
    if (!beats_own(other.score(), other.difference.mismatches)) return own;
    const auto judged = std::max<std::size_t>(other.difference.sites, std::min(flank.size(), kFewestToJudge));
    const bool is_close = other.difference.sites - other.difference.mismatches >= (1 - kMostMutatedUncalled) * judged;
    return is_close ? other : VMatch{};
}

const ReferenceGene* Reference::find_j(std::string_view flank, std::string_view inside, const GenePlaces& called,
                                       const ReferenceGene& v) const {
    const PackedFlank read(flank);
    const ReferenceGene* best = nullptr;
    int best_score = INT_MIN;
    const auto offer = [&](const ReferenceGene& gene) {
        if (!go_together(v, gene)) return;
        const int score = read.difference(gene.packed).score() + kMatchScore * agreement_of(inside, gene.inside).score;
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
