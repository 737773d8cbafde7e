#include "mutations/genotype.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "core/codes.hpp"
#include "core/places.hpp"
#include "mutations/haplotypes.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kMostFounders = 1000;  // of one given allele; more would add little
constexpr int kMostRounds = 8;               // in each, every allele may give one new one
constexpr int kMargin = 6;  // in FlankTable's scores: three more mismatches than the closest allele has

// Before any lineage is seen, an allele is worth so many lineages. The aligner that called one also saw the junction.
constexpr double kListed = 0.03, kCalled = 0.1;
// A lineage counts for its allele up to this share of mutated bases, and only if a scope has so many with half as much.
constexpr double kMostMutatedVoter = 0.1;
constexpr int kFewestVoters = 20, kVotingRounds = 6;
// An allele is as common in unmutated lineages as in others. It keeps at most this many times the lineages that its
// unmutated ones predict, with this much of one granted. Any more are hot spots that imitate it.
constexpr double kMostExcess = 3, kGrantedUnmutated = 0.3;
// The chance of one particular change, in units of a read's share of mutated bases: a third, and more for the hot spots
// at which alleles tend to differ.
constexpr double kOneChange = 0.5;
constexpr double kUnreadSite = 0.25;  // of a mismatch, for a base of the read that an allele does not reach

// Expected wrong bases that come from alleles of no reference: we allow for one in ten, with one or two changes. So
// many unmutated lineages of an allele halve that, since they would have shown one.
constexpr double kDoubtOfUnseen = 0.15, kHalvingDoubt = 8;

// A call vouches for a stand-in if one of its rows differs at no more than this share of the bases, or two clones agree
// in no more than this share of differences. Different genes of a mouse are seldom closer.
constexpr double kCloseAlone = 0.02, kCloseTogether = 0.01;

struct Option {
    std::int32_t allele;
    int mismatches, sites;
    double likelihood;
    double presumed;  // its worth before any lineage is seen
};
using Options = std::vector<Option>;

struct Given {
    PackedFlank packed;
    Allele allele;
    int species;
    std::uint64_t hash;
};

// The alleles that the rows of one scope and species choose from.
class Candidates {
public:
    Candidates(const Reference& reference, const std::vector<Given>& given, const std::set<std::int32_t>& used)
        : reference_(reference), given_(given) {
        std::map<std::string, const Allele*> own;  // so that their order is not that of the rows
        for (const std::int32_t place : used) {
            const Allele& allele = given[place].allele;
            const auto [found, is_new] = own.emplace(allele.gapped, &allele);
            if (std::tie(allele.witness, allele.gene) < std::tie(found->second->witness, found->second->gene))
                found->second = &allele;
        }
        std::set<std::int32_t> rivals;
        for (const auto& [_, allele] : own) {
            for (const std::int32_t gene : rivals_of(reference, *allele, given[*used.begin()].species))
                rivals.insert(gene);
        }
        // A whole gene comes before a part that is completed to the same bases.
        std::vector<std::int32_t> genes(rivals.begin(), rivals.end());
        std::stable_sort(genes.begin(), genes.end(), [&](std::int32_t a, std::int32_t b) {
            return reference.genes()[a].flank.size() > reference.genes()[b].flank.size();
        });
        for (const std::int32_t gene : genes) add(allele_of(reference, gene));
        for (const auto& [_, allele] : own) add(*allele);
        for (const std::int32_t place : used) of_given_[place] = places_.at(given[place].allele.flank);
        index();
    }

    const std::vector<Allele>& alleles() const { return alleles_; }
    double odds_for(std::int32_t allele) const { return 1 + lineages_[allele] / kListed; }
    std::int32_t of_given(std::int32_t given) const { return of_given_.at(given); }

    void options_of(const PackedFlank& read, std::int32_t given, Options& options) const {
        options.clear();
        const auto offer = [&](std::int32_t place) {
            const Allele& allele = alleles_[place];
            const PackedFlank::Difference difference = read.difference(allele.packed);
            const bool is_called = allele.packed.difference(given_[given].packed).mismatches == 0 || is_users(allele);
            const double presumed = is_called ? kCalled : allele.witness == Witness::file ? 0 : kListed;
            options.push_back({place, difference.mismatches, difference.sites, 1, presumed});
        };
        const std::int32_t own = of_given(given);
        offer(own);
        options[0].presumed = kCalled;
        for (const FlankTable::Hit hit : table_.best(read, everywhere_, kMargin)) {
            if (hit.place != own) offer(hit.place);
        }
        const auto faults = [sites = options[0].sites](const Option& option) {
            return option.mismatches + kUnreadSite * std::max(sites - option.sites, 0);
        };
        double fewest = faults(options[0]);
        for (const Option& option : options) fewest = std::min(fewest, faults(option));
        const double one_change = kOneChange * (fewest + 1) / (options[0].sites + 1);
        for (Option& option : options) {
            if (faults(option) > fewest) option.likelihood = std::pow(one_change, faults(option) - fewest);
        }
    }

    // The likeliest. Of equals, the longest, and then the first.
    const Option& best_of(const Options& options) const {
        const auto rank = [&](const Option& option) {
            return std::tuple{odds_of(option), alleles_[option.allele].flank.size(), -option.allele};
        };
        return *std::max_element(options.begin(), options.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    }

    float doubt_of(const Options& options, const Option& best) const {
        double total = 0, wrong = 0;
        for (const Option& option : options) {
            total += odds_of(option);
            if (&option != &best)
                wrong += odds_of(option) *
                         alleles_[option.allele].packed.difference(alleles_[best.allele].packed).mismatches;
        }
        const double unseen = best.mismatches == 0 ? 0 : kDoubtOfUnseen / (1 + unmutated_[best.allele] / kHalvingDoubt);
        return static_cast<float>(wrong / total + unseen);
    }

    // `givens` follows `founders`.
    void learn(const std::vector<Founder>& founders, const std::vector<std::int32_t>& givens) {
        std::vector<Options> options(founders.size());
        for (int round = 0;; ++round) {
            for (std::size_t at = 0; at < founders.size(); ++at) options_of(founders[at].read, givens[at], options[at]);
            vote(options);
            if (round == kMostRounds) return;
            std::map<std::int32_t, std::vector<const Founder*>> by_allele;
            for (std::size_t at = 0; at < founders.size(); ++at)
                by_allele[best_of(options[at]).allele].push_back(&founders[at]);
            if (!add_new_alleles(by_allele)) return;
            index();
        }
    }

private:
    bool is_users(const Allele& allele) const {
        return allele.witness == Witness::reference && reference_.genes()[allele.gene].set == kUsersSet;
    }
    double odds_of(const Option& option) const {
        return option.likelihood * (option.presumed + lineages_[option.allele]);
    }

    // A new allele's carriers are strewn over its close relatives by their mutations, and would found one on each. So
    // of those that share a change, only the best is taken in a round.
    bool add_new_alleles(const std::map<std::int32_t, std::vector<const Founder*>>& by_allele) {
        std::vector<NewAllele> found;
        for (const auto& [allele, own] : by_allele) {
            if (auto one = find_new_allele(alleles_[allele], own)) found.push_back(std::move(*one));
        }
        std::stable_sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.explained > b.explained; });
        const std::size_t known = alleles_.size();
        std::set<std::size_t> taken;
        for (NewAllele& one : found) {
            const auto is_taken = [&](std::size_t change) { return taken.count(change) > 0; };
            if (std::any_of(one.changes.begin(), one.changes.end(), is_taken)) continue;
            taken.insert(one.changes.begin(), one.changes.end());
            add(std::move(one.allele));
        }
        return alleles_.size() > known;
    }

    void add(Allele allele) {
        if (places_.emplace(allele.flank, alleles_.size()).second) alleles_.push_back(std::move(allele));
    }

    void index() {
        std::vector<PackedFlank> packed;
        packed.reserve(alleles_.size());
        for (const Allele& allele : alleles_) packed.push_back(allele.packed);
        table_ = FlankTable(packed), everywhere_ = all_places(packed.size());
        lineages_.assign(packed.size(), 0), unmutated_.assign(packed.size(), 0);
    }

    // Expectation maximisation: each lineage is shared out by the alleles' present weights.
    void vote(const std::vector<Options>& founders) {
        std::vector<const Options*> voters;
        int clear = 0;
        for (const Options& options : founders) {
            const Option& closest = best_of(options);
            if (closest.mismatches <= kMostMutatedVoter * closest.sites) voters.push_back(&options);
            clear += closest.mismatches <= kMostMutatedVoter / 2 * closest.sites ? 1 : 0;
        }
        for (int round = 0; round < kVotingRounds && clear >= kFewestVoters; ++round) {
            std::vector<double> lineages(alleles_.size()), unmutated(alleles_.size());
            for (const Options* options : voters) {
                double total = 0;
                for (const Option& option : *options) total += odds_of(option);
                for (const Option& option : *options) {
                    lineages[option.allele] += odds_of(option) / total;
                    if (option.mismatches <= kMostOfUnmutated) unmutated[option.allele] += odds_of(option) / total;
                }
            }
            const double all_unmutated = std::accumulate(unmutated.begin(), unmutated.end(), 1.0);
            const double per_unmutated = static_cast<double>(voters.size()) / all_unmutated;
            for (std::size_t allele = 0; allele < lineages.size(); ++allele) {
                const double predicted = per_unmutated * (unmutated[allele] + kGrantedUnmutated);
                // Less one, so that no lineage vouches for itself.
                lineages_[allele] = std::max(std::min(lineages[allele], kMostExcess * predicted) - 1, 0.0);
            }
            unmutated_ = std::move(unmutated);
        }
    }

    const Reference& reference_;
    const std::vector<Given>& given_;
    std::vector<Allele> alleles_;
    std::map<std::string, std::int32_t> places_;  // by flank
    std::unordered_map<std::int32_t, std::int32_t> of_given_;
    FlankTable table_;
    GenePlaces everywhere_;
    std::vector<double> lineages_, unmutated_;  // of each allele
};

// Their profiles lie all over the memory, so each is asked for ahead.
template <class Visit>
void for_each_row(const std::vector<std::int32_t>& rows, const Profiles& profiles, Visit&& visit) {
    constexpr std::size_t kAhead = 8;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        profiles[rows[std::min(at + kAhead, rows.size() - 1)]].prefetch();
        visit(rows[at], profiles[rows[at]]);
    }
}

// The least mutated row of each clone, in the order of a hash of their content.
std::vector<std::int32_t> founding_rows(const std::vector<std::int32_t>& own, const GenotypeRows& rows,
                                        const std::vector<Given>& given) {
    using Rank = std::tuple<int, std::uint64_t, std::int32_t>;  // mutations, hash, row
    std::vector<Rank> best;
    std::vector<std::int32_t> clones;
    CodeTable table(own.size());
    for_each_row(own, rows.profiles, [&](std::int32_t row, const Profile& profile) {
        const Rank rank{profile.mutations,
                        hash_word(rows.hashes[row] ^ profile.hash() ^ given[rows.germlines[row]].hash), row};
        const std::int32_t clone = rows.clones[row];
        const auto [place, is_new] =
            table.find_or_add(hash_word(clone), [&](std::int32_t known) { return clones[known] == clone; });
        if (is_new) best.push_back(rank), clones.push_back(clone);
        best[place] = std::min(best[place], rank);
    });
    std::sort(best.begin(), best.end(), [](const Rank& a, const Rank& b) { return std::get<1>(a) < std::get<1>(b); });
    std::vector<std::int32_t> founders(best.size());
    std::transform(best.begin(), best.end(), founders.begin(), [](const Rank& rank) { return std::get<2>(rank); });
    return founders;
}

// `own` are the rows of one call whose allele is a stand-in.
bool is_vouched_for(std::vector<std::int32_t> own, const GenotypeRows& rows, const Genotype& found) {
    const Profiles& profiles = found.mutations;
    const auto rank = [&](std::int32_t row) {
        return std::pair{profiles[row].mutations, rows.hashes[row] ^ profiles[row].hash()};
    };
    std::sort(own.begin(), own.end(), [&](std::int32_t a, std::int32_t b) { return rank(a) < rank(b); });
    const Profile& closest = profiles[own[0]];
    const auto other = std::find_if(own.begin(), own.end(), [&](std::int32_t row) {
        return rows.clones[row] != rows.clones[own[0]] && found.of_rows[row] == found.of_rows[own[0]];
    });
    int shared = 0;
    for (std::size_t word = 0; word < kWords && other != own.end(); ++word)
        shared += count_bits(closest.shared(profiles[*other], word));
    return closest.mutations <= kCloseAlone * closest.sites ||
           (other != own.end() && shared <= kCloseTogether * closest.sites);
}

// A row's allele, and its differences from that.
struct Choice {
    std::int32_t allele;
    float doubt;
    Profile profile;
};

// What the rows of one scope and species come to.
struct Part {
    std::vector<std::int32_t> rows, changed_rows;
    std::vector<Profile> changed;
    std::vector<Allele> alleles;
    std::vector<double> odds;
};

void settle(Part& part, const Reference& reference, const std::vector<Given>& given, const GenotypeRows& rows,
            bool learns, Genotype& found) {
    std::vector<std::uint8_t> is_used(given.size());
    std::set<std::int32_t> used;
    for (const std::int32_t row : part.rows) {
        if (std::exchange(is_used[rows.germlines[row]], 1) == 0) used.insert(rows.germlines[row]);
    }
    Candidates candidates(reference, given, used);
    const auto bases_of = [&](std::int32_t row) {
        return rows.profiles[row].v_bases(given[rows.germlines[row]].packed);
    };
    if (learns) {
        std::vector<Founder> founders;
        std::vector<std::int32_t> givens;
        std::vector<std::size_t> counts(candidates.alleles().size());
        for (const std::int32_t row : founding_rows(part.rows, rows, given)) {
            if (++counts[candidates.of_given(rows.germlines[row])] > kMostFounders) continue;
            founders.push_back({bases_of(row), rows.shapes[row]}), givens.push_back(rows.germlines[row]);
        }
        candidates.learn(founders, givens);
    }
    Options options;
    const auto choose = [&](std::int32_t row) {
        const PackedFlank bases = bases_of(row);
        candidates.options_of(bases, rows.germlines[row], options);
        const Option& best = candidates.best_of(options);
        Choice choice{best.allele, candidates.doubt_of(options, best), rows.profiles[row]};
        choice.profile.compare_v(bases, candidates.alleles()[best.allele].packed);
        return choice;
    };
    std::vector<std::int32_t> kept(candidates.alleles().size(), -1);
    const auto take = [&](std::int32_t row, const Choice& choice) {
        if (kept[choice.allele] < 0) {
            kept[choice.allele] = static_cast<std::int32_t>(part.alleles.size());
            part.alleles.push_back(candidates.alleles()[choice.allele]);
            part.odds.push_back(candidates.odds_for(choice.allele));
        }
        found.of_rows[row] = kept[choice.allele], found.doubts[row] = choice.doubt;
        if (choice.profile.mutated != rows.profiles[row].mutated || choice.profile.sites != rows.profiles[row].sites)
            part.changed_rows.push_back(row), part.changed.push_back(choice.profile);
    };
    // Unmutated rows with one germline and one coverage are all alike.
    std::vector<std::pair<std::int32_t, std::uint64_t>> kinds;
    std::vector<Choice> of_kinds;
    CodeTable table;
    for_each_row(part.rows, rows.profiles, [&](std::int32_t row, const Profile& profile) {
        if (profile.mutations > 0) return take(row, choose(row));
        const std::pair kind{rows.germlines[row], profile.coverage_hash};
        const auto [place, is_new] = table.find_or_add(hash_word(kind.first) ^ kind.second,
                                                       [&](std::int32_t known) { return kinds[known] == kind; });
        if (is_new) kinds.push_back(kind), of_kinds.push_back(choose(row));
        take(row, of_kinds[place]);
    });
}

}  // namespace

Genotype find_genotype(const Reference& reference, const std::vector<GivenGermline>& germlines,
                       const GenotypeRows& rows, bool learns, const Workers& workers) {
    std::vector<Given> given(germlines.size(), {{}, {"", -1, Witness::file}, kUsersSet, 0});
    workers.for_each(given.size(), [&](std::size_t at) {
        Allele allele = allele_of(reference, germlines[at].gapped);
        const int species = species_of(reference, allele);
        const std::string flank = without_dots(germlines[at].gapped);
        given[at] = {PackedFlank(flank), std::move(allele), species, hash_bytes(flank.data(), flank.size())};
    });

    const std::size_t count = rows.profiles.size();
    std::vector<Part> parts;
    std::map<std::pair<std::int32_t, int>, std::size_t> part_of;
    for (std::size_t row = 0; row < count; ++row) {
        if (rows.profiles[row].sites == 0) continue;
        const auto [place, is_new] =
            part_of.try_emplace({rows.scopes[row], given[rows.germlines[row]].species}, parts.size());
        (is_new ? parts.emplace_back() : parts[place->second]).rows.push_back(static_cast<std::int32_t>(row));
    }
    Genotype found;
    found.of_rows.assign(count, -1), found.doubts.resize(count), found.is_orphan.resize(count);
    const auto order = by_falling_size(parts.size(), 0, [&](std::size_t at) { return parts[at].rows.size(); });
    workers.for_each(order.size(),
                     [&](std::size_t at) { settle(parts[order[at]], reference, given, rows, learns, found); });

    std::vector<std::vector<std::int32_t>> changed_rows;
    std::vector<std::vector<Profile>> changed;
    std::map<std::pair<std::int32_t, std::int32_t>, std::vector<std::int32_t>> stand_ins;  // by scope and call
    for (Part& part : parts) {
        for (const std::int32_t row : part.rows) {
            found.of_rows[row] += static_cast<std::int32_t>(found.alleles.size());
            if (germlines[rows.germlines[row]].is_stand_in)
                stand_ins[{rows.scopes[row], rows.calls[row]}].push_back(row);
        }
        std::move(part.alleles.begin(), part.alleles.end(), std::back_inserter(found.alleles));
        found.odds.insert(found.odds.end(), part.odds.begin(), part.odds.end());
        changed_rows.push_back(std::move(part.changed_rows)), changed.push_back(std::move(part.changed));
    }
    found.mutations = rows.profiles.with(changed_rows, std::move(changed));
    for (const auto& [_, own] : stand_ins) {
        if (is_vouched_for(own, rows, found)) continue;
        for (const std::int32_t row : own) found.is_orphan[row] = 1;
    }
    return found;
}

}  // namespace clonelink
