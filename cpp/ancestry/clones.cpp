#include "ancestry/clones.hpp"

#include <optional>

#include "core/places.hpp"

namespace clonelink::ancestry {
namespace {

// The names say what a node is, in the words that readers of Newick know: see docs/lineages.md.
void name_nodes(std::vector<NodeResult>& nodes, const std::string& label) {
    nodes[0].name = label + (nodes[0].is_sampled ? "_unmutated" : "_germline");
    int sequences = 0, ancestors = 0;
    for (auto node = nodes.begin() + 1; node != nodes.end(); ++node) {
        node->name = label + (node->is_sampled ? "_seq" + std::to_string(++sequences)
                                               : "_inferred" + std::to_string(++ancestors));
        node->parent_name = nodes[node->parent].name;
    }
}

// The nodes are in depth-first order, so no recursion is needed however deep the tree is. With a `germline_tip`, that
// and each sampled parent hang from their node at length 0: R's ape knows sequences only as tips, and needs two in a
// tree.
std::string write_newick(const std::vector<NodeResult>& nodes, const std::string& germline_tip) {
    const auto is_moved = [&](const NodeResult& node) {
        return !germline_tip.empty() && (node.is_sampled || node.parent < 0);
    };
    if (nodes.size() == 1 && is_moved(nodes[0])) return '(' + germline_tip + ":0," + nodes[0].name + ":0):0;";
    std::string text;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const std::int32_t next_parent = node + 1 < nodes.size() ? nodes[node + 1].parent : -1;
        if (next_parent == static_cast<std::int32_t>(node)) {
            text += '(';
            if (node == 0 && is_moved(nodes[0])) text += germline_tip + ":0,";
            if (nodes[node].is_sampled && is_moved(nodes[node])) text += nodes[node].name + ":0,";
            continue;
        }
        for (const NodeResult* closed = &nodes[node];; closed = &nodes[closed->parent]) {
            if (closed == &nodes[node] || !is_moved(*closed)) text += closed->name;
            text += ':' + std::to_string(closed->mutations[0] + closed->mutations[1]);
            if (closed->parent == next_parent) break;
            text += ')';
        }
        text += next_parent < 0 ? ';' : ',';
    }
    return text;
}

// The second chain's characters start at `boundary`.
std::vector<NodeResult> describe_nodes(const Tree& tree, const std::array<const Chain*, 2>& chains,
                                       std::int32_t boundary) {
    std::vector<NodeResult> nodes(tree.parents.size());
    std::vector<States> states(nodes.size());
    std::vector<std::array<std::string, 2>> sites(nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        NodeResult& node = nodes[index];
        node.parent = tree.parents[index];
        states[index] = index == 0 ? tree.root : states[node.parent];
        for (Mutation mutation : tree.mutations[index]) {
            states[index][mutation.site] = mutation.to;
            const std::size_t chain = mutation.site < boundary ? 0 : 1;
            if (chain == 1) mutation.site -= boundary;
            if (node.mutations[chain]++ > 0) node.changes[chain] += ',';
            node.changes[chain] += chains[chain]->describe(mutation);
        }
        for (std::size_t chain = 0; chain < 2 && chains[chain] != nullptr; ++chain) {
            const std::string& own = sites[index][chain] =
                chains[chain]->sites_of(states[index].data() + chain * boundary);
            node.alignments[chain] = chains[chain]->in_columns(own);
            if (index > 0) node.residue_changes[chain] = chains[chain]->residue_changes(sites[node.parent][chain], own);
        }
        node.substitutions = chains[0]->substitutions_in(sites[index][0]);
    }
    for (const std::int32_t node : tree.node_of_taxon) nodes[node].is_sampled = true;
    return nodes;
}

// The length of the one branch of a chain whose rows are all alike; -1 for any other.
std::int32_t single_branch(const Chain& chain, std::size_t rows) {
    std::optional<States> only;
    for (std::size_t row = 0; row < rows; ++row) {
        if (!chain.has_row(row)) continue;
        States states = chain.states_of(row);
        if (only && *only != states) return -1;
        only = std::move(states);
    }
    return only ? count_differences(chain.root(), *only) : -1;
}

}  // namespace

Clones::Clones(Rows rows, Plan plan, Models models)
    : rows_(std::move(rows)),
      plan_(std::move(plan)),
      models_(models),
      descendants_(rows_.chains, plan_.loci.size()),
      places_(rows_.chains.size()),
      results_(rows_.chains.size()) {
    for (std::size_t chain = 0; chain < descendants_.count(); ++chain) {
        for (std::size_t place = 0; place < descendants_.size(chain); ++place) {
            places_[descendants_.begin(chain)[place]] = static_cast<std::int32_t>(place);
        }
    }
}

Chain Clones::build_chain(std::size_t index, ChainResult& result, const Workers& workers) {
    const Genotype& genotype = rows_.genotype;
    std::vector<Descendant> descendants;
    descendants.reserve(descendants_.size(index));
    std::for_each(descendants_.begin(index), descendants_.end(index), [&](std::int32_t row) {
        const std::int32_t place = rows_.in_genotype[row];
        const Descendant& own =
            descendants.emplace_back(Alignment::unpack(rows_.alignments[row]), rows_.profiles[row],
                                     genotype.alleles[genotype.of_rows[place]], genotype.doubts[place]);
        const auto laid = [](const Stretch& flank, std::size_t most) {
            return flank.laid(std::min(flank.germline.size(), most));
        };
        results_[row].substitutions.add_v(laid(own.v, kVSites), own.v.germline,
                                          models_.genes.recognise(own.v.gapped).layout);
        results_[row].substitutions.add_j(laid(own.j, kSites - kVSites), own.j.germline);
    });
    Chain chain(std::move(descendants), plan_.loci[index], models_, workers);
    if (!chain.has_rows()) return chain;
    result = {chain.junction(),
              chain.naive_alignment(),
              std::string(chain.naive_sequence()),
              chain.unread_places(),
              chain.expected_errors(),
              static_cast<std::int32_t>(chain.allele() - genotype.alleles.data()),
              single_branch(chain, descendants_.size(index))};
    std::for_each(descendants_.begin(index), descendants_.end(index), [&](std::int32_t row) {
        RowResult& own = results_[row];
        own.junction_length = static_cast<std::int32_t>(chain.junction().bases.size());
        if (!chain.has_row(places_[row])) return;
        own.residue_changes = chain.row_changes(places_[row]);
        own.alignment =
            Alignment::pack(chain.row_alignment(places_[row]), result.naive_alignment, chain.masked_columns());
        own.indels = chain.count_indels(places_[row]);
        own.in_frame = chain.is_in_frame(places_[row]);
    });
    return chain;
}

// A cell's two chains are one taxon. Where it lacks the second, those characters are unknown.
void Clones::grow_tree(std::size_t clone, const Chain& heavy, const Chain* light, CloneResult& result,
                       const Workers& workers) {
    const std::size_t first_chain = plan_.first_chains[clone];
    const States heavy_root = heavy.root(), light_root = light != nullptr ? light->root() : States{};
    const auto joined = [&](States first, const States& second) {
        first.insert(first.end(), second.begin(), second.end());
        first.resize(heavy_root.size() + light_root.size(), kUnknown);
        return first;
    };
    std::vector<Taxon> taxa;
    std::vector<std::int32_t> sampled_rows;
    std::for_each(descendants_.begin(first_chain), descendants_.end(first_chain), [&](std::int32_t row) {
        if (!heavy.has_row(places_[row])) return;
        const std::int32_t partner = rows_.partners[row];
        const bool paired = light != nullptr && partner >= 0 && light->has_row(places_[partner]);
        taxa.push_back({joined(heavy.states_of(places_[row]), paired ? light->states_of(places_[partner]) : States{}),
                        rows_.abundances[row], rows_.isotypes[row]});
        sampled_rows.push_back(row);
    });
    const std::vector<std::int32_t> taxon_of_row = merge_equal(taxa);

    const auto surprise_at = [&](std::size_t site) {
        if (site < heavy.sites()) return models_.mutation.surprise(heavy_root, heavy.sites(), site);
        const bool light_base =
            light != nullptr && site >= heavy_root.size() && site - heavy_root.size() < light->sites();
        return light_base ? models_.mutation.surprise(light_root, light->sites(), site - heavy_root.size())
                          : kIndelSurprise;
    };
    const Tree tree = build_tree(joined(heavy_root, light_root), taxa, surprise_at, Effort::full, workers);
    result.nodes = describe_nodes(tree, {&heavy, light}, static_cast<std::int32_t>(heavy_root.size()));
    name_nodes(result.nodes, plan_.labels[clone]);
    for (std::size_t at = 0; at < sampled_rows.size(); ++at) {
        RowResult& row = results_[sampled_rows[at]];
        row.node = tree.node_of_taxon[taxon_of_row[at]];
        row.node_name = result.nodes[row.node].name;
    }
    result.newick = write_newick(result.nodes, "");
    result.tipped_newick = write_newick(result.nodes, plan_.labels[clone] + "_germline");
    for (std::size_t chain = 0; chain < (light != nullptr ? 2 : 1); ++chain) {
        result.chains[chain].tree_mutations = 0;
        for (const NodeResult& node : result.nodes) result.chains[chain].tree_mutations += node.mutations[chain];
    }
}

CloneResult Clones::build_clone(std::size_t clone, const Workers& workers) {
    const std::size_t first = plan_.first_chains[clone];
    CloneResult result;
    result.chains.resize(plan_.first_chains[clone + 1] - first);
    std::vector<Chain> chains;
    chains.reserve(result.chains.size());
    for (std::size_t at = 0; at < result.chains.size(); ++at) {
        chains.push_back(build_chain(first + at, result.chains[at], workers));
    }
    if (!plan_.labels[clone].empty() && !chains.empty() && chains[0].has_rows()) {
        const auto has_partner = [&](std::int32_t row) { return rows_.partners[row] >= 0; };
        const bool paired =
            std::any_of(descendants_.begin(first), descendants_.end(first), has_partner) && chains[1].has_rows();
        grow_tree(clone, chains[0], paired ? &chains[1] : nullptr, result, workers);
    }
    return result;
}

std::vector<CloneResult> Clones::build(std::size_t begin, std::size_t end, const Workers& workers) {
    std::vector<CloneResult> results(end - begin);
    const auto size_of = [&](std::size_t at) {
        return descendants_.starts[plan_.first_chains[begin + at + 1]] -
               descendants_.starts[plan_.first_chains[begin + at]];
    };
    const auto order = by_falling_size(end - begin, 0, size_of);
    workers.for_each(order.size(),
                     [&](std::size_t at) { results[order[at]] = build_clone(begin + order[at], workers); });
    return results;
}

}  // namespace clonelink::ancestry
