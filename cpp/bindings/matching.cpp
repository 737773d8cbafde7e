#include <optional>

#include "bindings/common.hpp"
#include "matching/centres.hpp"
#include "matching/close_pairs.hpp"
#include "matching/residues.hpp"

namespace clonelink::bindings {
namespace {

py::object residues(const std::vector<std::pair<py::object, Reading>>& sources, int threads) {
    require(!sources.empty(), "there must be a column to read");
    std::vector<ResidueSource> viewed;
    for (const auto& [column, reading] : sources) {
        viewed.push_back({view_strings(column), reading});
        require(viewed.back().texts.size() == viewed.front().texts.size(), "columns differ in length");
        require(reading.alphabet == Alphabet::codons || reading.alphabet == Alphabet::residues,
                "only codons and residues give amino acids");
    }
    return to_arrow(result_of(threads, [&](const Workers& workers) { return read_residues(viewed, workers); }));
}

GroupedTexts grouped(const py::object& column, const std::optional<Indices>& groups) {
    GroupedTexts found{view_strings(column), {}};
    found.groups = groups ? sized(*groups, found.texts.size()) : std::vector<std::int32_t>(found.texts.size());
    const auto is_negative = [](std::int32_t group) { return group < 0; };
    require(std::none_of(found.groups.begin(), found.groups.end(), is_negative), "groups are numbered from 0");
    return found;
}

py::tuple close_pairs(const py::object& queries, const py::object& targets, double identity, int threads,
                      const std::optional<Indices>& query_groups, const std::optional<Indices>& target_groups) {
    require(identity > 0 && identity <= 1, "the identity must be above 0 and at most 1");
    const GroupedTexts sought = grouped(queries, query_groups), searched = grouped(targets, target_groups);
    ClosePairs pairs = result_of(
        threads, [&](const Workers& workers) { return find_close_pairs(sought, searched, identity, workers); });
    return py::make_tuple(to_array(std::move(pairs.queries)), to_array(std::move(pairs.targets)),
                          to_array(std::move(pairs.equal)));
}

py::array_t<std::int32_t> centres(const Indices& candidates, const Indices& items, const Indices& neighbours,
                                  const Indices& subjects) {
    const std::size_t count = subjects.size(), pairs = items.size();
    return to_array(gather_around_centres(checked_indices(candidates, candidates.size(), count),
                                          checked_indices(items, pairs, count),
                                          checked_indices(neighbours, pairs, count), to_vector(subjects)));
}

}  // namespace

void bind_matching(py::module_ module) {
    using py::literals::operator""_a;
    module.def("residues", &residues, "sources"_a, py::kw_only(), "threads"_a);
    module.def("close_pairs", &close_pairs, "queries"_a, "targets"_a, py::kw_only(), "identity"_a, "threads"_a,
               "query_groups"_a = py::none(), "target_groups"_a = py::none());
    module.def("centres", &centres, py::kw_only(), "candidates"_a, "items"_a, "neighbours"_a, "subjects"_a);
}

}  // namespace clonelink::bindings
