#include <algorithm>
#include <cmath>
#include <optional>

#include "bindings/common.hpp"
#include "core/places.hpp"
#include "expression/consensus.hpp"
#include "expression/gap.hpp"
#include "expression/graph.hpp"
#include "expression/moments.hpp"
#include "expression/pam.hpp"
#include "expression/silhouette.hpp"

namespace clonelink::bindings {
namespace {

using namespace expression;
using Ks = std::vector<std::int32_t>;

Distances view_distances(const Array<double>& matrix) {
    require(matrix.ndim() == 2 && matrix.shape(0) == matrix.shape(1), "distances must be a square matrix");
    const auto n = static_cast<std::size_t>(matrix.shape(0));
    require(n >= 1 && n <= CoarseDistances::kMaxSamples, "the distance matrix is empty or too large");
    return {matrix.data(), n};
}

void check_ks(const Ks& ks, py::ssize_t most) {
    const auto fits = [&](std::int32_t k) { return k >= 1 && k <= most; };
    require(!ks.empty() && std::all_of(ks.begin(), ks.end(), fits), "k is out of range");
}

// The rows of a table whose entries must all be below `limit`.
std::vector<std::vector<std::int32_t>> index_rows(const Array<std::int32_t>& table, std::size_t limit) {
    require(table.ndim() == 2 && table.size() > 0, "expected a table of indices");
    require_indices(table, limit);
    std::vector<std::vector<std::int32_t>> rows;
    rows.reserve(table.shape(0));
    for (py::ssize_t row = 0; row < table.shape(0); ++row) {
        rows.emplace_back(table.data(row), table.data(row) + table.shape(1));
    }
    return rows;
}

Votes view_votes(const std::uint16_t* labels, py::ssize_t draws, py::ssize_t n) {
    const Votes votes{labels, static_cast<std::size_t>(draws), static_cast<std::size_t>(n)};
    require(votes.draws <= Votes::kMaxDraws, "too many draws");
    require(votes.n >= 1 && votes.n <= CoarseDistances::kMaxSamples, "no samples, or too many");
    return votes;
}

py::list run_pam(const Array<double>& matrix, const Ks& ks, int threads) {
    const auto distances = view_distances(matrix);
    check_ks(ks, matrix.shape(0) - 1);
    auto partitions = result_of(threads, [&](const Workers& workers) {
        return pam(CoarseDistances(distances, workers), all_places(distances.n), ks, workers);
    });
    py::list results;
    for (auto& found : partitions) {
        results.append(py::make_tuple(to_array(std::move(found.labels)), to_array(std::move(found.medoids)),
                                      found.build_objective, found.objective));
    }
    return results;
}

py::array run_silhouettes(const Array<double>& matrix, const Array<std::int32_t>& labels, int threads) {
    const auto distances = view_distances(matrix);
    const auto clusterings = index_rows(labels, distances.n);
    require(clusterings[0].size() == distances.n, "expected a label for each sample");
    auto widths = result_of(threads, [&](auto& workers) { return silhouettes(distances, clusterings, workers); });
    return to_array(std::move(widths)).reshape({labels.shape(0), labels.shape(1)});
}

py::array widths_from_sums(const Array<double>& sums, const Array<std::int32_t>& labels) {
    require(sums.ndim() == 2 && labels.ndim() == 1 && sums.shape(0) == labels.size(), "expected sums for each sample");
    const auto own = index_rows(Array<std::int32_t>(labels).reshape({py::ssize_t{1}, labels.size()}), sums.shape(1))[0];
    const auto sizes = cluster_sizes(own);
    std::vector<double> widths(own.size());
    for (std::size_t sample = 0; sample < own.size(); ++sample) {
        widths[sample] = silhouette_width(sums.data(sample), 1, sizes, own[sample]);
    }
    return to_array(std::move(widths));
}

py::array run_draws(const Array<double>& matrix, const Array<std::int32_t>& table, const Ks& ks,
                    const std::optional<std::string>& linkage_name, int threads) {
    const auto distances = view_distances(matrix);
    const auto draws = index_rows(table, distances.n);
    for (const auto& draw : draws) {
        require(std::adjacent_find(draw.begin(), draw.end(), std::greater_equal()) == draw.end(), "a draw must ascend");
    }
    check_ks(ks, table.shape(1) - 1);
    const auto linkage = linkage_name ? std::optional(parse_linkage(*linkage_name)) : std::nullopt;
    auto votes =
        result_of(threads, [&](auto& workers) { return cluster_draws(distances, draws, ks, linkage, workers); });
    return to_array(std::move(votes)).reshape({static_cast<py::ssize_t>(ks.size()), table.shape(0), matrix.shape(0)});
}

py::array run_consensus_matrix(const Array<std::uint16_t>& labels, int threads) {
    require(labels.ndim() == 2, "votes must be draws by samples");
    const auto votes = view_votes(labels.data(), labels.shape(0), labels.shape(1));
    auto matrix = result_of(threads, [&](auto& workers) { return consensus_matrix(votes, workers); });
    return to_array(std::move(matrix)).reshape({labels.shape(1), labels.shape(1)});
}

py::list run_summaries(const Array<std::uint16_t>& labels, const Ks& ks, const std::string& linkage_name, int threads) {
    require(labels.ndim() == 3 && py::len(labels) == ks.size(), "votes must be ks by draws by samples");
    const auto first = view_votes(labels.data(), labels.shape(1), labels.shape(2));
    check_ks(ks, labels.shape(2));
    const auto linkage = parse_linkage(linkage_name);
    std::vector<Consensus> summaries(ks.size());
    run_kernel(threads, [&](const Workers& workers) {
        workers.for_each(ks.size(), [&](std::size_t index) {
            const Votes votes{first.labels + index * first.draws * first.n, first.draws, first.n};
            summaries[index] = summarise(votes, ks[index], linkage, workers);
        });
    });
    py::list results;
    for (auto& found : summaries) {
        results.append(
            py::make_tuple(to_array(std::move(found.classes)), to_array(std::move(found.leaf_order)), found.histogram,
                           to_array(std::move(found.class_sums)).reshape({labels.shape(2), py::ssize_t{-1}})));
    }
    return results;
}

// The first of the sets of points in `values`, whose last two dimensions are axes and samples.
Points view_points(const Array<float>& values, py::ssize_t dimensions, std::size_t min_side) {
    require(values.ndim() == dimensions && values.size() > 0, "points must be axes by samples");
    const Points points{values.data(), static_cast<std::size_t>(values.shape(dimensions - 2)),
                        static_cast<std::size_t>(values.shape(dimensions - 1))};
    require(points.axes <= 100, "too many axes");
    require(min_side >= 2 && min_side <= points.n / 2, "min_side is out of range");
    const auto is_tame = [](float value) { return std::abs(value) < 1e15F; };
    require(std::all_of(values.data(), values.data() + values.size(), is_tame), "points must be finite");
    return points;
}

py::list run_gaps(const Array<float>& values, std::size_t min_side, int threads) {
    const auto points = view_points(values, 2, min_side);
    auto gaps = result_of(threads, [&](auto& workers) { return find_gaps(points, {min_side, true}, workers); });
    py::list results;
    for (auto& gap : gaps) results.append(py::make_tuple(gap.evidence, gap.clearance, to_array(std::move(gap.sides))));
    return results;
}

std::vector<double> run_null_gaps(const Array<float>& sets, std::size_t min_side, int threads) {
    const auto first = view_points(sets, 3, min_side);
    std::vector<double> evidence(sets.shape(0));
    run_kernel(threads, [&](const Workers& workers) {
        workers.for_each(evidence.size(), [&](std::size_t set) {
            const auto gaps =
                find_gaps({first.axis(set * first.axes), first.axes, first.n}, {min_side, false}, workers);
            evidence[set] = gaps.empty() ? 0 : gaps.front().evidence;
        });
    });
    return evidence;
}

py::array run_smallest(const Array<float>& values, std::size_t count) {
    require(values.ndim() == 2 && values.shape(1) <= INT32_MAX, "values must be a table");
    const auto rows = static_cast<std::size_t>(values.shape(0)), columns = static_cast<std::size_t>(values.shape(1));
    require(count >= 1 && count <= columns, "count is out of range");
    auto found = result_of(
        1, [&](const Workers& workers) { return smallest_in_rows(values.data(), rows, columns, count, workers); });
    return to_array(std::move(found)).reshape({rows, count});
}

py::array run_communities(const Indices& starts, const Indices& ends, const Array<double>& weights) {
    require(starts.size() >= 1 && weights.size() == ends.size(), "expected a sparse matrix in CSR form");
    Graph graph(starts.size() - 1);
    require_indices(starts, ends.size() + 1);
    require_indices(ends, graph.size());
    for (std::size_t node = 0; node < graph.size(); ++node) {
        for (auto edge = starts.data()[node]; edge < starts.data()[node + 1]; ++edge) {
            require(weights.data()[edge] > 0, "weights must be positive");
            graph[node].push_back({ends.data()[edge], weights.data()[edge]});
        }
    }
    return to_array(result_of(1, [&](const Workers& workers) { return communities(std::move(graph), workers); }));
}

template <class Value, class Column>
py::array column_sums_of(const Array<Value>& values, const Array<Column>& columns, const std::vector<StoredRow>& rows,
                         std::size_t width) {
    auto sums = result_of(
        1, [&](const Workers& workers) { return column_sums(values.data(), columns.data(), rows, width, workers); });
    return to_array(std::move(sums)).reshape({width, std::size_t{2}});
}

// Takes the arrays in whichever precision SciPy holds them, since a converted copy could be gigabytes.
py::array run_column_sums(const py::array& values, const py::array& columns, const Array<std::int64_t>& begins,
                          const Array<std::int64_t>& ends, std::size_t width) {
    require(values.size() == columns.size() && begins.size() == ends.size(), "expected a sparse matrix in CSR form");
    require(width <= INT32_MAX, "too many columns");
    std::vector<StoredRow> rows;
    rows.reserve(begins.size());
    for (py::ssize_t row = 0; row < begins.size(); ++row) {
        const auto begin = begins.data()[row], end = ends.data()[row];
        require(0 <= begin && begin <= end && end <= values.size(), "a row is out of range");
        rows.push_back({static_cast<std::size_t>(begin), static_cast<std::size_t>(end)});
    }
    const auto with_columns = [&](const auto& typed) {
        return py::isinstance<py::array_t<std::int32_t>>(columns)
                   ? column_sums_of(typed, Indices(columns), rows, width)
                   : column_sums_of(typed, Array<std::int64_t>(columns), rows, width);
    };
    return py::isinstance<py::array_t<float>>(values) ? with_columns(Array<float>(values))
                                                      : with_columns(Array<double>(values));
}

}  // namespace

void bind_expression(py::module_ module) {
    using py::arg;
    module.attr("MAX_SAMPLES") = CoarseDistances::kMaxSamples;
    module.def("pam", &run_pam, arg("distances"), arg("ks"), arg("threads"));
    module.def("silhouettes", &run_silhouettes, arg("distances"), arg("labels"), arg("threads"));
    module.def("widths_from_sums", &widths_from_sums, arg("sums"), arg("labels"));
    module.def("cluster_draws", &run_draws, arg("distances"), arg("draws"), arg("ks"), arg("linkage"), arg("threads"));
    module.def("find_gaps", &run_gaps, arg("points"), arg("min_side"), arg("threads"));
    module.def("best_evidence", &run_null_gaps, arg("sets"), arg("min_side"), arg("threads"));
    module.def("smallest_in_rows", &run_smallest, arg("values"), arg("count"));
    module.def("column_sums", &run_column_sums, arg("values"), arg("columns"), arg("begins"), arg("ends"),
               arg("width"));
    module.def("communities", &run_communities, arg("starts"), arg("ends"), arg("weights"));
    module.def("consensus_matrix", &run_consensus_matrix, arg("votes"), arg("threads"));
    module.def("summarise", &run_summaries, arg("votes"), arg("ks"), arg("linkage"), arg("threads"));
}

}  // namespace clonelink::bindings
