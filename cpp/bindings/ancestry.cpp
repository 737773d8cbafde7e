#include <cmath>
#include <numeric>

#include "ancestry/clones.hpp"
#include "ancestry/row_texts.hpp"
#include "bindings/germline.hpp"
#include "bindings/mutations.hpp"
#include "core/bases.hpp"

namespace clonelink::bindings {
namespace {

using namespace ancestry;  // NOLINT(*-using-namespace)

S5FModel make_mutation_model(const Array<double>& rates) { return S5FModel(checked_rates(rates)); }

std::unique_ptr<GeneKnowledge> make_knowledge(const Reference& reference, const std::vector<Weights>& trims,
                                              std::map<std::pair<int, int>, Recombination> models) {
    require(trims.size() == reference.genes().size(), "each gene needs its trimming");
    std::vector<Lengths> lengths(trims.size());
    std::transform(trims.begin(), trims.end(), lengths.begin(), lengths_of);
    return std::make_unique<GeneKnowledge>(reference, std::move(lengths), std::move(models));
}

// Two decimals each, separated by commas.
std::string certainty_text(const Weights& certainty) {
    std::string text;
    text.reserve(5 * certainty.size());
    for (const double probability : certainty) {
        const auto hundredths = static_cast<int>(200 * probability + 1) / 2;
        if (!text.empty()) text += ',';
        if (hundredths == 100) {
            text += '1';
        } else {
            text += {'0', '.', static_cast<char>('0' + hundredths / 10), static_cast<char>('0' + hundredths % 10)};
        }
    }
    return text;
}

std::string translated(const std::string& bases) {
    std::string residues(bases.size() / kCodon, 'X');
    const char* codon = bases.data();
    for (char& residue : residues) residue = amino_acid(std::exchange(codon, codon + kCodon));
    return residues;
}

// One column from one field of each of the items: Arrow for text, NumPy for numbers.
template <class Item, class Field>
py::object column_of(const std::vector<const Item*>& items, Field&& field) {
    using Value = std::decay_t<decltype(field(*items[0]))>;
    if constexpr (std::is_arithmetic_v<Value>) {
        std::vector<Value> values;
        values.reserve(items.size());
        for (const Item* item : items) values.push_back(field(*item));
        return to_array(std::move(values));
    } else {
        OwnedStrings texts;
        if constexpr (std::is_reference_v<decltype(field(*items[0]))>) {  // stored texts, which cost nothing to measure
            std::size_t bytes = 0;
            for (const Item* item : items) bytes += field(*item).size();
            texts.bytes.reserve(bytes);
        }
        for (const Item* item : items) texts.push_back(field(*item));
        return to_arrow(std::move(texts));
    }
}

template <class Item>
void add_substitutions(const std::vector<const Item*>& items, py::dict& columns) {
    columns["mu_count_cdr_r"] = column_of(items, [](auto& item) { return item.substitutions.cdr_replacing; });
    columns["mu_count_cdr_s"] = column_of(items, [](auto& item) { return item.substitutions.cdr_silent; });
    columns["mu_count_fwr_r"] = column_of(items, [](auto& item) { return item.substitutions.framework_replacing; });
    columns["mu_count_fwr_s"] = column_of(items, [](auto& item) { return item.substitutions.framework_silent; });
}

// Returns the columns of the clones, of their chains and of their nodes.
py::tuple build(Clones& self, std::size_t begin, std::size_t end, int threads) {
    require(begin <= end && end <= self.count(), "no such clones");
    const auto results = result_of(threads, [&](const Workers& workers) { return self.build(begin, end, workers); });
    std::vector<const CloneResult*> clones;
    std::vector<const ChainResult*> chains;
    std::vector<const NodeResult*> nodes;
    for (const CloneResult& clone : results) {
        clones.push_back(&clone);
        for (const ChainResult& chain : clone.chains) chains.push_back(&chain);
        for (const NodeResult& node : clone.nodes) nodes.push_back(&node);
    }
    py::dict of_clones, of_chains, of_nodes;
    of_clones["nodes"] = column_of(clones, [](auto& clone) { return static_cast<std::int32_t>(clone.nodes.size()); });
    of_clones["newick"] = column_of(clones, [](auto& clone) -> auto& { return clone.newick; });
    of_clones["tipped_newick"] = column_of(clones, [](auto& clone) -> auto& { return clone.tipped_newick; });
    of_chains["sequence"] = column_of(chains, [](auto& chain) -> auto& { return chain.naive_sequence; });
    of_chains["sequence_aa"] = column_of(chains, [](auto& chain) { return translated(chain.naive_sequence); });
    of_chains["allele"] = column_of(chains, [](auto& chain) { return chain.allele; });
    of_chains["unread"] = column_of(chains, [](auto& chain) -> auto& { return chain.unread_places; });
    of_chains["sequence_errors"] = column_of(chains, [](auto& chain) { return chain.expected_errors; });
    of_chains["junction"] = column_of(chains, [](auto& chain) -> auto& { return chain.junction.bases; });
    of_chains["junction_aa"] = column_of(chains, [](auto& chain) { return translated(chain.junction.bases); });
    of_chains["certainty"] = column_of(chains, [](auto& chain) { return certainty_text(chain.junction.certainty); });
    of_chains["expected_errors"] = column_of(chains, [](auto& chain) {
        const Weights& sure = chain.junction.certainty;
        return sure.empty() ? NAN : static_cast<double>(sure.size()) - std::accumulate(sure.begin(), sure.end(), 0.0);
    });
    of_chains["alignment"] = column_of(chains, [](auto& chain) -> auto& { return chain.naive_alignment; });
    of_chains["tree_mutations"] = column_of(chains, [](auto& chain) { return chain.tree_mutations; });
    of_nodes["name"] = column_of(nodes, [](auto& node) -> auto& { return node.name; });
    of_nodes["parent_name"] = column_of(nodes, [](auto& node) -> auto& { return node.parent_name; });
    of_nodes["parent"] = column_of(nodes, [](auto& node) { return node.parent; });
    for (std::size_t chain = 0; chain < 2; ++chain) {
        const auto named = [&](const char* name) { return py::str(std::string(name) + (chain == 0 ? "" : "_light")); };
        of_nodes[named("mutations")] = column_of(nodes, [&](auto& node) { return node.mutations[chain]; });
        of_nodes[named("changes")] = column_of(nodes, [&](auto& node) -> auto& { return node.changes[chain]; });
        of_nodes[named("changes_aa")] =
            column_of(nodes, [&](auto& node) -> auto& { return node.residue_changes[chain]; });
        of_nodes[named("alignment")] = column_of(nodes, [&](auto& node) -> auto& { return node.alignments[chain]; });
    }
    add_substitutions(nodes, of_nodes);
    return py::make_tuple(of_clones, of_chains, of_nodes);
}

// A place of -1 stands for a row without an alignment.
std::vector<const RowResult*> rows_at(const Clones& self, const Indices& places) {
    static const RowResult none;
    require_indices(places, self.rows().size(), -1);
    std::vector<const RowResult*> rows;
    for (const std::int32_t place : to_vector(places)) rows.push_back(place < 0 ? &none : &self.rows()[place]);
    return rows;
}

py::dict row_numbers(const Clones& self, const Indices& places) {
    const auto rows = rows_at(self, places);
    py::dict numbers;
    numbers["node"] = column_of(rows, [](auto& row) { return row.node; });
    numbers["fits"] = column_of(rows, [](auto& row) { return static_cast<std::int32_t>(!row.alignment.empty()); });
    numbers["silent"] =
        column_of(rows, [](auto& row) { return row.substitutions.cdr_silent + row.substitutions.framework_silent; });
    numbers["junction_length"] = column_of(rows, [](auto& row) { return row.junction_length; });
    add_substitutions(rows, numbers);
    numbers["indels"] = column_of(rows, [](auto& row) { return row.indels; });
    return numbers;
}

py::object row_texts(const Clones& self, const Indices& places, const std::string& kind) {
    static const std::map<std::string, std::string (*)(const RowResult&)> makers{
        {"alignment", sequence_alignment}, {"naive", naive_alignment},      {"masked", masked_germline},
        {"sequence", plain_sequence},      {"productive", productive_flag}, {"node", node_name},
        {"changes_aa", residue_changes}};
    require(makers.count(kind) == 1, "no such kind of text");
    const auto rows = rows_at(self, places);
    OwnedStrings texts;
    without_gil([&] {
        const auto make = makers.at(kind);
        std::size_t room = 0;
        for (const RowResult* row : rows) room += 3 * row->alignment.size();
        if (make != productive_flag && make != node_name && make != residue_changes) texts.bytes.reserve(room);
        for (const RowResult* row : rows) texts.push_back(row->alignment.empty() ? std::string() : make(*row));
    });
    return to_arrow(std::move(texts));
}

py::array_t<std::int32_t> row_starts(const Clones& self, const Indices& places, const py::object& sequence_column) {
    const auto rows = rows_at(self, places);
    const Strings sequences = view_strings(sequence_column);
    require(sequences.size() == rows.size(), "columns differ in length");
    std::vector<std::int32_t> starts(rows.size());
    without_gil([&] {
        for (std::size_t at = 0; at < rows.size(); ++at) starts[at] = start_in(*rows[at], sequences[at]);
    });
    return to_array(std::move(starts));
}

std::unique_ptr<Clones> make_clones(const py::object& alignments, const Indices& row_array, const Mutations& mutations,
                                    const Genotype& genotype, const Indices& in_genotype, const Indices& chains,
                                    const Indices& partners, const Array<double>& abundances, const Indices& isotypes,
                                    const Indices& first_chains, const Indices& loci,
                                    const std::vector<std::string>& labels, const GeneKnowledge& genes,
                                    const S5FModel& mutation_model) {
    const Strings packed = view_strings(alignments);
    const std::size_t count = mutations.profiles.size(), chain_count = loci.size();
    Plan plan{checked_indices(first_chains, labels.size() + 1, chain_count + 1), to_vector(loci), labels};
    require(std::is_sorted(plan.first_chains.begin(), plan.first_chains.end()),
            "a clone's chains must follow one another");
    Rows rows{{},
              mutations.profiles,
              genotype,
              checked_indices(in_genotype, count, genotype.of_rows.size()),
              checked_indices(chains, count, chain_count),
              sized(partners, count),
              sized(abundances, count),
              sized(isotypes, count)};
    for (const auto row : rows.in_genotype) require(genotype.of_rows[row] >= 0, "each row needs an allele");
    if (count > 0) require_positive(rows.abundances);
    for (const auto row : checked_indices(row_array, count, packed.size())) {
        require(!packed[row].empty() && Alignment::is_packed(packed[row]), "expected whole alignments");
        rows.alignments.push_back(packed[row]);
    }
    for (std::size_t row = 0; row < count; ++row) {
        const std::int32_t partner = rows.partners[row], next = rows.chains[row] + 1;
        require(partner == -1 || (static_cast<std::size_t>(partner) < count && rows.chains[partner] == next &&
                                  !std::binary_search(plan.first_chains.begin(), plan.first_chains.end(), next)),
                "a partner must be of the clone's next chain");
    }
    return std::make_unique<Clones>(std::move(rows), std::move(plan), Models{genes, mutation_model});
}

// The tree of plain sequences of ACGTN, without the steps before it: parents, each node's sequence, each taxon's node.
py::tuple tree_of(const std::string& root_text, const std::vector<std::string>& sequences,
                  const Array<double>& abundances, const Indices& isotypes, const S5FModel& model) {
    for (const auto& bases : sequences) require(bases.size() == root_text.size(), "the sequences differ in length");
    const auto counts = sized(abundances, sequences.size());
    const auto switches = sized(isotypes, sequences.size());
    require_positive(counts);
    const States root = ancestry::encode(root_text, root_text.size());
    std::vector<Taxon> taxa;
    taxa.reserve(sequences.size());
    for (std::size_t at = 0; at < sequences.size(); ++at)
        taxa.push_back({ancestry::encode(sequences[at], root.size()), counts[at], switches[at]});
    const auto surprise_at = [&](std::size_t site) { return model.surprise(root, root.size(), site); };
    const Tree tree =
        result_of(1, [&](auto& workers) { return build_tree(root, taxa, surprise_at, Effort::full, workers); });

    std::vector<std::string> nodes(1);
    for (const State state : tree.root) nodes[0] += "ACGTN"[state];
    for (std::size_t node = 1; node < tree.parents.size(); ++node) {
        nodes.push_back(nodes[tree.parents[node]]);
        for (const Mutation& mutation : tree.mutations[node]) nodes.back()[mutation.site] = "ACGT"[mutation.to];
    }
    return py::make_tuple(tree.parents, nodes, tree.node_of_taxon);
}

// The naive junction from given evidence, without the steps before it: its bases, and how sure each is.
py::tuple junction_of(const Evidence& evidence, const std::string& v, const std::string& j, const Weights& trim,
                      const Recombination& model) {
    require(evidence.size() <= kLongestJunction, "the junction is too long");
    for (const auto& likelihoods : evidence) require_positive(likelihoods);
    const Lengths lengths = lengths_of(trim);
    const NaiveJunction naive = infer_junction(evidence, {{v, 1, &lengths}}, {{reversed(j), 1, &lengths}}, {}, model);
    return py::make_tuple(naive.bases, naive.certainty);
}

}  // namespace

void bind_ancestry(py::module_ module) {
    using namespace pybind11::literals;  // NOLINT(*-using-namespace)
    module.attr("LONGEST_JUNCTION") = kLongestJunction;
    module.attr("UNKNOWN_SET") = kUnknownSet;
    py::class_<S5FModel>(module, "S5FModel").def(py::init(&make_mutation_model), "rates"_a);
    py::class_<GeneKnowledge>(module, "GeneKnowledge")
        .def(py::init(&make_knowledge), "reference"_a, "trims"_a, "models"_a, py::keep_alive<1, 2>());
    py::class_<Clones>(module, "Clones")
        .def(py::init(&make_clones), "alignments"_a, "rows"_a, "mutations"_a, "genotype"_a, "in_genotype"_a, "chains"_a,
             "partners"_a, "abundances"_a, "isotypes"_a, "first_chains"_a, "loci"_a, "labels"_a, "genes"_a,
             "mutation_model"_a, py::keep_alive<1, 2>(), py::keep_alive<1, 4>(), py::keep_alive<1, 5>(),
             py::keep_alive<1, 14>(), py::keep_alive<1, 15>())
        .def("build", &build, "begin"_a, "end"_a, "threads"_a)
        .def("row_numbers", &row_numbers, "places"_a)
        .def("row_texts", &row_texts, "places"_a, "kind"_a)
        .def("row_starts", &row_starts, "places"_a, "sequences"_a);
    module.def("tree_of", &tree_of, "root"_a, "sequences"_a, "abundances"_a, "isotypes"_a, "model"_a);
    module.def("junction_of", &junction_of, "evidence"_a, "v"_a, "j"_a, "trim"_a, "model"_a);
}

}  // namespace clonelink::bindings
