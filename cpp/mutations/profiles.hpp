// Where a sequence differs from its germline outside the junction.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "annotation/alignment.hpp"
#include "core/bits.hpp"
#include "core/workers.hpp"

namespace clonelink {

// A site is a germline base, counted away from the junction: V upstream from 0, J downstream from kVSites. That makes
// sites agree between rows whatever their gaps, indels and missing ends.
constexpr std::size_t kSites = 384, kWords = kSites / 64;
constexpr std::size_t kChanges = 4 * kSites;  // a change is 4 x site + new base

// At a mutated site, `low` and `high` spell the new base. At any other, `low` says that the row covers the site.
// A row without a usable alignment covers nothing.
struct Profile {
    std::array<std::uint64_t, kWords> mutated{}, low{}, high{};
    std::uint64_t coverage_hash = 0;
    std::int32_t mutations = 0, sites = 0;

    std::uint64_t covered(std::size_t word) const { return mutated[word] | low[word]; }
    std::int32_t v_mutations() const { return mutations - count_bits(mutated.back()); }
    std::int32_t v_sites() const { return sites - count_bits(covered(kWords - 1)); }
    bool is_mutated(std::size_t site) const { return (mutated[site / 64] >> site % 64 & 1) != 0; }
    std::uint64_t shared(const Profile& other, std::size_t word) const {
        return mutated[word] & other.mutated[word] & ~((low[word] ^ other.low[word]) | (high[word] ^ other.high[word]));
    }
    std::size_t change(std::size_t word, std::size_t bit) const {
        return 4 * (64 * word + bit) + 2 * (high[word] >> bit & 1) + (low[word] >> bit & 1);
    }
    bool has(std::size_t wanted) const {
        return is_mutated(wanted / 4) && change(wanted / 4 / 64, wanted / 4 % 64) == wanted;
    }
    template <class Visit>
    void for_each_change(Visit&& visit) const {
        for (std::size_t word = 0; word < kWords; ++word) {
            for_each_bit(mutated[word], [&](std::size_t bit) { visit(change(word, bit)); });
        }
    }
    void prefetch() const {
        for (const auto* plane : {&mutated, &low, &high}) __builtin_prefetch(plane);
        __builtin_prefetch(&sites);
    }
    void recount();  // derives the other fields from the three planes
    void revert(std::size_t site);
    // The row's own V bases, given the germline that they were compared with; and the reverse.
    PackedFlank v_bases(const PackedFlank& germline) const;
    void compare_v(const PackedFlank& bases, const PackedFlank& germline);
    std::uint64_t hash() const;
};

// Each row's profile. Most stay where the reader left them, since a copy would double the largest thing in memory.
class Profiles {
public:
    Profiles() = default;
    explicit Profiles(std::vector<Profile> owned);
    // The profiles must outlive this.
    explicit Profiles(std::vector<const Profile*> borrowed) : rows_(std::move(borrowed)) {}
    Profiles(Profiles&&) = default;  // and no copies, whose rows would point into the original
    Profiles& operator=(Profiles&&) = default;

    std::size_t size() const { return rows_.size(); }
    bool empty() const { return rows_.empty(); }
    const Profile& operator[](std::size_t row) const { return *rows_[row]; }

    // A list that borrows from this one, except for these rows. Both vectors have one list for each of some groups.
    Profiles with(const std::vector<std::vector<std::int32_t>>& rows, std::vector<std::vector<Profile>> profiles) const;

private:
    std::vector<const Profile*> rows_;
    std::vector<std::vector<Profile>> owned_;
};

// A profile's changes folded into a few words, which rule out most pairs without a look at the profiles.
class Sketch {
public:
    Sketch() = default;
    explicit Sketch(const Profile& profile);

    // At least the number of changes that the two share.
    int most_shared(const Sketch& other) const {
        int shared = std::min(hidden_, other.hidden_);
        for (std::size_t word = 0; word < bits_.size(); ++word) shared += count_bits(bits_[word] & other.bits_[word]);
        return shared;
    }

private:
    std::array<std::uint64_t, 3> bits_{};
    int hidden_ = 0;  // changes that fell on a bit that was set already
};

// The last place where the junction stands as it is written, or else in either case and with any gaps; empty if there
// is none.
Span find_junction(std::string_view sequence, std::string_view junction);

// Empty unless the two alignments match column for column. `junction` is its place in them.
Profile read_profile(std::string_view sequence, std::string_view germline, Span junction);

struct Common {
    std::uint32_t fewest;
    double share;
};

// Without the changes that so many of a group's `counted` profiles carry. The result borrows from `profiles`.
// `groups` are numbers from 0.
Profiles without_common(const Profiles& profiles, const std::vector<std::int32_t>& groups,
                        const std::vector<std::int32_t>& counted, Common common, const Workers& workers);

// For each gene: how often each change occurs, and for each site the summed mutations per site of the rows that cover
// it, in units of 1 / kExposureUnit.
struct ChangeCounts {
    static constexpr std::int64_t kExposureUnit = 1 << 20;
    std::vector<std::int64_t> changes, exposure;
};

ChangeCounts count_changes(const Profiles& profiles, const std::vector<std::int32_t>& counted,
                           const std::vector<std::int32_t>& genes, std::size_t gene_count, const Workers& workers);

}  // namespace clonelink
