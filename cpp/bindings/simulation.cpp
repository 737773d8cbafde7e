#include <algorithm>

#include "bindings/common.hpp"
#include "simulation/simulate.hpp"

namespace clonelink::bindings {
namespace {

using namespace simulation;
using Weights = std::vector<double>;

constexpr std::uint64_t max_cells = 2'000'000'000;
constexpr std::uint32_t max_subjects = 100'000;
constexpr std::uint64_t max_cells_at_once = 1'000'000;
constexpr std::uint64_t max_path_mutations = 10'000;

Gene make_gene(std::string name, const std::string& sequence, std::size_t anchor, Weights trim5, Weights trim3,
               std::array<double, 3> frame_survival) {
    Gene gene{std::move(name), GappedSequence(sequence), anchor, Discrete(std::move(trim5)), Discrete(std::move(trim3)),
              frame_survival};
    const auto& [bases, gaps] = gene.sequence;
    require(bases.size() >= 3 && anchor <= bases.size() - 3, "the anchor codon must be inside the gene");
    require(gaps.empty() || gaps.back().before <= anchor, "gaps must come before the anchor");
    return gene;
}

GenePool make_pool(const std::vector<std::pair<Gene, double>>& weighted) {
    GenePool pool;
    Weights usage;
    for (const auto& [gene, weight] : weighted) {
        pool.genes.push_back(gene);
        usage.push_back(weight);
    }
    if (!usage.empty()) pool.usage = Discrete(usage);
    return pool;
}

Locus make_locus(std::string name, const std::vector<std::pair<Gene, double>>& v,
                 const std::vector<std::pair<Gene, double>>& d, const std::vector<std::pair<Gene, double>>& j,
                 Weights insertion1, Weights insertion2, const std::array<std::array<double, 4>, 4>& base_after,
                 Weights length_survival) {
    require(!v.empty() && !j.empty(), "a locus needs V and J genes");
    Locus locus{std::move(name),
                make_pool(v),
                make_pool(d),
                make_pool(j),
                Discrete(std::move(insertion1)),
                Discrete(std::move(insertion2)),
                {},
                std::move(length_survival)};
    for (std::size_t base = 0; base < 4; ++base) {
        locus.base_after[base] = Discrete({base_after[base].begin(), base_after[base].end()});
    }
    return locus;
}

NaiveChain make_naive(std::string v_call, std::string j_call, const std::string& sequence, std::size_t junction_start,
                      std::size_t junction_length) {
    NaiveChain chain{std::move(v_call), std::move(j_call), GappedSequence(sequence), junction_start, junction_length};
    const std::size_t size = chain.sequence.bases.size();
    require(junction_length > 0 && junction_length <= size && junction_start <= size - junction_length,
            "the junction must be inside the sequence");
    return chain;
}

Forest make_forest(std::vector<std::int32_t> parents, std::vector<std::uint32_t> mutations,
                   std::vector<std::uint32_t> observed, std::vector<std::uint32_t> tree_starts) {
    require(parents.size() == mutations.size(), "each node needs a parent and a mutation count");
    std::vector<std::uint64_t> totals(mutations.begin(), mutations.end());
    for (std::size_t node = 0; node < parents.size(); ++node) {
        require(parents[node] >= -1 && parents[node] < static_cast<std::int64_t>(node), "a parent must come first");
        if (parents[node] >= 0) totals[node] += totals[parents[node]];
        require(totals[node] <= max_path_mutations, "too many mutations between a node and its root");
    }
    for (const auto node : observed) require(node < parents.size(), "an observed node does not exist");
    require(!tree_starts.empty() && tree_starts.front() == 0 && tree_starts.back() == observed.size() &&
                std::adjacent_find(tree_starts.begin(), tree_starts.end(), std::greater_equal<>()) == tree_starts.end(),
            "every tree needs an observed node");
    return {std::move(parents), std::move(mutations), std::move(observed), std::move(tree_starts)};
}

std::unique_ptr<Simulator> make_simulator(std::uint64_t seed, std::uint32_t subjects, std::uint32_t samples,
                                          std::uint64_t cells, std::uint64_t naive_cells, bool sequences,
                                          Weights extra_copies, const Locus& heavy, std::vector<NaiveChain> naive_pool,
                                          const std::vector<std::pair<Locus, double>>& light,
                                          double light_mutation_share, const Array<double>& extra_members,
                                          double mutation_load, double divergence, const Forest& forest,
                                          const Array<double>& rates, const Flaws& flaws) {
    require(cells >= 1 && cells <= max_cells && naive_cells <= cells, "the number of cells is out of range");
    require(subjects >= 1 && subjects <= max_subjects && samples >= 1, "the subjects or samples are out of range");
    require(mutation_load >= 0 && mutation_load <= 1, "mutation_load must be in [0, 1]");
    require(divergence >= 0 && divergence <= 1000, "divergence must be in [0, 1000]");
    Design design;
    design.seed = seed;
    design.subjects = subjects;
    design.samples = samples;
    design.cells = cells;
    design.naive_cells = naive_cells;
    design.columns = {sequences, !light.empty()};
    design.extra_copies = Discrete(std::move(extra_copies));
    design.heavy = heavy;
    design.naive_pool = std::move(naive_pool);
    Weights light_usage;
    for (const auto& [locus, weight] : light) {
        design.light.push_back(locus);
        light_usage.push_back(weight);
    }
    if (!light.empty()) design.light_usage = Discrete(light_usage);
    design.light_mutation_share = light_mutation_share;
    design.extra_members = Discrete(to_vector(extra_members));
    design.mutation_load = mutation_load;
    design.divergence = divergence;
    design.forest = forest;
    design.flaws = flaws;
    Mutator mutator(to_vector(rates));
    return result_of(1, [&](const Workers& workers) {
        return std::make_unique<Simulator>(std::move(design), std::move(mutator), workers);
    });
}

py::bytes rows(const Simulator& simulator, std::uint64_t begin, std::uint64_t end) {
    require(begin <= end && end <= simulator.cells() && end - begin <= max_cells_at_once, "the range is not valid");
    return result_of(1, [&](const Workers& workers) { return simulator.rows(begin, end, workers); });
}

}  // namespace

void bind_simulation(py::module_ module) {
    using py::arg;
    module.attr("MAX_CELLS") = max_cells;
    module.attr("MAX_PATH_MUTATIONS") = max_path_mutations;
    py::class_<Gene>(module, "Gene")
        .def(py::init(&make_gene), arg("name"), arg("sequence"), arg("anchor"), arg("trim5"), arg("trim3"),
             arg("frame_survival"));
    py::class_<Locus>(module, "Locus")
        .def(py::init(&make_locus), arg("name"), arg("v"), arg("d"), arg("j"), arg("insertion1"), arg("insertion2"),
             arg("base_after"), arg("length_survival"));
    py::class_<NaiveChain>(module, "NaiveChain")
        .def(py::init(&make_naive), arg("v_call"), arg("j_call"), arg("sequence"), arg("junction_start"),
             arg("junction_length"));
    py::class_<Forest>(module, "Forest")
        .def(py::init(&make_forest), arg("parents"), arg("mutations"), arg("observed"), arg("tree_starts"));
    py::class_<Flaws>(module, "Flaws")
        .def(py::init<double, double, double, double, double>(), py::kw_only(), arg("junction_indels"), arg("v_indels"),
             arg("own_alleles"), arg("miscalls"), arg("unknown_bases"));
    py::class_<Simulator>(module, "Simulator")
        .def(py::init(&make_simulator), py::kw_only(), arg("seed"), arg("subjects"), arg("samples"), arg("cells"),
             arg("naive_cells"), arg("sequences"), arg("extra_copies"), arg("heavy"), arg("naive_pool"), arg("light"),
             arg("light_mutation_share"), arg("extra_members"), arg("mutation_load"), arg("divergence"), arg("forest"),
             arg("rates"), arg("flaws") = Flaws{})
        .def_property_readonly("cells", &Simulator::cells)
        .def_property_readonly("clones", &Simulator::clones)
        .def_property_readonly("header", &Simulator::header)
        .def("rows", &rows, arg("begin"), arg("end"));
}

}  // namespace clonelink::bindings
