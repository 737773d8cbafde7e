#include "bindings/mutations.hpp"

#include <cstring>

#include "core/codes.hpp"

namespace clonelink::bindings {
namespace {

// The kernels index and divide by a profile's counts, so those are not taken on trust.
bool is_profile(std::string_view digest) {
    if (digest.size() != sizeof(Profile) || reinterpret_cast<std::uintptr_t>(digest.data()) % alignof(Profile) != 0)
        return false;
    Profile recounted;
    std::memcpy(&recounted, digest.data(), sizeof recounted);
    recounted.recount();
    return std::memcmp(&recounted, digest.data(), sizeof recounted) == 0;
}

Mutations load_mutations(const py::object& column, const Indices& row_array, int threads) {
    const Strings digests = view_strings(column);
    const auto rows = checked_indices(row_array, row_array.size(), digests.size());
    static const Profile none;
    std::vector<const Profile*> borrowed(rows.size(), &none);
    run_kernel(threads, [&](const Workers& workers) {
        workers.for_each(rows.size(), 1 << 12, [&](std::size_t at) {
            const std::string_view digest = digests[rows[at]];
            if (digest.empty()) return;
            if (!is_profile(digest)) throw std::invalid_argument("expected digests of alignments");
            borrowed[at] = reinterpret_cast<const Profile*>(digest.data());
        });
    });
    return {Profiles(std::move(borrowed)), column, threads};
}

// Each row's place among the distinct digests, and those.
py::tuple distinct(const py::object& column) {
    const Strings digests = view_strings(column);
    std::vector<std::int32_t> places(digests.size());
    OwnedStrings kept;
    without_gil([&] {
        CodeTable table(digests.size());
        Strings seen;
        for (std::size_t row = 0; row < digests.size(); ++row) {
            const std::string_view digest = digests[row];
            const auto [place, added] = table.find_or_add(hash_bytes(digest.data(), digest.size()),
                                                          [&](std::int32_t known) { return seen[known] == digest; });
            if (added) seen.push_back(digest);
            places[row] = place;
        }
        kept.bytes.reserve(seen.size() * sizeof(Profile));
        for (const std::string_view digest : seen) kept.push_back(digest);
    });
    return py::make_tuple(to_array(std::move(places)), to_arrow(std::move(kept)));
}

}  // namespace

void bind_mutations(py::module_ module) {
    module.def("distinct", &distinct, py::arg("digests"));
    py::class_<Mutations>(module, "Mutations")
        .def(py::init<>())
        .def(py::init(&load_mutations), py::arg("digests"), py::arg("rows"), py::arg("threads"))
        .def("counts",
             [](const Mutations& self) { return self.each([](const Profile& row) { return row.mutations; }); })
        .def("sites", [](const Mutations& self) { return self.each([](const Profile& row) { return row.sites; }); })
        .def("hashes", [](const Mutations& self) { return self.each([](const Profile& row) { return row.hash(); }); })
        .def(
            "without_common",
            [](const Mutations& self, const Indices& groups, const Indices& clones, const Indices& counted,
               std::uint32_t fewest, double share, int threads) {
                const std::size_t rows = self.profiles.size();
                const auto group_of = checked_indices(groups, rows, rows);
                const auto chosen = checked_indices(counted, counted.size(), rows), clone_of = sized(clones, rows);
                Profiles kept = result_of(threads, [&](auto& workers) {
                    return without_common(self.profiles, group_of, clone_of, chosen, {fewest, share}, workers);
                });
                return Mutations{std::move(kept), py::cast(&self), threads};
            },
            py::arg("groups"), py::arg("clones"), py::arg("counted"), py::arg("fewest"), py::arg("share"),
            py::arg("threads"))
        .def(
            "count_changes",
            [](const Mutations& self, const Indices& counted, const Indices& genes, std::uint16_t count, int threads) {
                const auto chosen = checked_indices(counted, counted.size(), self.profiles.size());
                const auto gene_of = checked_indices(genes, chosen.size(), count);
                auto counts = result_of(threads, [&](auto& workers) {
                    return count_changes(self.profiles, chosen, gene_of, count, workers);
                });
                return py::make_tuple(to_array(std::move(counts.changes)), to_array(std::move(counts.exposure)));
            },
            py::arg("counted"), py::arg("genes"), py::arg("gene_count"), py::arg("threads"));
}

}  // namespace clonelink::bindings
