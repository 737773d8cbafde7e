#include "bindings/mutations.hpp"

#include <cstring>

#include "annotation/flanks.hpp"
#include "core/codes.hpp"
#include "mutations/digests.hpp"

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
        std::size_t bytes = 0;
        for (const std::string_view digest : seen) bytes += digest.size();
        kept.bytes.reserve(bytes);
        for (const std::string_view digest : seen) kept.push_back(digest);
    });
    return py::make_tuple(to_array(std::move(places)), to_arrow(std::move(kept)));
}

// `germlines` are the distinct digests of them. Returns the rows' new mutations, and the rest.
py::tuple genotype_of(const Mutations& differences, const Reference& reference, const py::object& germline_column,
                      const Indices& germlines, const Indices& scopes, const Indices& clones, const Indices& shapes,
                      const Indices& calls, const Array<std::uint64_t>& hashes, bool learns, int threads) {
    const Strings texts = view_strings(germline_column);
    const std::size_t count = differences.profiles.size();
    GenotypeRows rows{differences.profiles, checked_indices(germlines, count, texts.size()),
                      sized(scopes, count), sized(clones, count),
                      sized(shapes, count), sized(calls, count),
                      sized(hashes, count)};
    Genotype found = result_of(threads, [&](const Workers& workers) {
        std::vector<GivenGermline> given(texts.size());
        std::transform(texts.begin(), texts.end(), given.begin(), read_given_germline);
        return find_genotype(reference, given, rows, learns, workers);
    });
    Mutations mutations{std::move(found.mutations), py::cast(&differences), threads};
    return py::make_tuple(std::move(mutations), std::move(found));
}

// For each: its bases up to the cysteine with IMGT's gaps, its closest gene in the reference, and what vouches for it.
std::vector<std::tuple<std::string, std::int32_t, std::string_view>> alleles_of(const Genotype& genotype) {
    constexpr std::array<std::string_view, 4> kWitnesses{"reference", "input", "unmutated_rows", "mutated_rows"};
    std::vector<std::tuple<std::string, std::int32_t, std::string_view>> alleles;
    alleles.reserve(genotype.alleles.size());
    for (const Allele& allele : genotype.alleles)
        alleles.emplace_back(reversed(allele.gapped), allele.gene, kWitnesses[static_cast<int>(allele.witness)]);
    return alleles;
}

// A place of -1 has no alignment.
Mutations mutations_at(const Mutations& self, const Indices& places) {
    static const Profile none;
    require_indices(places, self.profiles.size(), -1);
    std::vector<const Profile*> borrowed;
    borrowed.reserve(places.size());
    for (const std::int32_t place : to_vector(places)) borrowed.push_back(place < 0 ? &none : &self.profiles[place]);
    return {Profiles(std::move(borrowed)), py::cast(&self), self.threads};
}

}  // namespace

void bind_mutations(py::module_ module) {
    using namespace pybind11::literals;  // NOLINT(*-using-namespace)
    py::class_<Genotype>(module, "Genotype")
        .def(py::init<>())
        .def("alleles", &alleles_of)
        .def("odds", [](const Genotype& self) { return to_array(self.odds); })
        .def("of_rows", [](const Genotype& self) { return to_array(self.of_rows); })
        .def("orphans", [](const Genotype& self) { return to_array(self.is_orphan); });
    module.def("genotype_of", &genotype_of, "differences"_a, "reference"_a, "texts"_a, "germlines"_a, "scopes"_a,
               "clones"_a, "shapes"_a, "calls"_a, "hashes"_a, "learns"_a, "threads"_a);
    module.def("distinct", &distinct, py::arg("digests"));
    py::class_<Mutations>(module, "Mutations")
        .def(py::init<>())
        .def(py::init(&load_mutations), py::arg("digests"), py::arg("rows"), py::arg("threads"))
        .def("at", &mutations_at, "places"_a)
        .def("v_counts",
             [](const Mutations& self) { return self.each([](const Profile& row) { return row.v_mutations(); }); })
        .def("counts",
             [](const Mutations& self) { return self.each([](const Profile& row) { return row.mutations; }); })
        .def("sites", [](const Mutations& self) { return self.each([](const Profile& row) { return row.sites; }); })
        .def("hashes", [](const Mutations& self) { return self.each([](const Profile& row) { return row.hash(); }); })
        .def(
            "without_common",
            [](const Mutations& self, const Indices& groups, const Indices& counted, std::uint32_t fewest, double share,
               int threads) {
                const std::size_t rows = self.profiles.size();
                const auto group_of = checked_indices(groups, rows, rows);
                const auto chosen = checked_indices(counted, counted.size(), rows);
                Profiles kept = result_of(threads, [&](auto& workers) {
                    return without_common(self.profiles, group_of, chosen, {fewest, share}, workers);
                });
                return Mutations{std::move(kept), py::cast(&self), threads};
            },
            py::arg("groups"), py::arg("counted"), py::arg("fewest"), py::arg("share"), py::arg("threads"))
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
