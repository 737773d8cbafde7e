#include "mutations/haplotypes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/bases.hpp"
#include "core/bits.hpp"

namespace clonelink {
namespace {

// A change is tried if so many lineages have it, and this share: one of the four copies of a duplicated gene that is
// used a third as often as the others.
constexpr std::size_t kFewestCarriers = 4;
constexpr double kLeastShare = 0.08;
constexpr double kInHaplotype =
    0.75;  // of the least mutated carriers of one change; the rest lost the other by mutation

// Naive cells make a peak at no mutation. Cells that mutate do not: they are at least as common at each number of
// changes up to this one. An allele's peak must be so unlikely to be chance, and come from so many shapes of junction.
constexpr int kMostOfLittleMutated = 5;
constexpr double kStrayUnmutated = 0.3, kPeakByChance = 1e-3;
constexpr std::size_t kFewestShapes = 2;
constexpr double kLeastOfMutatedShare = 0.5;  // that its share among the unmutated lineages must reach

// Without naive cells, only lineages with up to this share of other changes count, and only one of each shape.
constexpr double kMostMutatedWitness = 0.08;
// Changes are linked if each goes with the others: by a G-test at p = 0.00001, and with at most this many lineages
// against it for each in the smaller group that has all or none.
constexpr double kLinkedG = 19.5, kMostMixed = 0.5;
// There are so many pairs of hot spots that a few lineages share one by chance.
constexpr int kFewestWithPair = 7;
// They are fixed if nearly all lineages have each. Selection may come close to that for one or two changes.
constexpr double kFixedShare = 0.95;
constexpr int kFewestFixedOfFew = 25, kFewestFixedOfMany = 10;
constexpr std::size_t kManyChanges = 3;

using Haplotype = std::vector<std::size_t>;  // changes, each 4 x site + new base

struct Lineage {
    const Founder* founder;
    PackedFlank::Difference difference;

    bool has(std::size_t change) const {
        return is_unlike(change / 4) && founder->read.code_at(change / 4) == change % 4;
    }
    // 1 if it has the change, -1 if it has the allele's base, and 0 for any other.
    int vote(std::size_t change) const { return !is_unlike(change / 4) ? -1 : has(change) ? 1 : 0; }
    bool is_unlike(std::size_t site) const { return (difference.unlike[site / 64] >> site % 64 & 1) != 0; }
    template <class Visit>
    void for_each_change(Visit&& visit) const {
        for (std::size_t word = 0; word < kFlankWords; ++word) {
            for_each_bit(difference.unlike[word], [&](std::size_t bit) {
                visit(4 * (64 * word + bit) + founder->read.code_at(64 * word + bit));
            });
        }
    }
};

// The changes that so many of these lineages have.
Haplotype common_changes(const std::vector<const Lineage*>& lineages, double fewest) {
    std::array<std::uint32_t, 4 * PackedFlank::kSites> counts{};
    for (const Lineage* lineage : lineages) lineage->for_each_change([&](std::size_t change) { ++counts[change]; });
    Haplotype changes;
    for (std::size_t change = 0; change < counts.size(); ++change) {
        if (counts[change] > 0 && counts[change] >= fewest) changes.push_back(change);
    }
    return changes;
}

// Adds what goes with a change: in all of its carriers, and in the least mutated third. The lineages are in that order.
void add_haplotypes(std::size_t change, const std::vector<const Lineage*>& lineages, std::set<Haplotype>& haplotypes) {
    std::vector<const Lineage*> carriers;
    std::copy_if(lineages.begin(), lineages.end(), std::back_inserter(carriers),
                 [&](const Lineage* lineage) { return lineage->has(change); });
    for (const std::size_t count : {carriers.size(), std::max(carriers.size() / 3, kFewestCarriers)}) {
        carriers.resize(count);
        haplotypes.insert(common_changes(carriers, kInHaplotype * static_cast<double>(count)));
    }
}

// The chance of at least this count, which is above the mean.
double poisson_tail(int count, double mean) {
    double log_term = -mean, sum = 0;
    for (int factor = 1; factor <= count; ++factor) log_term += std::log(mean / factor);
    double term = std::exp(log_term);
    while (term > 1e-9 * sum) sum += term, term *= mean / ++count;
    return sum;
}

// Lineages by whether they have one change, and then by whether they have the haplotype's others.
struct Linkage {
    std::array<std::array<double, 2>, 2> counts{};

    double with_change() const { return counts[1][0] + counts[1][1]; }
    double total() const { return with_change() + counts[0][0] + counts[0][1]; }

    bool is_tight() const {
        double g = 0;
        for (const int own : {0, 1}) {
            for (const int others : {0, 1}) {
                const double seen = counts[own][others];
                const double expected =
                    (counts[own][0] + counts[own][1]) * (counts[0][others] + counts[1][others]) / total();
                g += seen > 0 ? 2 * seen * std::log(seen / expected) : 0;
            }
        }
        return g >= kLinkedG && counts[0][1] + counts[1][0] <= kMostMixed * std::min(counts[0][0], counts[1][1]);
    }
};

struct Tally {
    int carriers = 0, all = 0;

    double share() const { return carriers / std::max(static_cast<double>(all), 1.0); }
};

class Support {
public:
    Support(const Haplotype& haplotype, const std::vector<Lineage>& lineages)
        : changes_(haplotype), linkages_(haplotype.size()), in_unmutated_(haplotype.size()) {
        std::set<std::int32_t> witnessed;
        std::vector<int> votes(haplotype.size());
        for (const Lineage& lineage : lineages) {
            const auto is_read = [&](std::size_t change) { return lineage.founder->read.code_at(change / 4) < 4; };
            if (!std::all_of(haplotype.begin(), haplotype.end(), is_read)) continue;
            std::transform(haplotype.begin(), haplotype.end(), votes.begin(),
                           [&](std::size_t change) { return lineage.vote(change); });
            const int lead = std::accumulate(votes.begin(), votes.end(), 0);
            const int others = lineage.difference.mismatches - std::max(lead, 0);  // from the closer of the two alleles
            Tally& tally = others <= kMostOfUnmutated ? unmutated_ : mutated_;
            ++tally.all, tally.carriers += lead > 0 ? 1 : 0;
            if (lead > 0 && others <= kMostOfUnmutated) {
                shapes_.insert(lineage.founder->shape);
                for (std::size_t at = 0; at < votes.size(); ++at) in_unmutated_[at] += votes[at] > 0 ? 1 : 0;
            } else if (lead > 0 && others <= kMostOfLittleMutated) {
                ++little_mutated_;
            }
            if (others > kMostMutatedWitness * lineage.difference.sites ||
                !witnessed.insert(lineage.founder->shape).second)
                continue;
            for (std::size_t at = 0; at < votes.size(); ++at) {
                if (votes[at] != 0) ++linkages_[at].counts[votes[at] > 0 ? 1 : 0][lead > votes[at] ? 1 : 0];
            }
        }
    }

    int carriers() const { return unmutated_.carriers + mutated_.carriers; }

    std::optional<Witness> witness() const {
        if (is_in_naive_cells()) return Witness::unmutated_rows;
        if (!is_belied() && (is_linked() || is_fixed())) return Witness::mutated_rows;
        return {};
    }

private:
    bool is_as_common_unmutated() const { return unmutated_.share() >= kLeastOfMutatedShare * mutated_.share(); }

    // The unmutated lineages would have shown it.
    bool is_belied() const { return unmutated_.all * mutated_.share() >= kFewestCarriers && !is_as_common_unmutated(); }

    bool is_in_naive_cells() const {
        constexpr double kWidths = (kMostOfUnmutated + 1.0) / (kMostOfLittleMutated - kMostOfUnmutated);
        const double without_peak = kWidths * little_mutated_ + kStrayUnmutated;
        const int whole = *std::min_element(in_unmutated_.begin(), in_unmutated_.end());
        const bool has_peak = whole > without_peak && poisson_tail(whole, without_peak) < kPeakByChance;
        return has_peak && whole >= kInHaplotype * unmutated_.carriers && shapes_.size() >= kFewestShapes &&
               unmutated_.share() >= kLeastShare && is_as_common_unmutated();
    }

    // Two changes in one codon can be one selected residue.
    bool is_linked() const {
        const bool spans_codons = changes_.front() / 4 / kCodon != changes_.back() / 4 / kCodon;
        const bool is_chance = changes_.size() < kManyChanges && linkages_[0].counts[1][1] < kFewestWithPair;
        return spans_codons && !is_chance &&
               std::all_of(linkages_.begin(), linkages_.end(), [](const Linkage& one) { return one.is_tight(); });
    }

    bool is_fixed() const {
        const int fewest = changes_.size() >= kManyChanges ? kFewestFixedOfMany : kFewestFixedOfFew;
        return std::all_of(linkages_.begin(), linkages_.end(), [&](const Linkage& one) {
            return one.with_change() >= std::max<double>(fewest, kFixedShare * one.total());
        });
    }

    const Haplotype& changes_;
    Tally unmutated_, mutated_;
    int little_mutated_ = 0;
    std::set<std::int32_t> shapes_;  // of the unmutated carriers
    std::vector<Linkage> linkages_;  // these two for each change
    std::vector<int> in_unmutated_;
};

}  // namespace

std::optional<NewAllele> find_new_allele(const Allele& allele, const std::vector<const Founder*>& founders) {
    if (founders.size() < kFewestCarriers) return {};
    std::vector<Lineage> held;
    held.reserve(founders.size());
    for (const Founder* founder : founders) held.push_back({founder, founder->read.difference(allele.packed)});
    std::vector<const Lineage*> lineages;
    lineages.reserve(held.size());
    for (const Lineage& lineage : held) lineages.push_back(&lineage);
    std::stable_sort(lineages.begin(), lineages.end(),
                     [](auto* a, auto* b) { return a->difference.mismatches < b->difference.mismatches; });

    std::set<Haplotype> tried;
    const double fewest = std::max<double>(kFewestCarriers, kLeastShare * static_cast<double>(lineages.size()));
    for (const std::size_t change : common_changes(lineages, fewest)) add_haplotypes(change, lineages, tried);
    std::optional<NewAllele> best;
    for (const Haplotype& haplotype : tried) {
        const Support support(haplotype, held);
        const std::size_t explained = haplotype.size() * support.carriers();
        if (const auto witness = support.witness(); witness && (!best || explained > best->explained))
            best = NewAllele{allele.with(haplotype, *witness), haplotype, explained};
    }
    return best;
}

}  // namespace clonelink
