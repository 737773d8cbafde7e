// A tree whose nodes have whole sequences, and the choice among trees of one length.
//
// Each subtree in turn is taken off and put back where it adds the fewest mutations. Among such places the most
// probable wins: a parent that is abundant or has many children, mutations at hot spots and on long branches, and no
// isotype switch backwards.
#pragma once

#include <vector>

#include "ancestry/search.hpp"
#include "ancestry/tree.hpp"

namespace clonelink::ancestry {

class Genealogy {
public:
    // Branches without a mutation vanish. `tips` are the taxa as they were read, and `states` are those of the
    // tree's nodes; both hold the sites that `surprises` describes.
    Genealogy(const BinaryTree& tree, const std::vector<const Taxon*>& taxa, const StateSets& tips, StateSets states,
              const std::vector<Surprise>& surprises);

    void settle_ties(const Workers& workers);

    // Without the root's states. Sites are numbered as in `surprises`, and taxa as given.
    Tree finish() const;

private:
    struct Node {
        int parent = -1;  // -1 at the root and in a free slot
        std::vector<int> children, taxa;
        double abundance = 0;
        int isotype = 0;
    };
    struct Place {
        int node = -1;
        bool above = false;  // on the branch above the node, instead of below the node
        int mutations = 0;
        double surprise = 0;
    };

    void link(int child, int parent);
    void unlink(int child);
    void release(int node);
    void merge(int node, int into);
    int take_off(int node);
    Place best_place(int node, int start);
    void consider(int node, const Block* own, int other, Place& best);
    void put(int node, const Place& place);
    const Block* read_states(int node) const;
    void branch_point(const Block* own, int below, Block* point) const;
    double surprise_of(const Block* from, const Block* to) const;
    double surprise_of_parent(int parent, int child) const;

    int root_;
    std::vector<Node> nodes_;
    std::vector<int> free_;
    StateSets states_, as_read_;
    const std::vector<Surprise>& surprises_;
    std::vector<Block> scratch_;
    std::vector<std::pair<int, int>> walk_;  // a node, and the one that it was reached from
};

}  // namespace clonelink::ancestry
