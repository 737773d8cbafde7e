#include <algorithm>
#include <cmath>
#include <set>

#include "simulation/simulate.hpp"
#include "tests/check.hpp"

using namespace clonelink;
using namespace clonelink::simulation;

namespace {

Gene gene(const char* name, const char* sequence, std::size_t anchor, Discrete trim5, Discrete trim3) {
    return {name, GappedSequence(sequence), anchor, std::move(trim5), std::move(trim3)};
}

// Trims reach past the genes' ends on purpose.
Locus small_locus() {
    const Discrete any(std::vector<double>(15, 1));
    const Discrete base({1, 1, 1, 1});
    Locus locus;
    locus.name = "IGH";
    locus.v.genes = {gene("V", "CAG...GTGCAG......TGTGCGAGA", 9, Discrete(), any)};
    locus.d.genes = {gene("D", "GGTATAAC", 0, any, any)};
    locus.j.genes = {gene("J", "ACTACTGGGGCCAGGG", 5, any, Discrete())};
    locus.insertion1 = locus.insertion2 = any;
    locus.base_after = {base, base, base, base};
    locus.length_survival.assign(12, 1);
    return locus;
}

Mutator even_mutator() { return Mutator(std::vector<double>(Mutator::contexts * 4, 1)); }

void shuffling_is_a_permutation() {
    for (const std::uint64_t count : {1, 2, 3, 4, 5, 16, 17, 1000}) {
        std::set<std::uint64_t> places;
        for (std::uint64_t index = 0; index < count; ++index) places.insert(shuffled(index, count, Random(count)));
        CHECK(places.size() == count && *places.rbegin() == count - 1);
    }
}

void draws_follow_their_distributions() {
    const std::vector<double> weights{0, 0.5, 0.1, 0, 0.4};
    const Discrete draw(weights);
    Random random(1);
    std::vector<double> shares(weights.size());
    for (int turn = 0; turn < 100'000; ++turn) {
        shares[draw(random)] += 1e-5;
        Random twin = random;
        CHECK(std::abs(random.exponential() + std::log(1 - twin.uniform())) < 2e-6);
    }
    for (std::size_t index = 0; index < weights.size(); ++index) CHECK(std::abs(shares[index] - weights[index]) < 0.01);
    CHECK(shares[0] == 0 && shares[3] == 0);
}

void a_mutation_changes_one_base_and_the_chain_stays_productive() {
    const Locus locus = small_locus();
    const Mutator mutator = even_mutator();
    Random random(2);
    Chain chain;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        recombine(locus, Random(seed), chain);
        const std::string& bases = chain.sequence.bases;
        for (int turn = 0; turn < 50; ++turn) {
            const std::string before = bases;
            mutator.mutate(chain, random);
            CHECK(std::inner_product(bases.begin(), bases.end(), before.begin(), 0, std::plus<>(),
                                     std::not_equal_to<>()) == 1);
        }
        for (std::size_t start = 0; start + 3 <= bases.size(); start += 3) CHECK(amino_acid(&bases[start]) != '*');
        CHECK(amino_acid(&bases[chain.junction_start]) == 'C');
        CHECK(amino_acid(&bases[chain.junction_start + chain.junction_length - 3]) == 'W');
    }
}

// If only an A after a C can mutate, and only to C, each mutation makes the context of the next.
void mutations_see_the_current_context() {
    std::vector<double> rates(Mutator::contexts * 4);
    for (std::size_t context = 0; context < Mutator::contexts; ++context) {
        if (context / 125 % 5 == 1 && context / 25 % 5 == 0) rates[context * 4 + 1] = 1;
    }
    const Mutator mutator(rates);
    Chain chain{"IGH", GappedSequence("CAA...AAAAAATGTTGG"), 9, 6, {}, {}, {}, {}};
    Random random(3);
    for (int turn = 0; turn < 5; ++turn) mutator.mutate(chain, random);
    CHECK(chain.sequence.bases == "CCCCCCAAATGTTGG");
}

void rows_do_not_depend_on_how_they_are_cut(const Forest& forest) {
    Design design;
    design.subjects = 7;
    design.cells = 300;
    design.naive_cells = 50;
    design.columns = {true, true};
    design.heavy = small_locus();
    design.light = {small_locus()};
    design.light[0].d = {};
    design.light_mutation_share = 0.5;
    design.extra_members = Discrete(std::vector<double>(20, 1));
    design.mutation_load = 0.2;
    design.divergence = 1;
    design.forest = forest;
    const Workers workers(1);
    const Simulator simulator(design, even_mutator(), workers);
    const std::string whole = simulator.rows(0, 300, workers);
    std::string joined;
    for (std::uint64_t cell = 0; cell < 300; ++cell) joined += simulator.rows(cell, cell + 1, workers);
    CHECK(whole == joined);
    CHECK(std::count(whole.begin(), whole.end(), '\n') == 600);
}

}  // namespace

int main() {
    shuffling_is_a_permutation();
    draws_follow_their_distributions();
    a_mutation_changes_one_base_and_the_chain_stays_productive();
    mutations_see_the_current_context();
    rows_do_not_depend_on_how_they_are_cut({});
    rows_do_not_depend_on_how_they_are_cut({{-1, 0, 0, -1}, {5, 1, 2, 0}, {1, 2, 3}, {0, 2, 3}});
}
