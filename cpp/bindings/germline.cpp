#include "bindings/germline.hpp"

#include "annotation/flanks.hpp"
#include "annotation/reference.hpp"

namespace clonelink::bindings {
namespace {

DGene make_d_gene(const std::string& bases, double chance, const Weights& trim5, const Weights& trim3,
                  const std::array<double, 3>& frames) {
    require(!bases.empty(), "a gene needs bases");
    require_positive(Weights{chance, frames[0], frames[1], frames[2]});
    return {bases, chance, lengths_of(trim5), lengths_of(trim3), frames};
}

Recombination make_recombination(std::vector<DGene> d_genes, double without_d, const Weights& insertion1,
                                 const Weights& insertion2, const std::array<std::array<double, 4>, 4>& base_after) {
    require_positive(Weights{without_d});
    for (const auto& chances : base_after) require_positive(chances);
    return {std::move(d_genes), without_d, lengths_of(insertion1), lengths_of(insertion2), base_after};
}

Reference make_reference(const std::vector<std::tuple<std::string, std::string, std::size_t, bool, int, int>>& listed) {
    std::vector<ReferenceGene> genes;
    genes.reserve(listed.size());
    for (const auto& [name, sequence, edge, is_v, set, locus] : listed) {
        require(edge <= sequence.size(), "the junction's edge lies outside the gene");
        genes.emplace_back(name, sequence, edge, is_v, set, locus);
    }
    return Reference(std::move(genes));
}

const ReferenceGene& gene_at(const Reference& reference, std::size_t place) {
    require(place < reference.genes().size(), "no such gene");
    return reference.genes()[place];
}

// The bases of a V gene before its cysteine, with IMGT's gaps.
std::string gapped_flank(const Reference& reference, std::size_t place) {
    return reversed(gene_at(reference, place).gapped);
}

int locus_at(const Reference& reference, std::size_t place) { return gene_at(reference, place).locus; }

}  // namespace

void bind_germline(py::module_ module) {
    using namespace pybind11::literals;  // NOLINT(*-using-namespace)
    py::class_<DGene>(module, "DGene")
        .def(py::init(&make_d_gene), "bases"_a, "chance"_a, "trim5"_a, "trim3"_a, "frames"_a);
    py::class_<Recombination>(module, "Recombination")
        .def(py::init(&make_recombination), "d_genes"_a, "without_d"_a, "insertion1"_a, "insertion2"_a, "base_after"_a);
    py::class_<Reference>(module, "Reference")
        .def(py::init(&make_reference), "genes"_a)
        .def("gapped_flank", &gapped_flank, "place"_a)
        .def("locus", &locus_at, "place"_a);
}

}  // namespace clonelink::bindings
