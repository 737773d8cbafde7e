#include "ancestry/genealogy.hpp"

#include <climits>
#include <cmath>
#include <utility>

namespace clonelink::ancestry {
namespace {

// These only rank trees of one length, so their rough size is all that matters. A surprise is minus the log of odds.
// A switch deletes the genes before it, but a sequence may have had both isotypes.
constexpr double kBackwardSwitch = 4;
constexpr double kUnseenCells = 0.5;  // added to every abundance
constexpr double kClearlyBetter = 1e-6;
constexpr int kRounds = 2;
constexpr int kAnyDistance = INT_MAX - 64;

double log_of(std::size_t count) {
    static const auto known = [] {
        std::array<double, 256> logs{};
        for (std::size_t number = 1; number < logs.size(); ++number) logs[number] = std::log(number);
        return logs;
    }();
    return count < known.size() ? known[count] : std::log(count);
}

// Gives these sites of `into` their states in `from`.
void take(const Block& from, std::uint64_t sites, Block& into) {
    for (std::size_t state = 0; state < 4; ++state) into[state] = (from[state] & sites) | (into[state] & ~sites);
}

}  // namespace

Genealogy::Genealogy(const BinaryTree& tree, const std::vector<const Taxon*>& taxa, const StateSets& tips,
                     StateSets states, const std::vector<Surprise>& surprises)
    : root_(static_cast<int>(taxa.size())),
      nodes_(tree.parents.size()),
      states_(std::move(states)),
      as_read_(nodes_.size(), surprises.size()),
      surprises_(surprises),
      scratch_(states_.width()) {
    std::vector<int> stands_for(nodes_.size(), root_);
    for (const int node : tree.order) {
        if (node == root_) continue;
        if (node < root_) {
            nodes_[node] = {-1, {}, {node}, taxa[node]->abundance, taxa[node]->isotype};
            as_read_.assign(node, tips[node]);
        }
        const int parent = stands_for[tree.parents[node]];
        const bool same = states_.distance(states_[node], states_[parent], 0) == 0;
        same ? merge(node, parent) : link(node, parent);
        stands_for[node] = same ? parent : node;
    }
}

void Genealogy::link(int child, int parent) {
    nodes_[child].parent = parent;
    nodes_[parent].children.push_back(child);
}

void Genealogy::unlink(int child) {
    auto& siblings = nodes_[std::exchange(nodes_[child].parent, -1)].children;
    siblings.erase(std::find(siblings.begin(), siblings.end(), child));
}

void Genealogy::release(int node) {
    nodes_[node] = {};
    for (std::size_t word = 0; word < as_read_.width(); ++word) as_read_[node][word].fill(~std::uint64_t{0});
    free_.push_back(node);
}

// `node` has no parent at this moment.
void Genealogy::merge(int node, int into) {
    Node &from = nodes_[node], &to = nodes_[into];
    for (const int child : from.children) link(child, into);
    to.taxa.insert(to.taxa.end(), from.taxa.begin(), from.taxa.end());
    to.abundance += from.abundance;
    to.isotype = earlier_isotype(to.isotype, from.isotype);
    for (std::size_t word = 0; word < as_read_.width(); ++word) {
        for (std::size_t state = 0; state < 4; ++state) as_read_[into][word][state] &= as_read_[node][word][state];
    }
    release(node);
}

// An unseen parent that is left with one child goes too. Returns a node next to where the subtree was.
int Genealogy::take_off(int node) {
    const int parent = nodes_[node].parent;
    unlink(node);
    if (parent == root_ || !nodes_[parent].taxa.empty() || nodes_[parent].children.size() > 1) return parent;
    const int sibling = nodes_[parent].children[0], grandparent = nodes_[parent].parent;
    unlink(parent);
    release(parent);
    if (states_.distance(states_[sibling], states_[grandparent], 0) == 0) {
        merge(sibling, grandparent);
        return grandparent;
    }
    link(sibling, grandparent);
    return sibling;
}

// A tip's missing bases are free to follow its parent.
const Block* Genealogy::read_states(int node) const {
    return nodes_[node].children.empty() ? as_read_[node] : states_[node];
}

// The ancestor that `own` would share with `below`: its parent, with those of its mutations that `own` has too. Where
// all three differ, any of their bases costs two mutations, and the least surprising is taken.
void Genealogy::branch_point(const Block* own, int below, Block* point) const {
    const Block *upper = states_[nodes_[below].parent], *lower = states_[below];
    for (std::size_t word = 0; word < states_.width(); ++word) {
        point[word] = upper[word];
        take(lower[word], agreeing(own[word], lower[word]) & ~agreeing(own[word], upper[word]), point[word]);
    }
    for (std::size_t word = 0; word < states_.width(); ++word) {
        const std::uint64_t two_agree =
            agreeing(own[word], lower[word]) | agreeing(own[word], upper[word]) | agreeing(upper[word], lower[word]);
        for_each_bit(~two_agree, [&](std::size_t bit) {
            const Block* best = nullptr;
            double least = 0;
            for (const Block* choice : {upper, lower, own}) {
                take(choice[word], std::uint64_t{1} << bit, point[word]);
                const double surprise = surprise_of(upper, point) + surprise_of(point, lower) + surprise_of(point, own);
                if (best == nullptr || surprise < least - kClearlyBetter) best = choice, least = surprise;
            }
            take(best[word], std::uint64_t{1} << bit, point[word]);
        });
    }
}

// Of one branch. Its mutations may have come in any order, so the longer it is, the less one more surprises.
double Genealogy::surprise_of(const Block* from, const Block* to) const {
    double total = 0;
    std::size_t count = 0;
    for (std::size_t word = 0; word < states_.width(); ++word) {
        for_each_bit(~agreeing(from[word], to[word]), [&](std::size_t bit) {
            total += surprises_[64 * word + bit][state_at(from[word], bit)][state_at(to[word], bit)] - log_of(++count);
        });
    }
    return total;
}

// A genotype has mutant children in proportion to its cells, of which its copies and its other children both tell.
double Genealogy::surprise_of_parent(int parent, int child) const {
    const Node &upper = nodes_[parent], &lower = nodes_[child];
    const bool backwards = lower.isotype > 0 && upper.isotype > lower.isotype;
    const double cells = upper.abundance + static_cast<double>(upper.children.size()) + kUnseenCells;
    return (backwards ? kBackwardSwitch : 0) - std::log(cells);
}

void Genealogy::consider(int node, const Block* own, int other, Place& best) {
    const auto offer = [&](const Place& place) {
        if (place.mutations < best.mutations || place.surprise < best.surprise - kClearlyBetter) best = place;
    };
    const Block *lower = states_[other], *upper = other == root_ ? lower : states_[nodes_[other].parent];
    int on_branch = 0;  // the mutations that joining the branch adds, which joining the node cannot beat
    for (std::size_t word = 0; word < states_.width() && on_branch <= best.mutations; ++word) {
        on_branch += count_bits(~(agreeing(own[word], lower[word]) | agreeing(own[word], upper[word])));
    }
    if (on_branch > best.mutations) return;
    if (const int below = states_.distance(own, lower, best.mutations); below <= best.mutations) {
        offer({other, false, below, surprise_of(lower, own) + surprise_of_parent(other, node)});
    }
    if (other == root_) return;
    Block* point = scratch_.data();
    branch_point(own, other, point);
    if (states_.distance(point, upper, 0) == 0 || states_.distance(point, lower, 0) == 0) return;
    const double split = surprise_of(upper, point) + surprise_of(point, lower) - surprise_of(upper, lower);
    const bool is_own = states_.distance(point, own, 0) == 0;
    offer({other, true, on_branch,
           split + (is_own ? surprise_of_parent(node, other) : surprise_of(point, own) - std::log(1 + kUnseenCells))});
}

Genealogy::Place Genealogy::best_place(int node, int start) {
    Place best{-1, false, kAnyDistance, 0};
    walk_.assign(1, {start, -1});
    for (std::size_t at = 0; at < walk_.size(); ++at) {
        const auto [other, from] = walk_[at];
        consider(node, read_states(node), other, best);
        if (other != root_ && nodes_[other].parent != from) walk_.emplace_back(nodes_[other].parent, other);
        for (const int child : nodes_[other].children) {
            if (walk_.size() >= kNearestBranches) break;
            if (child != from) walk_.emplace_back(child, other);
        }
    }
    return best;
}

void Genealogy::put(int node, const Place& place) {
    int parent = place.node;
    if (place.above) {
        branch_point(read_states(node), place.node, scratch_.data());
        // A tree with no unseen node of one child needs no more nodes than a two-way tree, so a slot is free.
        parent = free_.back();
        free_.pop_back();
        states_.assign(parent, scratch_.data());
        link(parent, nodes_[place.node].parent);
        unlink(place.node);
        link(place.node, parent);
    }
    const Block* own = read_states(node);
    for (std::size_t word = 0; word < states_.width(); ++word) {
        states_[node][word] = own[word];
        take(states_[parent][word], agreeing(own[word], states_[parent][word]), states_[node][word]);
    }
    states_.distance(states_[node], states_[parent], 0) == 0 ? merge(node, parent) : link(node, parent);
}

void Genealogy::settle_ties(const Workers& workers) {
    for (int round = 0; round < kRounds; ++round) {
        for (int node = 0; node < static_cast<int>(nodes_.size()); ++node) {
            if (nodes_[node].parent < 0) continue;
            workers.check();
            const int start = take_off(node);
            put(node, best_place(node, start));
        }
    }
}

// Depth first, with the children of a node in order of their first taxon.
Tree Genealogy::finish() const {
    std::vector<int> order{root_}, first_taxon(nodes_.size(), INT_MAX);
    for (std::size_t at = 0; at < order.size(); ++at) {
        order.insert(order.end(), nodes_[order[at]].children.begin(), nodes_[order[at]].children.end());
    }
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
        int& first = first_taxon[*node];
        for (const int taxon : nodes_[*node].taxa) first = std::min(first, taxon);
        for (const int child : nodes_[*node].children) first = std::min(first, first_taxon[child]);
    }

    Tree tree;
    tree.node_of_taxon.resize(root_);
    std::vector<std::pair<int, int>> waiting{{root_, -1}};  // a node, and its parent's number in the result
    while (!waiting.empty()) {
        const auto [node, parent] = waiting.back();
        waiting.pop_back();
        const int number = static_cast<int>(tree.parents.size());
        tree.parents.push_back(parent);
        auto& mutations = tree.mutations.emplace_back();
        for (std::size_t word = 0; node != root_ && word < states_.width(); ++word) {
            const Block &from = states_[nodes_[node].parent][word], &to = states_[node][word];
            for_each_bit(~agreeing(from, to), [&](std::size_t bit) {
                mutations.push_back(
                    {static_cast<std::int32_t>(64 * word + bit), state_at(from, bit), state_at(to, bit)});
            });
        }
        for (const int taxon : nodes_[node].taxa) tree.node_of_taxon[taxon] = number;
        const auto older = static_cast<std::ptrdiff_t>(waiting.size());
        for (const int child : nodes_[node].children) waiting.emplace_back(child, number);
        std::sort(waiting.begin() + older, waiting.end(),
                  [&](const auto& a, const auto& b) { return first_taxon[a.first] > first_taxon[b.first]; });
    }
    return tree;
}

}  // namespace clonelink::ancestry
