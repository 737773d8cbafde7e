#include "annotation/locus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "annotation/flanks.hpp"
#include "core/bases.hpp"
#include "core/bits.hpp"
#include "core/codes.hpp"

namespace clonelink {
namespace {

constexpr int kShortestJunction = 3 * kCodon, kJunctionLengths = 2 * kStretchLanes;
// No length is rarer than this, so that the longest loops of cattle and of HIV antibodies are found.
constexpr double kRarestBetween = 1e-5;
// Of the reads that people annotate, about this share has a junction in frame.
constexpr double kInFrame = 0.85;
constexpr int kLongestJFlank = 48;
constexpr int kMostUnread = 24;  // bases of the junction's end that a read may lack and still show its J gene
constexpr int kWeakestJStretch = 5 * kMatchScore, kJStretchMargin = 28;
constexpr std::size_t kMostJunctionLengths = 4;
// With less, the J gene is about as likely to lie elsewhere, and no junction is better than a wrong one.
constexpr double kLeastJLogOdds = 1;
// Antibodies with a larger share of mutated bases are rare in any one person, and a file that has them has often
// gathered them from other donors. So the alleles of the file's other reads do not count for them.
constexpr double kMostMutatedOfSubject = 0.15;
constexpr double kNat = 0.3;  // a unit of the aligner's scores
// A constant gene starts where the J gene ends, but a reference may lack its first bases or repeat the J gene's last.
constexpr int kMostLackedOfC = 15, kConstantLanes = 20, kConstantProbe = 48;
constexpr int kFewestConstantBases = 12;
constexpr double kLeastConstantScore = 0.6;  // for each base, as agreement_of counts: 87% of the bases match

// Between V and J lie one insertion, or two and what is left of a D gene.
Lengths lengths_between(const Recombination& model) {
    Weights of_d(kLongestJunction);
    of_d[0] = model.without_d;
    for (const DGene& gene : model.d_genes) {
        for (std::size_t first = 0; first < gene.bases.size(); ++first) {
            for (std::size_t last = first; last < std::min(gene.bases.size(), first + of_d.size() - 1); ++last)
                of_d[last + 1 - first] += gene.enter[first] * gene.leave[last];
        }
    }
    Weights weights = insert_after(insert_after(of_d, model.insertion1), model.insertion2);
    for (double& weight : weights) weight = std::max(weight, kRarestBetween);
    return Lengths(weights);
}

// The weight of one end's keeping `kept` bases and of all that lies between it and the other end, however that is cut.
double linked(const Weights& other, std::size_t room, const Lengths& between) {
    double sum = 0;
    for (std::size_t kept = 0; kept < std::min(other.size(), room + 1); ++kept)
        sum += other[kept] * between.data()[room - kept];
    return sum;
}

// How many bases an end most likely keeps, if `room` lies between its edge and the next gene.
int likeliest_kept(const Weights& ends, std::size_t room, const Lengths& between) {
    std::size_t best = 0;
    for (std::size_t kept = 1; kept < std::min(ends.size(), room + 1); ++kept) {
        if (ends[kept] * between[room - kept] > ends[best] * between[room - best]) best = kept;
    }
    return static_cast<int>(best);
}

template <class Candidates>
void rank(Candidates& candidates) {
    std::sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
        return a.log_odds != b.log_odds ? a.log_odds > b.log_odds : a.segment < b.segment;
    });
}

template <class Candidates>
std::vector<const Gene*> tied(const Candidates& ranked) {
    std::vector<const Gene*> genes;
    for (const auto& candidate : ranked) {
        if (candidate.log_odds >= ranked[0].log_odds + std::log(kTied)) genes.push_back(candidate.segment->gene);
    }
    return genes;
}

// A flank's path as that of the whole gene, read outwards, which keeps so many bases inside the junction.
Path with_inside(const Path& flank, const ReferenceGene& gene, int kept, std::size_t read_size) {
    Path path = flank.within(gene.flank.size(), read_size).from(-static_cast<int>(gene.inside.size()));
    if (flank.begin == 0) path.begin -= kept;
    return path.within(gene.bases.size(), read_size);
}

}  // namespace

AlleleOdds::AlleleOdds(const Reference& reference, const std::vector<double>& odds)
    : first_(reference.genes().data()),
      logs_(odds.size()),
      hash_(hash_bytes(reinterpret_cast<const char*>(odds.data()), odds.size() * sizeof(double))) {
    std::transform(odds.begin(), odds.end(), logs_.begin(), [](double one) { return std::log(one); });
}

Locus::Locus(LocusGenes genes, const MutationOdds& mutation)
    : genes_(std::move(genes)),
      mutation_(mutation),
      d_genes_(genes_.d_names, genes_.model),
      between_(lengths_between(genes_.model)) {}

// Every base that matches counts as an average one does, so that only the few mismatches need their contexts.
std::vector<Locus::Candidate> Locus::weigh_v_flanks(const VMatch& match,
                                                    const std::vector<const ReferenceGene*>& candidates,
                                                    const AlleleOdds& alleles, std::size_t level) const {
    const MutationOdds::Table& log_odds = mutation_.log_odds(level);
    const double of_match = std::log(4 * (1 - MutationOdds::share_at(level)));
    std::vector<Candidate> weighed;
    weighed.reserve(candidates.size());
    for (const ReferenceGene* gene : candidates) {
        const Segment& segment = *std::partition_point(genes_.v.begin(), genes_.v.end(),
                                                       [&](const Segment& other) { return other.gene < gene; });
        const PackedFlank::Difference difference = match.packed.difference(gene->packed);
        double sum =
            of_match * (difference.sites - difference.mismatches) + std::log(segment.chance) + alleles.log_odds(gene);
        for (std::size_t word = 0; word < kFlankWords; ++word) {
            for_each_bit(difference.unlike[word], [&](std::size_t bit) {
                const std::size_t site = 64 * word + bit;
                sum += log_odds[segment.flank[site]][code_of(match.view[site])];
            });
        }
        weighed.push_back({&segment, sum});
    }
    rank(weighed);
    return weighed;
}

// Those at which some J gene has a good stretch.
std::vector<int> Locus::junction_lengths(std::string_view bases) const {
    const int count = std::min(static_cast<int>(bases.size()) + kMostUnread + 1 - kShortestJunction, kJunctionLengths);
    std::array<std::uint8_t, kJunctionLengths> best{};
    for (int lane = 0; lane < count; lane += kStretchLanes) {
        for (const Segment& j : genes_.j)
            raise_stretches(bases, j.gene->bases, kShortestJunction + lane - static_cast<int>(j.inside.size()),
                            &best[lane]);
    }
    std::vector<int> lengths;
    for (int least = kWeakestJStretch; count > 0 && lengths.size() < kMostJunctionLengths;) {
        const auto top = std::max_element(best.begin(), best.begin() + count);
        if (*top < least) break;
        least = std::max(least, *top - kJStretchMargin);
        lengths.push_back(kShortestJunction + static_cast<int>(top - best.begin()));
        *top = 0;
    }
    return lengths;
}

// Every J gene, with its flank along this path.
Locus::JMatch Locus::weigh_j(std::string_view bases, const Path& path, const Joint& joint, const Weights& v_ends,
                             std::size_t level) const {
    const std::size_t length = path.diagonal;
    const std::string view = in_step(bases, path);
    const MutationOdds::Table& odds = mutation_.odds(level);
    const double framing = length % kCodon == 0 ? 3 * kInFrame : 1.5 * (1 - kInFrame);
    const double of_path = std::log(framing) - kNat * path.gaps_cost(), of_clip = std::exp(-kNat * kClipCost);

    JMatch match{{}, path};
    match.genes.reserve(genes_.j.size());
    thread_local Weights ends, before;  // by the bases that the J gene keeps
    before.clear();
    for (const Segment& j : genes_.j) {
        joint.weigh_j(j, length, ends);
        while (before.size() < ends.size()) before.push_back(linked(v_ends, length - before.size(), between_));
        double flank = 1, peak = 1;
        for (std::size_t site = 0; site < std::min(view.size(), j.flank.size()); ++site) {
            flank *= odds[j.flank[site]][code_of(view[site])];
            peak = std::max(peak, flank);
        }
        const double inside = std::inner_product(ends.begin(), ends.end(), before.begin(), 0.0);
        match.genes.push_back({&j, of_path + std::log(j.chance * inside * std::max(flank, of_clip * peak))});
    }
    rank(match.genes);
    return match;
}

Locus::JMatch Locus::match_j(std::string_view bases, const Joint& joint, const Weights& v_ends,
                             std::size_t level) const {
    JMatch best;
    for (const int length : junction_lengths(bases)) {
        const Path straight = Path{length, 0, kLongestJFlank, {}}.within(kLongestJFlank, bases.size());
        JMatch match = weigh_j(bases, straight, joint, v_ends, level);
        if (best.genes.empty() || match.genes[0].log_odds > best.genes[0].log_odds) best = std::move(match);
    }
    if (best.genes.empty() || best.path.empty()) return best;
    const ReferenceGene& gene = *best.genes[0].segment->gene;
    if (!gene.is_in_step(bases, best.path.diagonal, PackedFlank(bases.substr(best.path.diagonal, gene.flank.size())))) {
        Path path = gene.align_near(bases, best.path.diagonal);
        path.begin = 0;
        const bool has_junction = path.diagonal >= kShortestJunction && path.diagonal <= static_cast<int>(joint.size());
        if (path.gaps.empty() && path.diagonal == best.path.diagonal) {
            if (path.end < static_cast<int>(gene.flank.size())) best.path.end = path.end;
        } else if (has_junction) {
            JMatch gapped = weigh_j(bases, path, joint, v_ends, level);
            if (gapped.genes[0].log_odds > best.genes[0].log_odds) best = std::move(gapped);
        }
    }
    return best;
}

Call Locus::call_constant(std::string_view read, int j_end) const {
    Call call;
    int best_score = 0;
    if (static_cast<int>(read.size()) < j_end + kFewestConstantBases) return call;
    for (const Gene& gene : genes_.constant) {
        std::array<std::uint8_t, kStretchLanes> stretches{};
        const std::string_view bases = gene.bases;
        raise_stretches(read, bases.substr(0, kConstantProbe), j_end + kMostLackedOfC + 1 - kConstantLanes,
                        stretches.data());
        const auto top = std::max_element(stretches.begin(), stretches.begin() + kConstantLanes);
        if (*top < kFewestConstantBases * kMatchScore) continue;
        const int diagonal = j_end + kMostLackedOfC + 1 - kConstantLanes + static_cast<int>(top - stretches.begin());
        const int begin = std::max(j_end - diagonal, 0);
        const Agreement agreement = agreement_of(read.substr(begin + diagonal), bases.substr(begin));
        const auto length = static_cast<int>(agreement.length);
        if (length < kFewestConstantBases || agreement.score < kLeastConstantScore * length) continue;
        // The bases that the gene lacks do not count against it.
        const int score = agreement.score + std::max(diagonal - j_end, 0);
        if (score > best_score) best_score = score, call = {{}, {diagonal, begin, begin + length, {}}};
        const auto is_listed = [&](const Gene* other) { return other->name == gene.name; };
        if (score == best_score && std::none_of(call.genes.begin(), call.genes.end(), is_listed))
            call.genes.push_back(&gene);
    }
    return call;
}

std::pair<Annotation, double> Locus::annotate(std::string_view read, const VMatch& match,
                                              const std::vector<const ReferenceGene*>& candidates,
                                              const AlleleOdds& alleles) const {
    Annotation found;
    const double share = (match.difference.mismatches + 1.0) / (match.difference.sites + 1.0);
    const std::size_t level = MutationOdds::level_of(share);
    static const AlleleOdds unknown;
    std::vector<Candidate> v_genes =
        weigh_v_flanks(match, candidates, share <= kMostMutatedOfSubject ? alleles : unknown, level);

    // The J gene is found with the help of the V gene whose flank fits best.
    const int cysteine = static_cast<int>(read.size()) - match.path.diagonal;
    const std::string_view bases = match.path.begin == 0 && cysteine >= 0 ? read.substr(cysteine) : std::string_view{};
    const Joint joint(bases, std::min(bases.size() + kMostUnread, std::size_t{kShortestJunction + kJunctionLengths}),
                      mutation_.odds(level));
    Weights v_ends, j_ends;
    joint.weigh_v(*v_genes[0].segment, v_ends);
    const double v_total = std::accumulate(v_ends.begin(), v_ends.end(), 0.0);
    for (double& weight : v_ends) weight /= v_total;
    const JMatch j = bases.empty() ? JMatch{} : match_j(bases, joint, v_ends, level);
    const bool has_j = !j.genes.empty() && j.genes[0].log_odds >= kLeastJLogOdds;
    const std::size_t length = has_j ? j.path.diagonal : std::min(bases.size(), joint.size());
    if (has_j) joint.weigh_j(*j.genes[0].segment, length, j_ends);

    // Alleles also differ inside the junction, where the J gene competes for the bases.
    Weights after_v;
    for (Candidate& candidate : v_genes) {
        joint.weigh_v(*candidate.segment, v_ends);
        v_ends.resize(std::min(v_ends.size(), length + 1));
        while (after_v.size() < v_ends.size())
            after_v.push_back(has_j ? linked(j_ends, length - after_v.size(), between_) : 1);
        candidate.log_odds += std::log(std::inner_product(v_ends.begin(), v_ends.end(), after_v.begin(), 0.0));
    }
    rank(v_genes);
    joint.weigh_v(*v_genes[0].segment, v_ends);
    v_ends.resize(std::min(v_ends.size(), length + 1));

    DGenes::Match d;
    if (has_j && !genes_.d_names.empty()) {
        const auto then_inserted = [&](Weights ends, const Lengths& insertion) {
            ends.resize(length + 1);
            return insert_after(ends, insertion);
        };
        d = d_genes_.match(joint, then_inserted(v_ends, genes_.model.insertion1),
                           flipped(then_inserted(j_ends, genes_.model.insertion2)));
    }
    int v_kept = 0, j_kept = 0;
    if (d.genes.empty()) {
        std::transform(v_ends.begin(), v_ends.end(), after_v.begin(), v_ends.begin(), std::multiplies<>());
        v_kept = static_cast<int>(std::max_element(v_ends.begin(), v_ends.end()) - v_ends.begin());
        if (has_j) j_kept = likeliest_kept(j_ends, length - v_kept, between_);
    } else {
        v_kept = likeliest_kept(v_ends, d.path.read_begin(), genes_.model.insertion1);
        j_kept = likeliest_kept(j_ends, length - d.path.read_end(), genes_.model.insertion2);
        d.path.diagonal += cysteine;
        found.d = {std::move(d.genes), d.path};
    }

    const ReferenceGene& v_gene = *(found.v_gene = v_genes[0].segment->gene);
    found.v = {tied(v_genes),
               with_inside(match.path, v_gene, v_kept, read.size()).mirrored(v_gene.bases.size(), read.size())};
    if (!has_j) {
        found.note = Note::no_j;
        return {std::move(found), 0};
    }
    const ReferenceGene& j_gene = *(found.j_gene = j.genes[0].segment->gene);
    found.j = {tied(j.genes), with_inside(j.path, j_gene, j_kept, bases.size())};
    found.j.path.diagonal += cysteine;
    found.junction_begin = cysteine, found.junction_end = cysteine + static_cast<int>(length);
    if (length > bases.size()) found.note = Note::partial_junction;
    found.c = call_constant(read, found.j.path.read_at(static_cast<int>(j_gene.bases.size())));
    return {std::move(found), j.genes[0].log_odds};
}

}  // namespace clonelink
