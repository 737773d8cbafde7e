#include <cmath>

#include "bindings/common.hpp"
#include "bindings/mutations.hpp"
#include "clones/likelihood/background.hpp"
#include "clones/likelihood/crossings.hpp"
#include "clones/likelihood/links.hpp"
#include "clones/likelihood/mixtures.hpp"

namespace clonelink::bindings {
namespace {

using namespace likelihood;  // NOLINT(*-using-namespace)
using py::arg;

constexpr std::size_t kMostTables = 1 << 20;

// A table of whole rows of finite numbers from 0.
template <class T>
std::vector<T> table(const Array<T>& array, std::size_t row_size) {
    std::vector<T> values = to_vector(array);
    require(values.size() % row_size == 0, "a table has the wrong shape");
    require(std::all_of(values.begin(), values.end(), [](T value) { return value >= 0 && std::isfinite(value); }),
            "a table's values must be finite and not negative");
    return values;
}

template <class T>
std::vector<T> factors(const Array<T>& array, std::size_t size) {
    require(static_cast<std::size_t>(array.size()) == size, "an array has the wrong size");
    return table(array, 1);
}

// Like require_indices, but -1 stands for none.
std::vector<std::int32_t> optional_indices(const Indices& indices, std::size_t size, std::size_t count) {
    require_indices(indices, count, -1);
    return sized(indices, size);
}

void require_bases(const Junctions& junctions) {
    for (const JunctionClass& group : junctions.classes) require(!group.residues, "expected bases, not residues");
}

void bind_background(py::module_& module) {
    module.def(
        "count_words",
        [](const Junctions& junctions, const Array<std::uint8_t>& counted, int threads) {
            require_bases(junctions);
            const auto marks = sized(counted, junctions.items);
            return to_array(result_of(threads, [&](auto& workers) { return count_words(junctions, marks, workers); }));
        },
        arg("junctions"), arg("counted"), arg("threads"));
    module.def(
        "sum_word_costs",
        [](const Junctions& junctions, const Indices& word_costs, int threads) {
            const auto costs = sized(word_costs, kWordKinds);
            require_bases(junctions);
            return to_array(
                result_of(threads, [&](auto& workers) { return sum_word_costs(junctions, costs, workers); }));
        },
        arg("junctions"), arg("costs"), arg("threads"));
    module.def(
        "count_distances",
        [](const Junctions& junctions, const Indices& of_classes, std::uint32_t table_count, const Indices& of_items,
           std::uint8_t largest, int threads) {
            const auto tables = checked_indices(of_classes, junctions.classes.size(), table_count);
            const auto values = checked_indices(of_items, junctions.items, largest + 1U);
            require(table_count <= kMostTables, "too many tables");
            return to_array(result_of(threads, [&](auto& workers) {
                return count_distances(junctions, tables, table_count, values, largest, workers);
            }));
        },
        arg("junctions"), arg("tables"), arg("table_count"), arg("values"), arg("largest"), arg("threads"));
}

Fractions to_fractions(const Array<double>& array) {
    Fractions fractions{};
    const auto values = sized(array, kFractions);
    for (const double value : values) require(value >= 0 && value <= 1, "a fraction or weight must be from 0 to 1");
    std::copy(values.begin(), values.end(), fractions.begin());
    return fractions;
}

CallSets make_calls(const Indices& starts, const Indices& genes) {
    const auto checked = checked_indices(starts, starts.size(), genes.size() + 1);
    require(!checked.empty() && std::is_sorted(checked.begin(), checked.end()), "starts must rise");
    return {checked, to_vector(genes)};
}

// The largest value of one trait, and one more: the rows that a table needs for it.
std::size_t rows_for(const Sequences& sequences, std::int32_t Traits::* trait) {
    std::int32_t largest = -1;
    for (std::size_t item = 0; item < sequences.junctions().items; ++item) {
        largest = std::max(largest, sequences.traits(item).*trait);
    }
    return static_cast<std::size_t>(largest) + 1;
}

Sequences make_sequences(const Junctions& junctions, const Mutations& mutations, const Indices& profile_array,
                         const CallSets& v_calls, const CallSets& j_calls, const Indices& v, const Indices& j,
                         const Indices& genes, const Indices& pools, const Indices& loads) {
    const std::size_t count = junctions.items;
    const auto profiles = optional_indices(profile_array, count, mutations.profiles.size());
    const auto checked = [&](const Indices& indices, std::size_t bound) {
        require(static_cast<std::size_t>(indices.size()) == count, "an array has the wrong size");
        require_indices(indices, bound);
        return indices.data();
    };
    const auto *const v_of = checked(v, v_calls.starts.size() - 1), *const j_of = checked(j, j_calls.starts.size() - 1);
    const auto *const gene_of = checked(genes, INT32_MAX), *const pool_of = checked(pools, INT32_MAX);
    const auto* const load_of = checked(loads, kLoads);
    std::vector<Traits> traits(count);
    for (std::size_t at = 0; at < count; ++at) {
        traits[at] = {profiles[at], v_of[at], j_of[at], gene_of[at], pool_of[at], load_of[at]};
    }
    return {junctions, mutations.profiles, std::move(traits), v_calls, j_calls};
}

// Calls measure(a, b) for each pair.
template <class Measure>
void for_pairs(const Sequences& sequences, const Indices& firsts, const Indices& seconds, Measure&& measure) {
    const auto a = checked_indices(firsts, firsts.size(), sequences.junctions().items);
    const auto b = checked_indices(seconds, a.size(), sequences.junctions().items);
    for (std::size_t at = 0; at < a.size(); ++at) measure(a[at], b[at]);
}

py::array_t<std::int32_t> mismatches_of(const Sequences& self, const Indices& firsts, const Indices& seconds) {
    std::vector<std::int32_t> found;
    for_pairs(self, firsts, seconds, [&](std::size_t a, std::size_t b) { found.push_back(self.mismatches(a, b)); });
    return to_array(std::move(found));
}

SharingModel make_sharing_model(const Array<float>& waits, const Indices& rows, const Array<double>& fractions) {
    return {table(waits, kChanges), checked_indices(rows, rows.size(), waits.size() / kChanges),
            to_fractions(fractions)};
}

py::tuple overlaps(const SharingModel& model, const Sequences& sequences, const Indices& firsts,
                   const Indices& seconds) {
    require(rows_for(sequences, &Traits::gene) <= model.genes(), "a gene has no row");
    std::vector<std::int32_t> differences, sites;
    std::vector<double> ratios;
    for_pairs(sequences, firsts, seconds, [&](std::size_t a, std::size_t b) {
        const Overlap overlap = model.overlap(sequences, a, b);
        differences.push_back(overlap.differences());
        sites.push_back(overlap.known() ? overlap.sites : 0);
        ratios.insert(ratios.end(), overlap.ratios.begin(), overlap.ratios.end());
    });
    return py::make_tuple(to_array(std::move(differences)), to_array(std::move(sites)), to_array(std::move(ratios)));
}

ChainModel make_chain(const Sequences& sequences, const SharingModel& mutations, const Indices& rarities,
                      const Array<float>& related, const Array<float>& lookalike, const Array<float>& chance,
                      const Indices& depths, const Array<float>& gains, const Indices& length_rows,
                      const Array<float>& clumps, const Array<float>& loads, const Array<double>& weights,
                      const Array<double>& stranger_weights, double most_by_allele) {
    const std::size_t pools = length_rows.size(), lengths = related.size() / (kDifferences * kMismatches);
    require(rows_for(sequences, &Traits::gene) <= mutations.genes(), "a gene has no row");
    require(rows_for(sequences, &Traits::pool) <= pools, "a pool has no row");
    Tables tables{table(related, kDifferences * kMismatches),
                  factors(lookalike, lookalike.size() == 0 ? 0 : related.size()),
                  factors(chance, pools * kMismatches),
                  checked_indices(depths, pools * kMismatches, gains.size() / kPairRarities),
                  table(gains, kPairRarities),
                  checked_indices(length_rows, pools, lengths),
                  factors(clumps, clumps.size() == 0 ? 0 : lengths * kMismatches * kMismatches),
                  factors(loads, kLoads * kLoads),
                  to_fractions(weights),
                  to_fractions(stranger_weights),
                  most_by_allele};
    require(tables.stranger_weights[0] > 0 && most_by_allele >= 1, "some strangers must share nothing");
    require(std::find(tables.chance.begin(), tables.chance.end(), 0) == tables.chance.end(), "a chance must not be 0");
    return {sequences, mutations, checked_indices(rarities, sequences.junctions().items, kRarities), std::move(tables)};
}

const Junctions& junctions_of(const PairModel& model) { return model.heavy.sequences.junctions(); }

PairModel make_pairs(const ChainModel& heavy, const Array<float>& priors, const Array<float>& extra_copies,
                     const Array<float>& copy_weights, double misfit_rate, double misfit_margin) {
    const std::size_t items = heavy.sequences.junctions().items;
    return {heavy,
            {},
            factors(priors, items),
            factors(extra_copies, items),
            factors(copy_weights, kMismatches),
            misfit_rate,
            misfit_margin};
}

py::array_t<std::uint8_t> misfits_of(const PairModel& model, const Indices& firsts, const Indices& seconds) {
    const Sequences& sequences = model.heavy.sequences;
    std::vector<std::uint8_t> found;
    for_pairs(sequences, firsts, seconds, [&](std::size_t a, std::size_t b) {
        found.push_back(model.is_misfit(a, b, sequences.mismatches(a, b)));
    });
    return to_array(std::move(found));
}

void add_light(PairModel& model, const ChainModel& chain, const Indices& items, const Array<double>& pool_odds,
               double discordance) {
    require(discordance >= 0 && discordance <= 1, "the discordance must be from 0 to 1");
    model.light = {&chain, optional_indices(items, junctions_of(model).items, chain.sequences.junctions().items),
                   factors(pool_odds, chain.tables.length_rows.size()), discordance};
}

py::tuple to_arrays(const std::vector<Link>& links) {
    std::vector<std::int32_t> items, others;
    std::vector<double> odds;
    for (const Link& link : links) items.push_back(link.item), others.push_back(link.other), odds.push_back(link.odds);
    return py::make_tuple(to_array(std::move(items)), to_array(std::move(others)), to_array(std::move(odds)));
}

py::tuple link_items(const PairModel& model, const Indices& limits, const Array<double>& lowest,
                     std::uint16_t most_links, bool distant, double sure_if_close, const Indices& close,
                     const Array<double>& sure_otherwise, const Array<std::uint8_t>& unclear,
                     const Array<std::uint64_t>& hashes, int threads) {
    const std::size_t classes = junctions_of(model).classes.size(), items = junctions_of(model).items;
    const Sure sure{sure_if_close, sized(close, classes), factors(sure_otherwise, classes), sized(unclear, items)};
    const Reach reach{optional_indices(limits, classes, kMismatches), factors(lowest, classes), most_links, distant};
    const auto order = sized(hashes, items);
    Linked linked = result_of(threads, [&](auto& workers) { return link(model, sure, reach, order, workers); });
    return py::make_tuple(to_array(std::move(linked.cores)), to_arrays(linked.doubtful));
}

py::tuple best_link_of(const PairModel& model, const Indices& items, const Indices& of_classes, double enough,
                       int threads) {
    const auto queries = checked_indices(items, items.size(), junctions_of(model).items);
    const auto limits = optional_indices(of_classes, junctions_of(model).classes.size(), kMismatches);
    return to_arrays(
        result_of(threads, [&](auto& workers) { return best_link(model, queries, limits, enough, workers); }));
}

py::tuple crossings_of(const PairModel& model, const Indices& families, const Indices& clones,
                       const Array<std::uint64_t>& hashes, const Indices& word_codons, std::uint8_t most_gap_codons,
                       std::uint16_t most_of_a_clone, std::uint16_t most_with_a_word, const Indices& limits,
                       double lowest, int threads) {
    constexpr std::size_t kMostWordCodons = 5;  // which fill 60 bits
    const std::size_t items = junctions_of(model).items;
    const CrossSearch search{checked_indices(families, items, word_codons.size()),
                             checked_indices(clones, items, items),
                             sized(hashes, items),
                             checked_indices(word_codons, word_codons.size(), kMostWordCodons + 1),
                             most_gap_codons,
                             most_of_a_clone,
                             most_with_a_word,
                             optional_indices(limits, junctions_of(model).classes.size(), kMismatches),
                             lowest};
    require(std::count(search.word_codons.begin(), search.word_codons.end(), 0) == 0, "a word needs a codon");
    return to_arrays(result_of(threads, [&](auto& workers) { return find_crossings(model, search, workers); }));
}

void bind_mixtures(py::module_& module) {
    module.def(
        "negative_binomials",
        [](const Array<double>& mean_array, const Array<double>& shape_array) {
            const auto means = to_vector(mean_array), shapes = sized(shape_array, means.size());
            return to_array(without_gil([&] { return negative_binomials(means, shapes); }));
        },
        arg("means"), arg("shapes"));
    module.def(
        "mixture_weights",
        [](const Array<double>& of_pairs, const Array<double>& start, const Array<double>& prior_members, int rounds) {
            require(start.size() > 0 && of_pairs.size() % start.size() == 0, "each pair needs every component");
            const auto likelihoods = to_vector(of_pairs), weights = to_vector(start);
            const auto prior = sized(prior_members, weights.size());
            return to_array(without_gil([&] { return mixture_weights(likelihoods, weights, prior, rounds); }));
        },
        arg("likelihoods"), arg("start"), arg("prior_members"), arg("rounds"));
}

void bind_sequences(py::module_& module) {
    py::class_<CallSets>(module, "CallSets").def(py::init(&make_calls), arg("starts"), arg("genes"));
    py::class_<Sequences>(module, "Sequences")
        .def(py::init(&make_sequences), py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), arg("junctions"),
             arg("mutations"), py::kw_only(), arg("profiles"), arg("v_calls"), arg("j_calls"), arg("v"), arg("j"),
             arg("genes"), arg("pools"), arg("loads"))
        .def("mismatches", &mismatches_of, arg("firsts"), arg("seconds"));
}

void bind_models(py::module_& module) {
    py::class_<SharingModel>(module, "SharingModel")
        .def(py::init(&make_sharing_model), py::kw_only(), arg("waits"), arg("rows"), arg("fractions"))
        .def("overlaps", &overlaps, arg("sequences"), arg("firsts"), arg("seconds"));
    py::class_<ChainModel>(module, "ChainModel")
        .def(py::init(&make_chain), py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), arg("sequences"), arg("mutations"),
             py::kw_only(), arg("rarities"), arg("related"), arg("lookalike"), arg("chance"), arg("depths"),
             arg("gains"), arg("length_rows"), arg("clumps"), arg("loads"), arg("weights"), arg("stranger_weights"),
             arg("most_by_allele"));
    py::class_<PairModel>(module, "PairModel")
        .def(py::init(&make_pairs), py::keep_alive<1, 2>(), arg("heavy"), py::kw_only(), arg("priors"),
             arg("extra_copies"), arg("copy_weights"), arg("misfit_rate"), arg("misfit_margin"))
        .def("misfits", &misfits_of, arg("firsts"), arg("seconds"))
        .def("add_light", &add_light, py::keep_alive<1, 2>(), arg("light"), py::kw_only(), arg("items"),
             arg("pool_odds"), arg("discordance"))
        .def("link", &link_items, py::kw_only(), arg("limits"), arg("lowest"), arg("most_links"), arg("distant"),
             arg("sure_if_close"), arg("close"), arg("sure_otherwise"), arg("unclear"), arg("hashes"), arg("threads"))
        .def("best_link", &best_link_of, arg("items"), py::kw_only(), arg("limits"), arg("enough"), arg("threads"))
        .def("crossings", &crossings_of, py::kw_only(), arg("families"), arg("clones"), arg("hashes"),
             arg("word_codons"), arg("most_gap_codons"), arg("most_of_a_clone"), arg("most_with_a_word"), arg("limits"),
             arg("lowest"), arg("threads"));
}

}  // namespace

void bind_likelihood(py::module_ module) {
    module.attr("SITES") = kSites;
    module.attr("STANDARD_SITES") = kStandardSites;
    module.attr("EXPOSURE_UNIT") = ChangeCounts::kExposureUnit;
    module.attr("MISMATCHES") = kMismatches;
    module.attr("DIFFERENCES") = kDifferences;
    module.attr("RARITIES") = kRarities;
    module.attr("WORDS") = kWordKinds;
    bind_background(module);
    bind_mixtures(module);
    bind_sequences(module);
    bind_models(module);
}

}  // namespace clonelink::bindings
