#include "ancestry/genes.hpp"

#include <cmath>

#include "core/bases.hpp"

namespace clonelink::ancestry {
namespace {

// The share of differing bases up to which two germlines are alleles of one gene, and up to which they have one layout.
constexpr double kSameV = 0.04, kSameJ = 0.1, kSameLayout = 0.3;
// An aligner chose its guess to fit the read. So beside a reference gene it gets about the odds of an unlisted allele.
constexpr double kGuessBesideReference = 1e-3;
constexpr std::size_t kShortestD = 5;
// The odds of a J gene for each base that it can give to the junction, rather than chance; and of one that was not
// called.
constexpr double kTemplatedBase = 3, kUncalledJ = 0.25;

// An aligner has trimmed its guess already, though it may have kept a base that matches by chance.
const Lengths& guess_trim() {
    static const Lengths trim({1, 0.3, 0.1, 0.03});
    return trim;
}

std::string first_run(const std::string& guess) { return guess.substr(0, guess.find('N')); }

// The stretches between the guess's two ends that no known D gene has.
std::vector<DGene> guessed_d_genes(const std::string& guess, const Recombination& model) {
    std::vector<DGene> genes;
    const double chance = model.d_genes.empty() ? model.without_d / 2 : kGuessBesideReference;
    for (std::size_t begin = guess.find_first_not_of('N', guess.find('N')); begin != std::string::npos;) {
        const std::size_t end = guess.find('N', begin);
        if (end == std::string::npos) break;
        const std::string run = guess.substr(begin, end - begin);
        const auto has_run = [&](const DGene& gene) { return gene.bases.find(run) != std::string::npos; };
        if (run.size() >= kShortestD && std::none_of(model.d_genes.begin(), model.d_genes.end(), has_run)) {
            genes.emplace_back(run, chance, guess_trim(), guess_trim(), std::array<double, 3>{1, 1, 1});
        }
        begin = guess.find_first_not_of('N', end);
    }
    return genes;
}

}  // namespace

GeneKnowledge::GeneKnowledge(const Reference& reference, std::vector<Lengths> trims,
                             std::map<std::pair<int, int>, Recombination> models)
    : reference_(reference), trims_(std::move(trims)), models_(std::move(models)) {}

GeneKnowledge::KnownV GeneKnowledge::look_up(const std::string& gapped_v) const {
    const std::string flank = without_dots(gapped_v);
    KnownV known{reference_.closest(flank, reference_.v_genes(), kSameV), kUnknownSet, gapped_v,
                 reference_.layout_of(flank)};
    if (!known.genes.empty()) known.set = reference_.genes()[known.genes[0]].set;

    const bool has_gaps = gapped_v.find('.') < gapped_v.find_last_not_of('.');
    const auto lends_gaps = [&](std::int32_t index) {
        const ReferenceGene& gene = reference_.genes()[index];
        return gene.gapped != gene.flank && !agreement_of(flank, gene.flank).broken;
    };
    if (!has_gaps) {
        GenePlaces gapped;
        std::copy_if(reference_.v_genes().begin(), reference_.v_genes().end(), std::back_inserter(gapped), lends_gaps);
        gapped = reference_.closest(flank, gapped, kSameLayout);
        if (!gapped.empty()) known.columns = reference_.genes()[gapped[0]].gapped;
        // Beyond the gene's 5' end, a germline that still has bases fills the gene's padding; one that has not is
        // padded.
        std::size_t sites = 0;
        const std::size_t last_base = known.columns.find_last_not_of('.');
        for (std::size_t column = 0; column < known.columns.size(); ++column) {
            if (known.columns[column] == '.' && column < last_base) continue;
            known.columns[column] = sites++ < flank.size() ? 'N' : '.';
        }
    }
    known.columns.append((3 - known.columns.size() % 3) % 3, '.');
    return known;
}

const GeneKnowledge::KnownV& GeneKnowledge::recognise(const std::string& gapped_v) const {
    std::unique_lock held(lock_);
    if (const auto found = known_.find(gapped_v); found != known_.end()) return found->second;
    held.unlock();
    KnownV known = look_up(gapped_v);
    held.lock();
    return known_.try_emplace(gapped_v, std::move(known)).first->second;
}

std::vector<GeneEnd> GeneKnowledge::ends_of(const GenePlaces& genes, const std::string& guess) const {
    std::vector<GeneEnd> ends;
    bool guess_is_known = false;
    for (const std::int32_t index : genes) {
        const std::string& inside = reference_.genes()[index].inside;
        if (std::any_of(ends.begin(), ends.end(), [&](const GeneEnd& end) { return end.bases == inside; })) continue;
        ends.push_back({inside, 1, &trims_[index]});
        guess_is_known |= inside.compare(0, guess.size(), guess) == 0;
    }
    if (!guess_is_known) ends.push_back({guess, ends.empty() ? 1 : kGuessBesideReference, &guess_trim()});
    return ends;
}

NaiveJunction GeneKnowledge::naive_junction(const Frame& frame, int locus, const Evidence& evidence) const {
    const KnownV& v = recognise(frame.gapped_v);
    const Recombination& model = models_.at({v.set, locus});
    return infer_junction(evidence, ends_of(v.genes, first_run(frame.guess)),
                          ends_of(reference_.closest(frame.j, j_genes_of(v), kSameJ), first_run(reversed(frame.guess))),
                          guessed_d_genes(frame.guess, model), model);
}

GenePlaces GeneKnowledge::j_genes_of(const KnownV& v) const {
    return v.genes.empty() ? v.genes : reference_.j_genes_for(reference_.genes()[v.genes[0]]);
}

GeneKnowledge::WholeJ GeneKnowledge::complete_j(const Frame& frame, std::string_view naive_junction) const {
    const PackedFlank read(frame.read_j), given(frame.j);
    const std::string inwards = reversed(naive_junction);
    std::vector<std::pair<const ReferenceGene*, double>> odds;
    const ReferenceGene* lender = nullptr;
    double best = 0, total = 0;
    for (const std::int32_t place : j_genes_of(recognise(frame.gapped_v))) {
        const ReferenceGene& gene = reference_.genes()[place];
        const PackedFlank::Difference unlike = given.difference(gene.packed);
        const auto templated =
            std::mismatch(inwards.begin(), inwards.end(), gene.inside.begin(), gene.inside.end()).first;
        const double own = std::pow(frame.mutated_share / 2, read.difference(gene.packed).mismatches) *
                           std::pow(kTemplatedBase, templated - inwards.begin()) *
                           (unlike.mismatches > 0 ? kUncalledJ : 1);
        odds.emplace_back(&gene, own), total += own;
        if (own > best && unlike.mismatches <= kSameJ * unlike.sites) best = own, lender = &gene;
    }
    WholeJ whole{frame.j, 0};
    if (lender == nullptr) return whole;
    if (lender->flank.size() > whole.flank.size()) whole.flank += lender->flank.substr(whole.flank.size());
    if (given.difference(lender->packed).mismatches > 0) return whole;  // an allele that only the file has
    const PackedFlank chosen(whole.flank);
    for (const auto& [gene, own] : odds) whole.doubt += own / total * chosen.difference(gene->packed).mismatches;
    return whole;
}

}  // namespace clonelink::ancestry
