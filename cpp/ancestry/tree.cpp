#include "ancestry/tree.hpp"

#include <climits>
#include <cmath>
#include <numeric>
#include <tuple>

#include "ancestry/genealogy.hpp"
#include "ancestry/search.hpp"
#include "core/places.hpp"

namespace clonelink::ancestry {
namespace {

// Rounds without a gain before the search stops. A round of a large clone is slow, and gains little of its length.
constexpr int kPatience = 4, kPatienceWhenLarge = 1;
constexpr std::size_t kLarge = 1000;

// A site at which the taxa and the root have more than one state.
struct Site {
    std::size_t index;
    int states;        // how many occur
    bool informative;  // two states occur twice each, so that trees differ in what the site costs
    State inner;       // the state of every inner node if that is plain, else unknown
};

// Also gives the root the state of each site at which it is unknown and the taxa agree.
std::vector<Site> find_sites(States& root, const std::vector<const Taxon*>& taxa) {
    std::vector<std::uint8_t> seen(root.size());  // whether a taxon has a state that the root has not
    for (const Taxon* taxon : taxa) {
        const State *own = taxon->states.data(), *original = root.data();
        std::uint8_t* bits = seen.data();
        for (std::size_t site = 0, size = root.size(); site < size; ++site) {
            bits[site] |= static_cast<std::uint8_t>((own[site] != original[site]) & (own[site] != kUnknown));
        }
    }
    std::vector<Site> sites;
    for (std::size_t site = 0; site < root.size(); ++site) {
        if (seen[site] == 0) continue;
        std::array<int, 5> counts{};
        for (const Taxon* taxon : taxa) ++counts[taxon->states[site]];
        const int known = static_cast<int>(taxa.size()) - counts[kUnknown];
        const auto commonest = static_cast<State>(std::max_element(counts.begin(), counts.end() - 1) - counts.begin());
        State inner = counts[commonest] == known ? commonest : kUnknown;
        if (root[site] == kUnknown && inner != kUnknown) {
            root[site] = inner;
            continue;
        }
        // A state that one taxon has is its own, even if no other taxon was read there.
        if (root[site] != kUnknown && counts[root[site]] == known - 1) inner = root[site];
        ++counts[root[site]];
        const auto occurring = [&](int times) {
            return static_cast<int>(std::count_if(counts.begin(), counts.end() - 1, [&](int n) { return n >= times; }));
        };
        sites.push_back({site, occurring(1), occurring(2) > 1, inner});
    }
    return sites;
}

// The taxa, and then the root.
StateSets pack(const States& root, const std::vector<const Taxon*>& taxa, const std::vector<Site>& sites) {
    StateSets tips(taxa.size() + 1, sites.size());
    for (std::size_t tip = 0; tip <= taxa.size(); ++tip) {
        const States& states = tip < taxa.size() ? taxa[tip]->states : root;
        for (std::size_t at = 0; at < sites.size(); ++at) tips.fix(tip, at, states[sites[at].index]);
    }
    return tips;
}

// Sankoff's method for one site at a time: the fewest mutations, then the least surprising, then the latest.
class Ancestors {
public:
    Ancestors(const BinaryTree& tree, const std::vector<const Taxon*>& taxa)
        : tree_(tree),
          taxa_(taxa),
          costs_(tree.parents.size()),
          states_(tree.parents.size()),
          discounts_(tree.parents.size()) {}

    const States& at(const Site& site, State root, const Surprise& surprise) {
        const std::size_t count = taxa_.size();
        std::fill(states_.begin(), states_.end(), site.inner);
        for (std::size_t tip = 0; tip < count; ++tip) {
            const State state = taxa_[tip]->states[site.index];
            if (state != kUnknown) states_[tip] = state;
        }
        states_[count] = root;
        if (site.inner == kUnknown) infer(surprise);
        return states_;
    }

    // From now on a mutation is less surprising on a branch that has many in `states`.
    void weigh_branches(const StateSets& states) {
        for (std::size_t node = 0; node < discounts_.size(); ++node) {
            if (tree_.parents[node] < 0) continue;
            const int mutations = states.distance(states[node], states[tree_.parents[node]], INT_MAX - 64);
            discounts_[node] = static_cast<std::int64_t>(kUnit * std::log(mutations + kEmptyBranch));
        }
    }

private:
    static constexpr double kUnit = 64, kEmptyBranch = 0.3;  // surprises are added up as whole numbers of 1 / kUnit
    using Costs = std::array<std::int64_t, 4>;
    static constexpr std::int64_t kMutation = std::int64_t{1} << 32, kImpossible = kMutation << 20;

    void infer(const Surprise& surprise) {
        std::array<Costs, 4> step{};
        for (State from = 0; from < 4; ++from) {
            for (State to = 0; to < 4; ++to) {
                if (from != to) step[from][to] = kMutation + static_cast<std::int64_t>(kUnit * surprise[from][to]);
            }
        }
        const auto cost = [&](int node, State from, State to) {
            return costs_[node][to] + (from == to ? 0 : step[from][to] - discounts_[node]);
        };
        std::fill(costs_.begin(), costs_.end(), Costs{});
        for (auto node = tree_.order.rbegin(); node + 1 != tree_.order.rend(); ++node) {
            Costs& parent = costs_[tree_.parents[*node]];
            for (State from = 0; from < 4; ++from) {
                std::int64_t least = kImpossible;
                if (states_[*node] != kUnknown) {
                    least = cost(*node, from, states_[*node]);
                } else {
                    for (State to = 0; to < 4; ++to) least = std::min(least, cost(*node, from, to));
                }
                parent[from] += least;
            }
        }
        for (const int node : tree_.order) {
            if (states_[node] != kUnknown) continue;
            const int parent = tree_.parents[node];
            const auto total = [&](State state) {
                return parent < 0 ? costs_[node][state] : cost(node, states_[parent], state);
            };
            State best = parent < 0 ? 0 : states_[parent];
            for (State state = 0; state < 4; ++state) {
                if (total(state) < total(best)) best = state;
            }
            states_[node] = best;
        }
    }

    const BinaryTree& tree_;
    const std::vector<const Taxon*>& taxa_;
    std::vector<Costs> costs_;  // of the subtree below each node, for each of its states
    States states_;
    std::vector<std::int64_t> discounts_;
};

// Most clones have one sequence, and need no search.
Tree single_branch(States root, const States& taxon) {
    std::vector<Mutation> mutations;
    for (std::size_t site = 0; site < root.size(); ++site) {
        if (root[site] == taxon[site] || taxon[site] == kUnknown) continue;
        if (root[site] == kUnknown) {
            root[site] = taxon[site];
        } else {
            mutations.push_back({static_cast<std::int32_t>(site), root[site], taxon[site]});
        }
    }
    if (mutations.empty()) return {std::move(root), {-1}, {{}}, {0}};
    return {std::move(root), {-1, 0}, {{}, std::move(mutations)}, {1}};
}

}  // namespace

int count_differences(const States& a, const States& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(),
                              [](State x, State y) { return static_cast<int>((x != y) & ((x | y) < kUnknown)); });
}

std::vector<std::int32_t> order_of_taxa(const States& root, const std::vector<Taxon>& taxa) {
    std::vector<int> mutations;
    mutations.reserve(taxa.size());
    for (const Taxon& taxon : taxa) mutations.push_back(count_differences(root, taxon.states));
    std::vector<std::int32_t> order = all_places(taxa.size());
    std::sort(order.begin(), order.end(), [&](int a, int b) {
        return std::tie(mutations[a], taxa[b].abundance, taxa[a].states, taxa[a].isotype) <
               std::tie(mutations[b], taxa[a].abundance, taxa[b].states, taxa[b].isotype);
    });
    return order;
}

Tree build_tree(const States& given_root, const std::vector<Taxon>& given_taxa,
                const std::function<Surprise(std::size_t)>& surprise_at, Effort effort, const Workers& workers) {
    if (given_taxa.size() == 1) return single_branch(given_root, given_taxa[0].states);
    States root = given_root;
    const std::vector<std::int32_t> order = order_of_taxa(root, given_taxa);
    std::vector<const Taxon*> taxa;
    taxa.reserve(order.size());
    for (const std::int32_t index : order) taxa.push_back(&given_taxa[index]);

    const std::vector<Site> sites = find_sites(root, taxa);
    std::vector<Site> informative;
    std::copy_if(sites.begin(), sites.end(), std::back_inserter(informative),
                 [](Site site) { return site.informative; });
    int floor = 0;
    for (const Site& site : informative) floor += site.states - 1;
    const int patience = effort == Effort::sketch ? 0 : taxa.size() > kLarge ? kPatienceWhenLarge : kPatience;
    const BinaryTree binary =
        search_tree(pack(root, taxa, informative), taxa.size(), informative.size(), floor, patience, workers);

    const StateSets tips = pack(root, taxa, sites);
    StateSets states(binary.parents.size(), sites.size());
    std::vector<Surprise> surprises;
    surprises.reserve(sites.size());
    for (const Site& site : sites) surprises.push_back(surprise_at(site.index));
    Ancestors ancestors(binary, taxa);
    const auto infer_states = [&](std::size_t at) {
        workers.check();
        const States& found = ancestors.at(sites[at], given_root[sites[at].index], surprises[at]);
        for (std::size_t node = 0; node < found.size(); ++node) states.fix(node, at, found[node]);
        root[sites[at].index] = found[taxa.size()];
    };
    for (std::size_t at = 0; at < sites.size(); ++at) infer_states(at);
    ancestors.weigh_branches(states);
    for (std::size_t at = 0; at < sites.size(); ++at) {  // once more, now that the branches' lengths are known
        if (sites[at].inner == kUnknown) infer_states(at);
    }

    Genealogy genealogy(binary, taxa, tips, std::move(states), surprises);
    if (effort == Effort::full) genealogy.settle_ties(workers);
    Tree tree = genealogy.finish();
    tree.root = std::move(root);
    for (auto& branch : tree.mutations) {
        for (Mutation& mutation : branch) mutation.site = static_cast<std::int32_t>(sites[mutation.site].index);
    }
    const std::vector<std::int32_t> nodes = tree.node_of_taxon;
    for (std::size_t at = 0; at < order.size(); ++at) tree.node_of_taxon[order[at]] = nodes[at];
    return tree;
}

}  // namespace clonelink::ancestry
