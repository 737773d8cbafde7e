#include "annotation/joint.hpp"

#include <algorithm>

#include "core/bases.hpp"
#include "core/bits.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kShortestJ = 9;  // bases that a read must have of a J gene, if it ends inside the junction
constexpr int kShortestD = 5;          // bases; any junction has four that some D gene has too
// A D gene is looked for only where what precedes it, and what follows it, has this share of its greatest weight.
constexpr double kLeastBeside = 1e-3;
// Diagonals are first judged by their best stretch, with these plain scores. Those that are weighed in earnest are the
// best few that score as much as four matching bases, and are within three bases of the best. On simulated reads, twice
// as many diagonals gave 2% fewer wrong D genes.
constexpr int kStretchMatch = 4, kStretchMismatch = 3;
constexpr int kLeastStretch = 4 * kStretchMatch, kStretchMargin = 3 * kStretchMatch;
constexpr std::size_t kMostDiagonals = 16;
constexpr int kSpacer = 4;  // blanks between the genes, which cost a stretch too much to go on into the next
using UnsignedLanes = std::uint8_t __attribute__((vector_size(16)));

}  // namespace

Segment::Segment(const ReferenceGene& gene, double chance, Lengths trim)
    : gene(&gene), chance(chance), trim(std::move(trim)) {
    Contexts outwards = contexts_of(gene.bases);
    if (gene.is_v) std::reverse(outwards.begin(), outwards.end());
    const auto edge = outwards.begin() + static_cast<std::ptrdiff_t>(gene.inside.size());
    flank.assign(edge, outwards.end());
    inside.assign(std::make_reverse_iterator(edge), outwards.rend());
}

Joint::Joint(std::string_view bases, std::size_t size, const MutationOdds::Table& odds)
    : bases_(bases.substr(0, size)), codes_(size, code_of('N')), odds_(odds) {
    std::transform(bases.begin(), bases.begin() + bases_.size(), codes_.begin(), code_of);
}

template <class Place>
void Joint::weigh_end(const Segment& segment, std::size_t most, Place&& place, Weights& weights) const {
    const std::size_t untrimmed = segment.inside.size();
    weights.resize(std::min(untrimmed, most) + 1);
    double product = 1;
    for (std::size_t kept = 0;; ++kept) {
        weights[kept] = product * segment.trim[untrimmed - kept];
        if (kept + 1 == weights.size()) return;
        product *= odds_[segment.inside[kept]][codes_[place(kept)]];
    }
}

void Joint::weigh_v(const Segment& v, Weights& weights) const {
    weigh_end(v, bases_.size(), [](std::size_t kept) { return kept; }, weights);
}

void Joint::weigh_j(const Segment& j, std::size_t length, Weights& weights) const {
    weigh_end(j, length, [&](std::size_t kept) { return length - 1 - kept; }, weights);
    if (length > bases_.size())
        std::fill_n(weights.begin(), std::min(length - bases_.size() + kShortestJ, weights.size()), 0);
}

DGenes::DGenes(const std::vector<std::string>& names, const Recombination& model) : models_(model.d_genes) {
    for (std::size_t gene = 0; gene < names.size(); ++gene) {
        genes_.push_back({names[gene], models_[gene].bases});
        contexts_.push_back(contexts_of(models_[gene].bases));
        starts_.push_back(static_cast<int>(all_bases_.size()));
        all_bases_ += models_[gene].bases + std::string(kSpacer, ' ');
    }
}

DGenes::Placement DGenes::place(std::size_t gene, int diagonal, const Joint& joint, const Weights& before,
                                const Weights& after) const {
    const DGene& model = models_[gene];
    const int length = static_cast<int>(before.size()) - 1;
    Placement found{gene, {diagonal, 0, 0, {}}, 0, 0};
    const int first = std::max(-diagonal, 0), last = std::min<int>(model.bases.size(), length - diagonal);
    const auto odds_at = [&](int site) { return joint.odds(contexts_[gene][site], site + diagonal); };
    // Of the stretches of kShortestD bases or more that reach `end`: their sum, and the likeliest, which starts at
    // `begin`.
    double sum = 0, likeliest = 0;
    for (int end = first + kShortestD, begin = 0; end <= last; ++end) {
        const int start = end - kShortestD;
        double shortest = before[start + diagonal] * model.enter[start];
        for (int site = start; site < end; ++site) shortest *= odds_at(site);
        sum = sum * odds_at(end - 1) + shortest, likeliest *= odds_at(end - 1);
        if (shortest > likeliest) likeliest = shortest, begin = start;
        const double leaving = after[end + diagonal] * model.leave[end - 1];
        found.weight += sum * leaving;
        if (likeliest * leaving > found.likeliest)
            found.likeliest = likeliest * leaving, found.path.begin = begin, found.path.end = end;
    }
    const double passing = length % kCodon == 0 ? model.passing(diagonal) : 1;
    found.weight *= passing, found.likeliest *= passing;
    return found;
}

DGenes::Match DGenes::match(const Joint& joint, const Weights& before, const Weights& after) const {
    const auto plausible = [](const auto& first, const auto& last) {
        const double least = kLeastBeside * *std::max_element(first, last);
        return static_cast<int>(std::find_if(first, last, [&](double weight) { return weight >= least; }) - first);
    };
    const int begin = plausible(before.begin(), before.end());
    const int length = static_cast<int>(after.size()) - 1 - plausible(after.rbegin(), after.rend()) - begin;
    if (genes_.empty() || length < kShortestD) return {};

    // The few diagonals with the best plain stretches are weighed in earnest, in each gene that they cross.
    const std::string_view middle = joint.bases().substr(begin, length);
    const int diagonals = static_cast<int>(all_bases_.size()) + length - 1;
    thread_local std::vector<std::uint8_t> stretches;
    stretches.assign(diagonals + kStretchLanes, 0);
    for (int lane = 0; lane < diagonals; lane += kStretchLanes)
        raise_stretches(all_bases_, middle, lane + 1 - length, &stretches[lane], kStretchMatch, kStretchMismatch);
    std::uint8_t top = 0;
    for (const std::uint8_t score : stretches) top = std::max(top, score);
    const int least = std::max<int>(top - kStretchMargin, kLeastStretch);
    std::vector<int> best;
    best.reserve(4 * kMostDiagonals);
    for (int lane = 0; lane < diagonals; lane += sizeof(LetterLanes)) {
        const auto scores =
            reinterpret_cast<UnsignedLanes>(load_letters(reinterpret_cast<const char*>(&stretches[lane])));
        for_each_bit(as_bits(scores >= static_cast<std::uint8_t>(least)),
                     [&](std::size_t bit) { best.push_back(lane + static_cast<int>(bit)); });
    }
    const auto is_better = [&](int a, int b) {
        return stretches[a] != stretches[b] ? stretches[a] > stretches[b] : a < b;
    };
    if (best.size() > kMostDiagonals) {
        std::nth_element(best.begin(), best.begin() + kMostDiagonals, best.end(), is_better);
        best.resize(kMostDiagonals);
        std::sort(best.begin(), best.end());
    }
    std::vector<Placement> placements;  // the likeliest of each gene, with the weight of all
    placements.reserve(2 * kMostDiagonals);
    for (const int shift : best) {
        const int first = shift + 1 - length;  // what the junction's base `begin` faces
        const auto next = std::upper_bound(starts_.begin() + 1, starts_.end(), first);
        for (std::size_t gene = next - starts_.begin() - 1; gene < genes_.size() && starts_[gene] < first + length;
             ++gene) {
            Placement found = place(gene, begin + starts_[gene] - first, joint, before, after);
            if (found.path.empty()) continue;
            const auto same =
                std::find_if(placements.begin(), placements.end(), [&](auto& other) { return other.gene == gene; });
            if (same == placements.end()) {
                placements.push_back(std::move(found));
                continue;
            }
            same->weight += found.weight;
            if (found.likeliest > same->likeliest) same->likeliest = found.likeliest, same->path = found.path;
        }
    }
    std::sort(placements.begin(), placements.end(),
              [](auto& a, auto& b) { return a.weight != b.weight ? a.weight > b.weight : a.gene < b.gene; });
    Match match;
    for (const Placement& found : placements) {
        if (found.weight >= kTied * placements[0].weight) match.genes.push_back(&genes_[found.gene]);
    }
    if (!placements.empty()) match.path = placements[0].path;
    return match;
}

}  // namespace clonelink
