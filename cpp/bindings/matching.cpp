#include <optional>

#include "bindings/common.hpp"
#include "matching/centres.hpp"
#include "matching/close_pairs.hpp"
#include "matching/residues.hpp"

namespace clonelink::bindings {
namespace {

py::object residues(const py::object& column, Reading reading, int threads) {
    require(reading.alphabet == Alphabet::codons || reading.alphabet == Alphabet::residues,
            "only codons and residues give amino acids");
    const Strings texts = view_strings(column);
    return to_arrow(result_of(threads, [&](const Workers& workers) { return read_residues(texts, reading, workers); }));
}

py::array_t<double> identities(const py::object& query_column, const py::object& target_column) {
    const Strings queries = view_strings(query_column), targets = view_rows(target_column, queries.size());
    std::vector<double> found(queries.size());
    std::transform(queries.begin(), queries.end(), targets.begin(), found.begin(), identity_of);
    return to_array(std::move(found));
}

py::object differences(const py::object& query_column, const py::object& target_column) {
    const Strings queries = view_strings(query_column), targets = view_rows(target_column, queries.size());
    OwnedStrings texts;
    for (std::size_t at = 0; at < queries.size(); ++at) {
        require(queries[at].size() <= targets[at].size(), "a query is longer than its target");
        texts.push_back(differences_of(queries[at], targets[at]));
    }
    return to_arrow(std::move(texts));
}

GroupedTexts grouped(const py::object& column, const std::optional<Indices>& groups) {
    GroupedTexts found{view_strings(column), {}};
    found.groups = groups ? sized(*groups, found.texts.size()) : std::vector<std::int32_t>(found.texts.size());
    const auto is_negative = [](std::int32_t group) { return group < 0; };
    require(std::none_of(found.groups.begin(), found.groups.end(), is_negative), "groups are numbered from 0");
    return found;
}

py::tuple close_pairs(const py::object& queries, const py::object& targets, double identity, std::size_t most_pairs,
                      int threads, const std::optional<Indices>& query_groups,
                      const std::optional<Indices>& target_groups) {
    require(identity > 0 && identity <= 1, "the identity must be above 0 and at most 1");
    const GroupedTexts sought = grouped(queries, query_groups), searched = grouped(targets, target_groups);
    ClosePairs pairs = result_of(threads, [&](const Workers& workers) {
        return find_close_pairs(sought, searched, identity, most_pairs, workers);
    });
    return py::make_tuple(to_array(std::move(pairs.queries)), to_array(std::move(pairs.targets)),
                          to_array(std::move(pairs.equal)));
}

py::array_t<std::int32_t> centres(std::size_t count, const Indices& candidates, const Indices& items,
                                  const Indices& neighbours, const Indices& holders, const Indices& subjects) {
    const std::size_t pairs = items.size();
    const Holdings holdings{checked_indices(holders, subjects.size(), count), to_vector(subjects)};
    return to_array(gather_around_centres(count, checked_indices(candidates, candidates.size(), count),
                                          checked_indices(items, pairs, count),
                                          checked_indices(neighbours, pairs, count), holdings));
}

}  // namespace

void bind_matching(py::module_ module) {
    using py::literals::operator""_a;
    module.def("residues", &residues, "texts"_a, "reading"_a, py::kw_only(), "threads"_a);
    module.def("identities", &identities, "queries"_a, "targets"_a);
    module.def("differences", &differences, "queries"_a, "targets"_a);
    module.def("close_pairs", &close_pairs, "queries"_a, "targets"_a, py::kw_only(), "identity"_a, "most_pairs"_a,
               "threads"_a, "query_groups"_a = py::none(), "target_groups"_a = py::none());
    module.def("centres", &centres, "count"_a, py::kw_only(), "candidates"_a, "items"_a, "neighbours"_a, "holders"_a,
               "subjects"_a);
}

}  // namespace clonelink::bindings
