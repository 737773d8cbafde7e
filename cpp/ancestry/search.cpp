#include "ancestry/search.hpp"

#include <climits>

#include "core/codes.hpp"

namespace clonelink::ancestry {
namespace {

constexpr int kMostRounds = 40;
// Up to this many taxa, a new one is tried on every branch. That takes about as long as one round of moves.
constexpr int kMostTriedEverywhere = 2000;
// After that, it is tried beside this many of the taxa that share each of its mutations. A rare mutation, which says
// most about descent, has fewer carriers than that.
constexpr std::size_t kCarriersTried = 64;
// In such a clone, nearly every round finds two mutations that coincide by chance. A round that shortens the tree by
// less than this share therefore counts as having gained nothing.
constexpr double kSlightGain = 0.002;

// Fitch's rule: the common states of two sets or, where there is none, all of them. Returns whether `out` changed.
bool combine(const Block* a, const Block* b, Block* out, std::size_t width) {
    std::uint64_t changed = 0;
    for (std::size_t word = 0; word < width; ++word) {
        const std::uint64_t apart = ~agreeing(a[word], b[word]);
        for (std::size_t state = 0; state < 4; ++state) {
            const std::uint64_t x = a[word][state], y = b[word][state], sites = (x & y) | ((x | y) & apart);
            changed |= sites ^ out[word][state];
            out[word][state] = sites;
        }
    }
    return changed != 0;
}

// A branch is named by the node below it. It knows the best states as seen from below, from above and from both, so
// the exact cost of a graft is one comparison. A change spreads only as far as it alters those sets.
class Search {
public:
    // `chosen` are the rows of `tips` to use, with the root last.
    Search(const StateSets& tips, const std::vector<int>& chosen, std::size_t sites)
        : root_(static_cast<int>(chosen.size()) - 1),
          nodes_(2 * static_cast<std::size_t>(root_)),
          below_(nodes_.size(), sites),
          above_(nodes_.size(), sites),
          along_(nodes_.size(), sites),
          carriers_(root_ > kMostTriedEverywhere ? 4 * sites : 0) {
        for (int tip = 0; tip <= root_; ++tip) below_.assign(tip, tips[chosen[tip]]);
        nodes_[root_].children[0] = 0;
        nodes_[0].parent = root_;
        refresh(0);
        length_ = below_.distance(below_[0], below_[root_], INT_MAX);
    }

    int length() const { return length_; }

    // Taxa come in order, from 1.
    void add(int taxon) {
        Choice best;
        if (taxon <= kMostTriedEverywhere) {
            for (int branch = 0; branch < taxon; ++branch) consider(taxon, branch, best);
            for (int branch = root_ + 1; branch < root_ + taxon; ++branch) consider(taxon, branch, best);
        } else {
            consider_relatives(taxon, best);
        }
        if (!carriers_.empty()) for_each_mutation(taxon, [&](std::size_t own) { carriers_[own].push_back(taxon); });
        graft(taxon, root_ + taxon, best.branch);
        length_ += best.cost;
    }

    void move(int subtree) {
        const int joint = nodes_[subtree].parent;
        if (subtree == root_ || joint == root_) return;
        const int sibling = sibling_of(subtree), grandparent = nodes_[joint].parent;
        replace_child(grandparent, joint, sibling);
        refresh(grandparent == root_ ? sibling : grandparent);
        length_ -= below_.distance(below_[subtree], along_[sibling], INT_MAX);

        Choice best;
        nodes_.size() <= kNearestBranches ? consider_all(subtree, joint, best) : consider_near(subtree, sibling, best);
        graft(subtree, joint, best.branch);
        length_ += best.cost;
    }

    int parent_of(int node) const { return nodes_[node].parent; }

private:
    struct Node {
        int parent = -1;
        std::array<int, 2> children{-1, -1};
    };
    struct Choice {
        int branch = -1, cost = INT_MAX - 64;
        std::uint64_t lot = 0;
    };

    // Equal costs draw lots, from a sequence that is the same in every run.
    void consider(int subtree, int branch, Choice& best) {
        const int cost = below_.distance(below_[subtree], along_[branch], best.cost);
        if (cost > best.cost) return;
        const std::uint64_t lot = hash_word(++draws_);
        if (cost < best.cost || lot < best.lot) best = {branch, cost, lot};
    }

    // The subtree and its joint have been cut off.
    void consider_all(int subtree, int joint, Choice& best) {
        cut_off_.assign(nodes_.size(), 0);
        cut_off_[joint] = cut_off_[root_] = 1;
        waiting_.assign(1, subtree);
        for (std::size_t at = 0; at < waiting_.size(); ++at) {
            const auto& children = nodes_[waiting_[at]].children;
            cut_off_[waiting_[at]] = 1;
            if (children[0] >= 0) waiting_.insert(waiting_.end(), children.begin(), children.end());
        }
        for (int branch = 0; branch < static_cast<int>(nodes_.size()); ++branch) {
            if (cut_off_[branch] == 0) consider(subtree, branch, best);
        }
    }

    void consider_near(int subtree, int start, Choice& best) {
        walk_.assign(1, {start, -1});
        for (std::size_t at = 0; at < walk_.size() && at < kNearestBranches; ++at) {
            const auto [node, from] = walk_[at];
            consider(subtree, node, best);
            for (const int next : {nodes_[node].parent, nodes_[node].children[0], nodes_[node].children[1]}) {
                if (next >= 0 && next != from && next != root_) walk_.emplace_back(next, node);
            }
        }
    }

    // The trunk and the taxa that share a mutation, and then the surroundings of the best of them.
    void consider_relatives(int taxon, Choice& best) {
        consider(taxon, nodes_[root_].children[0], best);
        for_each_mutation(taxon, [&](std::size_t mutation) {
            const std::vector<int>& carriers = carriers_[mutation];
            const std::size_t stride = carriers.size() / kCarriersTried + 1;
            for (std::size_t at = 0; at < carriers.size(); at += stride) consider(taxon, carriers[at], best);
        });
        consider_near(taxon, best.branch, best);
    }

    // A mutation is numbered 4 * site + state.
    template <class Visit>
    void for_each_mutation(int taxon, Visit&& visit) const {
        for (std::size_t word = 0; word < below_.width(); ++word) {
            const Block& own = below_[taxon][word];
            for_each_bit(~agreeing(own, below_[root_][word]),
                         [&](std::size_t bit) { visit(4 * (64 * word + bit) + state_at(own, bit)); });
        }
    }

    int sibling_of(int node) const {
        const auto& pair = nodes_[nodes_[node].parent].children;
        return pair[0] == node ? pair[1] : pair[0];
    }

    void replace_child(int parent, int old_child, int child) {
        nodes_[parent].children[nodes_[parent].children[0] == old_child ? 0 : 1] = child;
        nodes_[child].parent = parent;
    }

    void graft(int subtree, int joint, int branch) {
        replace_child(nodes_[branch].parent, branch, joint);
        nodes_[joint].children = {branch, subtree};
        nodes_[branch].parent = nodes_[subtree].parent = joint;
        refresh(joint);
    }

    // Brings the sets up to date once `start` has a new parent or new children.
    void refresh(int start) {
        const std::size_t width = below_.width();
        path_.clear();
        for (int node = start; node != root_; node = nodes_[node].parent) {
            path_.push_back(node);
            const auto [left, right] = nodes_[node].children;
            const bool changed = left >= 0 && combine(below_[left], below_[right], below_[node], width);
            if (!changed && node != start) break;
        }
        for (auto node = path_.rbegin(); node != path_.rend(); ++node) {
            look_up(*node);
            waiting_.assign(1, *node);
            while (!waiting_.empty()) {
                const int changed = waiting_.back();
                waiting_.pop_back();
                combine(below_[changed], above_[changed], along_[changed], width);
                for (const int child : nodes_[changed].children) {
                    if (child >= 0 && (look_up(child) || changed == start)) waiting_.push_back(child);
                }
            }
        }
    }

    // Recomputes what lies above a node, and returns whether it changed.
    bool look_up(int node) {
        const int parent = nodes_[node].parent;
        if (parent == root_) return combine(below_[root_], below_[root_], above_[node], below_.width());
        return combine(above_[parent], below_[sibling_of(node)], above_[node], below_.width());
    }

    int root_;
    std::vector<Node> nodes_;
    StateSets below_, above_, along_;
    std::vector<std::vector<int>> carriers_;  // the added taxa that have each mutation; only in a large clone
    int length_ = 0;
    std::uint64_t draws_ = 0;
    std::vector<int> path_, waiting_;
    std::vector<std::uint8_t> cut_off_;
    std::vector<std::pair<int, int>> walk_;  // a node, and the one that it was reached from
};

// Every node after its parent.
std::vector<std::int32_t> order_of(std::vector<std::int32_t> parents, int root) {
    parents[root] = static_cast<std::int32_t>(parents.size());  // a group of its own
    const Groups children(parents, parents.size() + 1);
    std::vector<std::int32_t> order{root};
    order.reserve(parents.size());
    for (std::size_t at = 0; at < order.size(); ++at)
        order.insert(order.end(), children.begin(order[at]), children.end(order[at]));
    return order;
}

// The tree of all taxa from that of the distinct ones: a copy joins its twin, where it costs nothing.
BinaryTree with_copies(const Search& search, const std::vector<int>& distinct, const std::vector<int>& twins) {
    const int taxa = static_cast<int>(twins.size()), count = static_cast<int>(distinct.size()) - 1;
    const auto renumbered = [&](int node) { return node <= count ? distinct[node] : node - count + taxa; };
    std::vector<std::int32_t> parents(2 * twins.size(), -1);
    for (int node = 0; node < 2 * count; ++node) {
        if (node != count) parents[renumbered(node)] = renumbered(search.parent_of(node));
    }
    for (int taxon = 0, joint = taxa + count; taxon < taxa; ++taxon) {
        if (twins[taxon] == taxon) continue;
        parents[joint] = parents[twins[taxon]];
        parents[taxon] = parents[twins[taxon]] = joint++;
    }
    std::vector<std::int32_t> order = order_of(parents, taxa);
    return {std::move(parents), std::move(order)};
}

}  // namespace

BinaryTree search_tree(const StateSets& tips, std::size_t taxa, std::size_t sites, int floor, int patience,
                       const Workers& workers) {
    std::vector<int> distinct, twins;
    CodeTable table(taxa);
    for (int taxon = 0; taxon < static_cast<int>(taxa); ++taxon) {
        const auto same = [&](int known) { return std::equal(tips[taxon], tips[taxon + 1], tips[distinct[known]]); };
        const auto [place, added] = table.find_or_add(hash_bytes(tips[taxon], tips.width() * sizeof(Block)), same);
        if (added) distinct.push_back(taxon);
        twins.push_back(distinct[place]);
    }
    const int count = static_cast<int>(distinct.size());
    distinct.push_back(static_cast<int>(taxa));

    Search search(tips, distinct, sites);
    for (int taxon = 1; taxon < count; ++taxon) {
        workers.check();
        search.add(taxon);
    }
    // Up to three taxa, adding them has tried every tree.
    for (int round = 0, idle = 0; count > 3 && round < kMostRounds && idle < patience; ++round) {
        const int before = search.length();
        for (int node = 0; node < 2 * count && search.length() > floor; ++node) {
            workers.check();
            search.move(node);
        }
        const int slight = count > kMostTriedEverywhere ? static_cast<int>(kSlightGain * before) : 0;
        idle = before - search.length() > slight ? 0 : idle + 1;
    }
    return with_copies(search, distinct, twins);
}

}  // namespace clonelink::ancestry
