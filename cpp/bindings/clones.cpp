#include <cmath>
#include <optional>

#include "bindings/common.hpp"
#include "clones/hierarchy.hpp"
#include "clones/nearest.hpp"
#include "clones/tiles.hpp"
#include "core/places.hpp"

namespace clonelink::bindings {
namespace {

Reading make_reading(const std::string& alphabet, std::uint16_t trim) {
    if (alphabet == "bases") return {Alphabet::bases, trim};
    if (alphabet == "codons") return {Alphabet::codons, trim};
    if (alphabet == "padded_codons") return {Alphabet::padded_codons, trim};
    require(alphabet == "residues", "unknown alphabet");
    return {Alphabet::residues, trim};
}

Metric make_metric(const std::optional<Array<double>>& table, bool cheaper_direction, const std::string& normalize) {
    std::vector<double> costs = table ? to_vector(*table) : std::vector<double>();
    require(!table || costs.size() == Metric::kWindows * 4, "a cost table has 3125 x 4 values");
    for (const double cost : costs) require(cost >= 0 && cost <= 1e100, "costs must be finite and not negative");
    if (normalize == "length") return {std::move(costs), cheaper_direction, Normalize::length};
    if (normalize == "mutations") return {std::move(costs), cheaper_direction, Normalize::mutations};
    require(normalize == "none", "unknown normalization");
    return {std::move(costs), cheaper_direction, Normalize::none};
}

py::tuple inspect_column(const py::object& column, Reading reading, int threads) {
    const Strings texts = view_strings(column);
    std::vector<std::int32_t> lengths(texts.size()), ambiguous(texts.size());
    run_kernel(threads, [&](const Workers& workers) {
        workers.for_each(texts.size(), 1 << 14, [&](std::size_t row) {
            const Inspection found = inspect(texts[row], reading);
            lengths[row] = found.length;
            ambiguous[row] = found.ambiguous;
        });
    });
    return py::make_tuple(to_array(std::move(lengths)), to_array(std::move(ambiguous)));
}

std::unique_ptr<Junctions> make_junctions(const py::object& column, const Indices& rows, const Indices& classes,
                                          const std::optional<Indices>& tags, Reading reading, int threads) {
    const Strings texts = view_strings(column);
    require(classes.size() == rows.size() && (!tags || tags->size() == rows.size()), "members differ in number");
    require_indices(rows, texts.size());
    require_indices(classes, std::max<std::size_t>(texts.size(), rows.size()));  // a row may be listed twice
    const Members members{rows.data(), classes.data(), tags ? tags->data() : nullptr,
                          static_cast<std::size_t>(rows.size())};
    return result_of(threads,
                     [&](auto& workers) { return std::make_unique<Junctions>(texts, members, reading, workers); });
}

// Runs a kernel that gives one vector for these junctions under this metric.
template <class Kernel>
auto measure(const Junctions& junctions, const Metric& metric, int threads, Kernel&& kernel) {
    for (const JunctionClass& group : junctions.classes) {
        require(!(group.residues && metric.weighted()), "cost tables are for bases, not residues");
    }
    return to_array(result_of(threads, kernel));
}

const JunctionClass& only_class(const Junctions& junctions) {
    require(junctions.classes.size() == 1, "expected the junctions of one class");
    return junctions.classes.front();
}

void require_clusters(const Junctions& junctions, const Indices& clusters) {
    require(static_cast<std::size_t>(clusters.size()) == junctions.items, "each item needs a cluster");
    for (const JunctionClass& group : junctions.classes) {
        for (std::size_t item = group.first_item; item < group.first_item + group.size; ++item) {
            require(clusters.data()[item] - group.first_item < group.size, "a cluster must stay within its class");
        }
    }
}

// For each merge: the two items that name its clusters, and its height.
std::vector<double> whole_tree(const JunctionClass& group, const Metric& metric, Linkage linkage, PairMeter& meter,
                               const Workers& workers) {
    std::vector<std::int32_t> items = all_places(group.size);
    std::vector<double> steps;
    for (const Merge& merge : build_tree(group, items, metric, linkage, INFINITY, meter, workers)) {
        steps.insert(steps.end(),
                     {static_cast<double>(items[merge.first]), static_cast<double>(items[merge.second]), merge.height});
    }
    return steps;
}

}  // namespace

void bind_clones(py::module_ module) {
    py::class_<Reading>(module, "Reading").def(py::init(&make_reading), py::arg("alphabet"), py::arg("trim") = 0);
    py::class_<Metric>(module, "Metric")
        .def(py::init(&make_metric), py::arg("costs") = py::none(), py::arg("cheaper_direction") = false,
             py::arg("normalize") = "length")
        .def(
            "needs_matrix",
            [](const Metric& self, const std::string& linkage) { return needs_matrix(self, parse_linkage(linkage)); },
            py::arg("linkage"));
    module.attr("LEADING_ITEMS") = kTileItems;
    module.def("inspect", &inspect_column, py::arg("column"), py::arg("reading"), py::arg("threads"));

    py::class_<Junctions>(module, "Junctions")
        .def(py::init(&make_junctions), py::arg("column"), py::arg("rows"), py::arg("classes"), py::arg("tags"),
             py::arg("reading"), py::arg("threads"))
        .def_readonly("count", &Junctions::items)
        .def_property_readonly("pairs_planned", [](const Junctions& self) { return self.meter.planned.load(); })
        .def_property_readonly("pairs_done", [](const Junctions& self) { return self.meter.done.load(); })
        .def_property_readonly("items", [](const Junctions& self) { return to_array(self.item_of_member); })
        .def(
            "tree",
            [](const Junctions& self, const Metric& metric, const std::string& linkage, int threads) {
                const JunctionClass& group = only_class(self);
                const Linkage parsed = parse_linkage(linkage);
                return measure(self, metric, threads,
                               [&](auto& workers) { return whole_tree(group, metric, parsed, self.meter, workers); });
            },
            py::arg("metric"), py::arg("linkage"), py::arg("threads"))
        .def(
            "nearest",
            [](const Junctions& self, const Metric& metric, bool across_tags, int threads) {
                return measure(self, metric, threads, [&](auto& workers) {
                    return nearest_distances(self, metric, across_tags ? Neighbours::other_tags : Neighbours::any,
                                             workers);
                });
            },
            py::arg("metric"), py::arg("across_tags"), py::arg("threads"))
        .def(
            "nearest_of_leading",
            [](const Junctions& self, const Metric& metric, int threads) {
                return measure(self, metric, threads, [&](auto& workers) {
                    return nearest_distances(self, metric, Neighbours::other_tags_of_leading, workers);
                });
            },
            py::arg("metric"), py::arg("threads"))
        .def(
            "hashes",
            [](const Junctions& self, int threads) {
                return to_array(result_of(threads, [&](auto& workers) { return self.hashes(workers); }));
            },
            py::arg("threads"))
        .def(
            "nearest_tags",
            [](const Junctions& self, const Metric& metric, int threads) {
                return measure(self, metric, threads,
                               [&](auto& workers) { return nearest_tags(self, metric, workers); });
            },
            py::arg("metric"), py::arg("threads"))
        .def(
            "link",
            [](const Junctions& self, const Metric& metric, double threshold, int threads,
               const std::optional<Array<double>>& nearest) {
                const auto known = nearest ? to_vector(*nearest) : std::vector<double>();
                require(!nearest || known.size() == self.items, "each item needs a nearest distance");
                require(threshold >= 0, "the threshold must not be negative");
                return measure(self, metric, threads,
                               [&](auto& workers) { return link_single(self, metric, threshold, known, workers); });
            },
            py::arg("metric"), py::arg("threshold"), py::arg("threads"), py::arg("nearest") = py::none())
        .def(
            "split",
            [](const Junctions& self, const Indices& clusters, const Metric& metric, const std::string& linkage,
               double threshold, std::size_t memory, int threads) {
                require_clusters(self, clusters);
                const auto named = to_vector(clusters);
                const Linkage parsed = parse_linkage(linkage);
                return measure(self, metric, threads, [&](auto& workers) {
                    return split_clusters(self, named, metric, parsed, threshold, memory, workers);
                });
            },
            py::arg("clusters"), py::arg("metric"), py::arg("linkage"), py::arg("threshold"), py::arg("memory"),
            py::arg("threads"))
        .def(
            "distances",
            [](const Junctions& self, const Indices& items, const Metric& metric, int threads) {
                const JunctionClass& group = only_class(self);
                require_indices(items, self.items);
                const auto chosen = to_vector(items);
                return measure(self, metric, threads,
                               [&](auto& workers) { return condensed_distances(group, chosen, metric, workers); });
            },
            py::arg("items"), py::arg("metric"), py::arg("threads"));
}

}  // namespace clonelink::bindings
