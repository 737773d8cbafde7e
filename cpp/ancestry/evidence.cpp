#include "ancestry/evidence.hpp"

#include <cmath>
#include <numeric>

namespace clonelink::ancestry {
namespace {

// More descendants than these add little to what is known of the root, which their deepest branches decide.
constexpr std::size_t kMostTaxa = 200;
// Added to every branch, since one without a mutation in the flanks may still have one in the junction.
constexpr double kUnseenMutations = 0.3;
// On the inner branches of a real donor's trees, a junction's base mutates about this much more often than a flank's.
constexpr double kJunctionRate = 1.25;
// A junction is out of step with its clone's if it differs from theirs this much more than its flanks predict.
constexpr double kStrayFactor = 3, kStrayBases = 5;

using Likelihoods = std::array<double, 4>;

// Evenly from the least mutated to the most.
void thin_out(std::vector<Taxon>& taxa, const States& root) {
    if (taxa.size() <= kMostTaxa) return;
    const std::vector<std::int32_t> order = order_of_taxa(root, taxa);
    std::vector<Taxon> kept;
    kept.reserve(kMostTaxa);
    for (std::size_t at = 0; at < kMostTaxa; ++at) {
        kept.push_back(std::move(taxa[order[at * order.size() / kMostTaxa]]));
    }
    taxa = std::move(kept);
}

// A junction that was cut in the wrong place, has two indels or is another clone's says nothing of the ancestor.
void hide_stray_junctions(std::vector<Taxon>& taxa, std::size_t bases, std::size_t begin, std::size_t end) {
    if (taxa.size() < 3) return;
    std::vector<std::array<std::uint8_t, 5>> counts(bases);
    static_assert(kMostTaxa < 256);
    for (const Taxon& taxon : taxa) {
        for (std::size_t site = 0; site < bases; ++site) ++counts[site][taxon.states[site]];
    }
    States consensus(bases);
    std::transform(counts.begin(), counts.end(), consensus.begin(), [](const auto& count) {
        return static_cast<State>(std::max_element(count.begin(), count.end() - 1) - count.begin());
    });
    const double share = static_cast<double>(end - begin) / static_cast<double>(bases);
    for (Taxon& taxon : taxa) {
        int inside = 0;
        for (std::size_t site = begin; site < end; ++site) {
            inside += static_cast<int>(taxon.states[site] != consensus[site] && taxon.states[site] != kUnknown);
        }
        const int outside = count_differences(consensus, taxon.states) - inside;
        if (inside > kStrayBases + kStrayFactor * share * outside) {
            std::fill(taxon.states.data() + begin, taxon.states.data() + end, kUnknown);
        }
    }
}

// The sites that a typical descendant can be compared at.
double compared_sites(const States& root, const std::vector<Taxon>& taxa) {
    std::size_t known = 0;
    for (const Taxon& taxon : taxa) {
        known += std::transform_reduce(root.begin(), root.end(), taxon.states.begin(), 0, std::plus<>(),
                                       [](State a, State b) { return static_cast<int>((a | b) < kUnknown); });
    }
    return std::max(1.0, static_cast<double>(known) / static_cast<double>(taxa.size()));
}

// The likelihoods at the top of a branch, from those at its bottom.
Likelihoods up_the_branch(const Likelihoods& below, const S5FModel::Rates& rates, double length) {
    Likelihoods above{};
    for (std::size_t from = 0; from < 4; ++from) {
        const double leaving = length * std::accumulate(rates[from].begin(), rates[from].end(), 0.0);
        const double changed = length * std::inner_product(below.begin(), below.end(), rates[from].begin(), 0.0);
        above[from] = (below[from] + changed) / (1 + leaving);
    }
    return above;
}

void multiply(Likelihoods& product, const Likelihoods& factor) {
    for (std::size_t state = 0; state < 4; ++state) product[state] *= factor[state];
    const double scale = 1 / *std::max_element(product.begin(), product.end());
    for (double& value : product) value *= scale;
}

}  // namespace

S5FModel::S5FModel(const std::vector<double>& rates) : rates_(kContexts / 5), surprises_(kContexts / 5) {
    for (std::size_t around = 0; around < rates_.size(); ++around) {
        for (std::size_t from = 0; from < 4; ++from) {
            const std::size_t context = around / 25 * 125 + from * 25 + around % 25;
            for (std::size_t to = 0; to < 4; ++to) {
                if (to == from) continue;
                rates_[around][from][to] = rates[4 * context + to];
                surprises_[around][from][to] = static_cast<float>(-std::log(rates[4 * context + to]));
            }
        }
    }
}

std::size_t S5FModel::neighbours(const States& states, std::size_t bases, std::size_t site) {
    std::size_t around = 0;
    for (const std::size_t other : {site - 2, site - 1, site + 1, site + 2}) {  // these wrap round before the start
        around = 5 * around + (other < bases ? states[other] : kUnknown);
    }
    return around;
}

Evidence weigh_descendants(const States& root, std::size_t bases, std::size_t begin, std::size_t end,
                           std::vector<Taxon> taxa, const S5FModel& model, const Workers& workers) {
    thin_out(taxa, root);
    hide_stray_junctions(taxa, bases, begin, end);
    const auto surprise_at = [&](std::size_t site) {
        return site < bases ? model.surprise(root, bases, site) : kIndelSurprise;
    };
    const Tree tree = build_tree(root, taxa, surprise_at, Effort::sketch, workers);
    const double sites = compared_sites(root, taxa);

    Evidence evidence;
    evidence.reserve(end - begin);
    std::vector<Likelihoods> below(tree.parents.size());
    for (std::size_t site = begin; site < end; ++site) {
        std::fill(below.begin(), below.end(), Likelihoods{1, 1, 1, 1});
        for (std::size_t taxon = 0; taxon < taxa.size(); ++taxon) {
            const State state = taxa[taxon].states[site];
            if (state != kUnknown) (below[tree.node_of_taxon[taxon]] = {})[state] = 1;
        }
        const S5FModel::Rates& rates = model.rates(tree.root, bases, site);
        const auto up_from = [&](std::size_t node) {
            const auto mutations = static_cast<double>(tree.mutations[node].size());
            return up_the_branch(below[node], rates, kJunctionRate * (mutations + kUnseenMutations) / sites);
        };
        for (std::size_t node = below.size() - 1; node > 0; --node) multiply(below[tree.parents[node]], up_from(node));
        evidence.push_back(up_from(0));
    }
    return evidence;
}

}  // namespace clonelink::ancestry
