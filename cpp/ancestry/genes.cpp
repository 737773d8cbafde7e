#include "ancestry/genes.hpp"

#include "core/bases.hpp"

namespace clonelink::ancestry {
namespace {

// The share of differing bases up to which two germlines are alleles of one gene, and up to which they have one layout.
constexpr double kSameV = 0.04, kSameJ = 0.1, kSameLayout = 0.3;
// An aligner chose its guess to fit the read. So beside a reference gene it gets about the odds of an unlisted allele.
constexpr double kGuessBesideReference = 1e-3;
constexpr std::size_t kShortestD = 5;
constexpr int kHeavyLocus = 1;
constexpr double kTrustInGiven = 100;  // odds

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

// A heavy chain nearly always has inserted bases, which an aligner leaves open. So a germline that names every base is
// a known ancestor, and where the descendants differ from it they have mutated.
Evidence trusting(const std::string& given, Evidence evidence) {
    for (std::size_t at = 0; at < evidence.size(); ++at) {
        const double most = *std::max_element(evidence[at].begin(), evidence[at].end());
        double& stated = evidence[at][code_of(given[at])];
        if (stated < most) stated = kTrustInGiven * most;
    }
    return evidence;
}

}  // namespace

GeneKnowledge::GeneKnowledge(const Reference& reference, std::vector<Lengths> trims,
                             std::map<std::pair<int, int>, Recombination> models)
    : reference_(reference), trims_(std::move(trims)), models_(std::move(models)) {}

GeneKnowledge::KnownV GeneKnowledge::look_up(const std::string& called_v) const {
    std::string flank = called_v;
    flank.erase(std::remove(flank.begin(), flank.end(), '.'), flank.end());
    KnownV known{reference_.closest(flank, reference_.v_genes(), kSameV), kUnknownSet, called_v};
    if (!known.genes.empty()) known.set = reference_.genes()[known.genes[0]].set;

    const bool has_gaps = called_v.find('.') < called_v.find_last_not_of('.');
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

const GeneKnowledge::KnownV& GeneKnowledge::recognise(const std::string& called_v) const {
    std::unique_lock held(lock_);
    if (const auto found = known_.find(called_v); found != known_.end()) return found->second;
    held.unlock();
    KnownV known = look_up(called_v);
    held.lock();
    return known_.try_emplace(called_v, std::move(known)).first->second;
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
    const KnownV& v = recognise(frame.called_v);
    const Recombination& model = models_.at({v.set, locus});
    const auto j_genes = v.genes.empty() ? v.genes : reference_.j_genes_for(reference_.genes()[v.genes[0]]);
    const bool is_given_whole = locus == kHeavyLocus && frame.guess.find('N') == std::string::npos;
    return infer_junction(
        is_given_whole ? trusting(frame.guess, evidence) : evidence, ends_of(v.genes, first_run(frame.guess)),
        ends_of(reference_.closest(frame.called_j, j_genes, kSameJ), first_run(reversed(frame.guess))),
        guessed_d_genes(frame.guess, model), model);
}

}  // namespace clonelink::ancestry
