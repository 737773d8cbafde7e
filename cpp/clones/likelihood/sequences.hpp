// One chain's distinct sequences, and the plain facts about a pair of them. No fitted number enters here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "clones/junctions.hpp"
#include "mutations/profiles.hpp"

namespace clonelink::likelihood {

// The genes of each distinct call: those of call c are genes[starts[c]] to genes[starts[c + 1] - 1], in rising order.
struct CallSets {
    std::vector<std::int32_t> starts, genes;
    std::vector<std::uint64_t> masks;  // a bit for each gene, folded: nearly all pairs are told apart by these

    CallSets(std::vector<std::int32_t> call_starts, std::vector<std::int32_t> call_genes);

    bool share_a_gene(std::int32_t a, std::int32_t b) const {
        if (a == b) return true;
        if ((masks[a] & masks[b]) == 0) return false;
        for (std::int32_t x = starts[a], y = starts[b]; x < starts[a + 1] && y < starts[b + 1];) {
            if (genes[x] == genes[y]) return true;
            ++(genes[x] < genes[y] ? x : y);
        }
        return false;
    }
};

struct Traits {
    std::int32_t profile;  // -1 without a usable alignment
    std::int32_t v, j;     // calls
    std::int32_t gene;     // the first V gene of the call
    std::int32_t pool;     // the junctions that are alike by chance
    std::int32_t load;     // how mutated it is, in bins
};

// A very large class's pairs of at most `limit` mismatches, counted within the class. They take long to find, and each
// round of a fit weighs them anew. A pair may be there twice.
struct ListedPairs {
    std::int32_t limit = -1;
    std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
};

// Items count over all classes.
class Sequences {
public:
    Sequences(const Junctions& junctions, const Profiles& profiles, std::vector<Traits> traits, CallSets v_calls,
              CallSets j_calls);

    const Junctions& junctions() const { return junctions_; }
    const Traits& traits(std::size_t item) const { return traits_[item]; }
    std::size_t class_of(std::size_t item) const { return class_of_[item]; }
    std::size_t length(std::size_t item) const { return junctions_.classes[class_of_[item]].length; }
    const std::uint8_t* symbols(std::size_t item) const {
        const JunctionClass& group = junctions_.classes[class_of_[item]];
        return group.item(item - group.first_item);
    }
    ListedPairs& listed_pairs(std::size_t group) const { return listed_pairs_[group]; }  // for one thread at a time
    bool has_residues() const { return residues_; }
    bool has_mutations() const { return !profiles_.empty(); }

    // Null without a usable alignment.
    const Profile* profile(std::size_t item) const {
        return traits_[item].profile < 0 ? nullptr : &profiles_[traits_[item].profile];
    }

    const CallSets& v_calls() const { return v_calls_; }
    const CallSets& j_calls() const { return j_calls_; }
    bool same_v(std::size_t a, std::size_t b) const { return v_calls_.share_a_gene(traits_[a].v, traits_[b].v); }
    bool same_j(std::size_t a, std::size_t b) const { return j_calls_.share_a_gene(traits_[a].j, traits_[b].j); }

    // Where the lengths differ, the fewest mismatches over all places of one gap in the shorter junction. As in the
    // scan, an ambiguous letter matches anything.
    std::int32_t mismatches(std::size_t a, std::size_t b) const;

    // For junctions of one length, how many mismatches lie at most two letters after the one before.
    std::int32_t clumped_mismatches(std::size_t a, std::size_t b) const;

    // `mismatches` for two junctions' symbols. A count above `limit` may be any number above it.
    std::int32_t mismatches(const std::uint8_t* shorter, std::size_t length, const std::uint8_t* longer,
                            std::size_t gap, std::int32_t limit) const;

private:
    const Junctions& junctions_;
    const Profiles& profiles_;
    std::vector<Traits> traits_;
    CallSets v_calls_, j_calls_;
    std::vector<std::int32_t> class_of_;
    bool residues_;
    mutable std::vector<ListedPairs> listed_pairs_ = std::vector<ListedPairs>(junctions_.classes.size());
};

}  // namespace clonelink::likelihood
