// From the rows of many clones to their ancestors and trees, a batch of clones at a time.
#pragma once

#include <string>
#include <vector>

#include "ancestry/chain.hpp"
#include "core/codes.hpp"
#include "core/strings.hpp"
#include "mutations/genotype.hpp"

namespace clonelink::ancestry {

// Only rows that have an alignment.
struct Rows {
    Strings alignments;  // packed
    const Profiles& profiles;
    const Genotype& genotype;
    std::vector<std::int32_t> in_genotype;  // each row's place there
    std::vector<std::int32_t> chains;
    std::vector<std::int32_t> partners;  // the light chain that shares the row's place in the tree, or -1
    std::vector<double> abundances;
    std::vector<std::int32_t> isotypes;
};

// A clone's chains follow one another. The first makes its tree, with the second where rows have partners.
struct Plan {
    std::vector<std::int32_t> first_chains;  // for each clone, and once more for the end
    std::vector<std::int32_t> loci;          // for each chain
    std::vector<std::string> labels;         // for each clone, how its nodes' names start; empty if it gets no tree
};

struct ChainResult {
    NaiveJunction junction;  // empty if the chain has no usable row
    std::string naive_alignment, naive_sequence, unread_places;
    double expected_errors = 0;
    std::int32_t allele = -1;          // in the genotype
    std::int32_t tree_mutations = -1;  // unknown for several sequences that are in no tree
};

struct NodeResult {
    std::string name;
    std::string parent_name;
    std::int32_t parent;
    bool is_sampled;
    std::array<std::int32_t, 2> mutations;  // these four for the first and the second chain
    std::array<std::string, 2> changes, residue_changes, alignments;
    Substitutions substitutions;  // of the first chain, since the root
};

struct CloneResult {
    std::vector<ChainResult> chains;
    std::vector<NodeResult> nodes;
    std::string newick, tipped_newick;  // the second has every sequence at a tip
};

struct RowResult {
    // Packed with the naive ancestor, whose masked columns are the span; empty if the row does not fit its clone.
    std::string alignment;
    Substitutions substitutions;
    std::string residue_changes;
    std::int32_t indels = 0, junction_length = 0;  // the second is its ancestor's
    bool in_frame = false;
    std::int32_t node = -1;  // in its clone's tree
    std::string node_name;
};

class Clones {
public:
    Clones(Rows rows, Plan plan, Models models);

    std::size_t count() const { return plan_.labels.size(); }

    // Also fills the results of these clones' rows.
    std::vector<CloneResult> build(std::size_t begin, std::size_t end, const Workers& workers);

    const std::vector<RowResult>& rows() const { return results_; }

private:
    CloneResult build_clone(std::size_t clone, const Workers& workers);
    Chain build_chain(std::size_t chain, ChainResult& result, const Workers& workers);
    void grow_tree(std::size_t clone, const Chain& heavy, const Chain* light, CloneResult& result,
                   const Workers& workers);

    Rows rows_;
    Plan plan_;
    Models models_;
    Groups descendants_;
    std::vector<std::int32_t> places_;  // of each row among its chain's descendants
    std::vector<RowResult> results_;
};

}  // namespace clonelink::ancestry
