#include "clones/likelihood/crossings.hpp"

#include <cstdlib>
#include <numeric>
#include <tuple>

#include "clones/likelihood/links.hpp"
#include "core/codes.hpp"

namespace clonelink::likelihood {
namespace {

constexpr int kWordBits = 26;
constexpr std::size_t kMostCodons = 64;       // words further into a junction are not indexed
constexpr std::size_t kEntriesPerBin = 2048;  // so that a bin is sorted within the cache
constexpr std::size_t kMostBins = 1 << 13;
constexpr std::size_t kMembersPerSlice = 1 << 13;  // so that a slice is sorted within the cache too
constexpr std::size_t kAhead = 6;                  // pairs whose junctions are on their way from memory
constexpr std::size_t kOwnThreadsFrom = 1 << 15;   // items in a family

// One word of one item. The hash is long enough that two words seldom share one, which would only add a comparison.
struct Entry {
    std::uint32_t word : kWordBits, codon : 6;
    std::int32_t member;  // the item's place in its family
};

// What decides whether two items are compared, side by side in memory.
struct Member {
    const std::uint8_t* symbols;
    std::int32_t item, clone, v, j, length;
    std::int16_t limit, frame;  // its words start after `frame` letters
};

// A range of the bins into which the low bits of the words sort the entries.
struct Bins {
    std::size_t in_all, first, last;

    std::size_t count() const { return last - first; }
    std::size_t place_of(Entry entry) const { return (entry.word & (in_all - 1)) - first; }  // count() or more outside
};

// The entries of some members, bin by bin.
struct Slice {
    std::vector<Entry> entries;
    std::vector<std::uint32_t> starts;
};

// Runs of entries that have one word: run r is entries[ends[r - 1]] to entries[ends[r] - 1].
struct Runs {
    std::vector<Entry> entries;
    std::vector<std::size_t> ends;
};

// Two members, by their places in the family.
struct Pair {
    std::int32_t first, second;
};

// The members of a bin lie all over the memory. So each step of the search runs over the whole bin before the next,
// and can ask for what it will need a few places ahead.
class FamilySearch {
public:
    FamilySearch(const PairModel& model, const CrossSearch& search, const std::int32_t* items, std::size_t count)
        : model_(model),
          sequences_(model.heavy.sequences),
          search_(search),
          codon_(sequences_.has_residues() ? 1 : 3),
          most_gap_(codon_ * static_cast<std::int32_t>(search.most_gap_codons)),
          word_codons_(search.word_codons[search.families[items[0]]]) {
        members_.reserve(count);
        std::for_each_n(items, count, [&](std::int32_t item) {
            const Traits& traits = sequences_.traits(item);
            Member member{sequences_.symbols(item),
                          item,
                          search.clones[item],
                          traits.v,
                          traits.j,
                          static_cast<std::int32_t>(sequences_.length(item)),
                          static_cast<std::int16_t>(search.limits[sequences_.class_of(item)]),
                          0};
            if (member.limit < 0) return;
            members_.push_back(member);
            // After a frameshift, the codons that a junction shares with its relatives are those counted from its end.
            member.frame = static_cast<std::int16_t>(member.length % codon_);
            if (member.frame != 0) members_.push_back(member);
        });
    }

    std::vector<Link> run(const Workers& workers) const {
        std::size_t entries = 0, bins = 1;
        for (const Member& member : members_) entries += words_in(member);
        while (bins * kEntriesPerBin < entries && bins < kMostBins) bins *= 2;

        // The index of a very large family is made for some of its bins at a time, to save memory.
        const std::size_t rounds = std::min(bins, entries / search_.most_indexed + 1);
        std::vector<Slice> slices((members_.size() + kMembersPerSlice - 1) / kMembersPerSlice);
        std::vector<std::vector<Link>> found(bins);
        for (std::size_t round = 0; round < rounds; ++round) {
            const Bins some{bins, bins * round / rounds, bins * (round + 1) / rounds};
            workers.for_ranges(members_.size(), kMembersPerSlice, [&](std::size_t begin, std::size_t end) {
                slices[begin / kMembersPerSlice] = index(begin, end, some);
            });
            workers.for_each(some.count(), [&](std::size_t bin) {
                found[some.first + bin] = weigh(pairs_in_step(shared_words(entries_of_bin(slices, bin))));
            });
        }
        std::vector<Link> links = joined(found);
        const auto ends = [](const Link& link) { return std::pair(link.item, link.other); };
        std::sort(links.begin(), links.end(), [&](const Link& a, const Link& b) { return ends(a) < ends(b); });
        links.erase(std::unique(links.begin(), links.end(), [&](auto& a, auto& b) { return ends(a) == ends(b); }),
                    links.end());
        return links;
    }

private:
    std::size_t words_in(const Member& member) const {
        const std::size_t codons = std::min<std::size_t>(codon_ == 1 ? member.length : member.length / 3, kMostCodons);
        return codons < word_codons_ ? 0 : codons - word_codons_ + 1;
    }

    std::vector<Entry> entries_of_members(std::size_t begin, std::size_t end) const {
        // A base takes four bits and a residue five, so the longest word fits with room to spare.
        const std::size_t bits = codon_ == 1 ? 5 : 12;
        const std::uint64_t mask = (std::uint64_t{1} << bits * word_codons_) - 1;
        std::size_t count = 0;
        for (std::size_t at = begin; at < end; ++at) count += words_in(members_[at]);
        std::vector<Entry> entries(count);
        Entry* next = entries.data();
        for (std::size_t at = begin; at < end; ++at) {
            const std::uint8_t* letters = members_[at].symbols + members_[at].frame;
            const std::size_t words = words_in(members_[at]);
            std::uint64_t word = 0;
            for (std::size_t codon = 0; words > 0 && codon + 1 < words + word_codons_; ++codon, letters += codon_) {
                word = word << bits | (codon_ == 1 ? letters[0] : letters[0] << 8 | letters[1] << 4 | letters[2]);
                if (codon + 1 < word_codons_) continue;
                *next++ = {static_cast<std::uint32_t>((word & mask) * 0x9e3779b97f4a7c15ULL >> 38) & 0x3ffffffU,
                           static_cast<std::uint32_t>(codon + 1 - word_codons_) & 0x3fU, static_cast<std::int32_t>(at)};
            }
        }
        return entries;
    }

    Slice index(std::size_t begin, std::size_t end, Bins bins) const {
        std::vector<Entry> entries = entries_of_members(begin, end);
        if (bins.count() < bins.in_all) {
            std::size_t kept = 0;
            for (const Entry entry : entries) {
                entries[kept] = entry;
                kept += static_cast<std::size_t>(bins.place_of(entry) < bins.count());
            }
            entries.resize(kept);
        }
        Slice slice{std::vector<Entry>(entries.size()), std::vector<std::uint32_t>(bins.count() + 2)};
        for (const Entry entry : entries) ++slice.starts[bins.place_of(entry) + 2];
        std::partial_sum(slice.starts.begin(), slice.starts.end(), slice.starts.begin());
        for (const Entry entry : entries) slice.entries[slice.starts[bins.place_of(entry) + 1]++] = entry;
        return slice;
    }

    static std::vector<Entry> entries_of_bin(const std::vector<Slice>& slices, std::size_t bin) {
        std::size_t count = 0;
        for (const Slice& slice : slices) {
            __builtin_prefetch(slice.entries.data() + slice.starts[bin]);
            count += slice.starts[bin + 1] - slice.starts[bin];
        }
        std::vector<Entry> entries;
        entries.reserve(count);
        for (const Slice& slice : slices) {
            const Entry* const all = slice.entries.data();
            entries.insert(entries.end(), all + slice.starts[bin], all + slice.starts[bin + 1]);
        }
        return entries;
    }

    // Chains the entries of each word together, and keeps the words that a few clones have.
    Runs shared_words(const std::vector<Entry>& entries) const {
        struct Chain {
            std::uint32_t word;
            std::int32_t latest = -1;
            std::uint32_t size = 0;
        };
        // The words of a bin agree in their low bits, so the high ones choose the slot.
        int slot_bits = 4;
        while (std::size_t{1} << slot_bits < 4 * entries.size() && slot_bits < kWordBits) ++slot_bits;
        std::vector<Chain> chains(std::size_t{1} << slot_bits);
        std::vector<std::int32_t> earlier(entries.size());
        std::vector<std::uint32_t> shared(entries.size());  // the slots of the words that occur more than once
        std::size_t shared_count = 0;
        for (std::size_t at = 0; at < entries.size(); ++at) {
            const std::uint32_t word = entries[at].word;
            std::uint32_t slot = word >> (kWordBits - slot_bits);
            while ((chains[slot].size != 0) & (chains[slot].word != word)) slot = (slot + 1) & (chains.size() - 1);
            Chain& chain = chains[slot];
            chain.word = word;
            earlier[at] = std::exchange(chain.latest, static_cast<std::int32_t>(at));
            shared[shared_count] = slot;
            shared_count += static_cast<std::size_t>(++chain.size == 2);
        }
        shared.resize(shared_count);

        Runs runs;
        std::vector<Entry> sharing;
        std::vector<std::int32_t> clones;
        for (const std::uint32_t slot : shared) {
            const bool crowded = chains[slot].size > search_.most_with_a_word;
            sharing.clear(), clones.clear();
            for (std::int32_t at = chains[slot].latest; at >= 0 && clones.size() <= search_.most_with_a_word;
                 at = earlier[at]) {
                sharing.push_back(entries[at]);
                __builtin_prefetch(&members_[entries[at].member]);
                if (!crowded) continue;
                const std::int32_t clone = members_[entries[at].member].clone;
                if (std::find(clones.begin(), clones.end(), clone) == clones.end()) clones.push_back(clone);
            }
            if (clones.size() > search_.most_with_a_word) continue;
            if (crowded) thin_out(sharing);
            runs.entries.insert(runs.entries.end(), sharing.begin(), sharing.end());
            runs.ends.push_back(runs.entries.size());
        }
        return runs;
    }

    // Keeps a few items of each clone, so that a large clone's own words cost no more than any other's.
    void thin_out(std::vector<Entry>& sharing) const {
        const auto rank = [&](Entry entry) {
            const Member& member = members_[entry.member];
            return std::tuple(member.clone, search_.order[member.item], std::uint32_t{entry.codon}, member.frame);
        };
        std::sort(sharing.begin(), sharing.end(), [&](Entry a, Entry b) { return rank(a) < rank(b); });
        std::size_t kept = 0, of_clone = 0;
        std::int32_t clone = -1;
        for (const Entry entry : sharing) {
            of_clone =
                std::exchange(clone, members_[entry.member].clone) == members_[entry.member].clone ? of_clone + 1 : 1;
            if (of_clone <= search_.most_of_a_clone) sharing[kept++] = entry;
        }
        sharing.resize(kept);
    }

    // The pairs of two clones whose word lies equally far from their starts or their ends.
    std::vector<Pair> pairs_in_step(const Runs& runs) const {
        std::size_t most = 0, begin = 0, count = 0;
        for (const std::size_t end : runs.ends) most += (end - begin) * (end - begin - 1) / 2, begin = end;
        std::vector<Pair> pairs(most);
        begin = 0;
        for (const std::size_t end : runs.ends) {
            for (std::size_t later = begin + 1; later < end; ++later) {
                const Entry first = runs.entries[later];
                const Member& x = members_[first.member];
                for (std::size_t sooner = begin; sooner < later; ++sooner) {
                    const Entry second = runs.entries[sooner];
                    const Member& y = members_[second.member];
                    const std::int32_t gap = x.length - y.length;
                    const std::int32_t shift =
                        (static_cast<std::int32_t>(first.codon) - static_cast<std::int32_t>(second.codon)) * codon_ +
                        x.frame - y.frame;
                    // Without branches: most pairs fail here, for one reason or another.
                    const bool in_step = (shift == 0) | (shift == gap), in_reach = std::abs(gap) <= most_gap_;
                    pairs[count] = {first.member, second.member};
                    count += static_cast<std::size_t>(in_step & in_reach & (x.clone != y.clone));
                }
            }
            begin = end;
        }
        pairs.resize(count);
        return pairs;
    }

    bool differ_as_relatives_may(const Member& x, const Member& y) const {
        const bool same_v = sequences_.v_calls().share_a_gene(x.v, y.v);
        if (x.length == y.length) return same_v != sequences_.j_calls().share_a_gene(x.j, y.j);
        return same_v;
    }

    std::vector<Link> weigh(std::vector<Pair> pairs) const {
        const auto ruled_out = [&](Pair pair) {
            return !differ_as_relatives_may(members_[pair.first], members_[pair.second]);
        };
        pairs.erase(std::remove_if(pairs.begin(), pairs.end(), ruled_out), pairs.end());
        std::vector<Link> links;
        for (std::size_t at = 0; at < pairs.size(); ++at) {
            const Pair coming = pairs[std::min(at + kAhead, pairs.size() - 1)];
            for (const Member* member : {&members_[coming.first], &members_[coming.second]}) {
                __builtin_prefetch(member->symbols);
                __builtin_prefetch(member->symbols + member->length);
            }
            const Member &x = members_[pairs[at].first], &y = members_[pairs[at].second];
            const Member &shorter = x.length < y.length ? x : y, &longer = x.length < y.length ? y : x;
            const std::int32_t limit = std::min(x.limit, y.limit);
            const std::int32_t mismatches = sequences_.mismatches(shorter.symbols, shorter.length, longer.symbols,
                                                                  longer.length - shorter.length, limit);
            if (mismatches > limit) continue;
            const std::int32_t a = std::min(x.item, y.item), b = std::max(x.item, y.item);
            const double odds = model_.weigh(a, b, mismatches, model_.heavy.overlap(a, b));
            if (odds >= search_.lowest) links.push_back({a, b, odds});
        }
        return links;
    }

    const PairModel& model_;
    const Sequences& sequences_;
    const CrossSearch& search_;
    std::int32_t codon_, most_gap_;  // in letters
    std::size_t word_codons_;
    std::vector<Member> members_;
};

}  // namespace

std::vector<Link> find_crossings(const PairModel& model, const CrossSearch& search, const Workers& workers) {
    const Groups families(search.families, search.word_codons.size());
    std::vector<std::vector<Link>> found(families.count());
    const auto search_family = [&](std::size_t family) {
        found[family] = FamilySearch(model, search, families.begin(family), families.size(family)).run(workers);
    };
    // Small families run side by side. A large one has all the threads, so that only its index is in memory.
    workers.for_each(families.count(), [&](std::size_t family) {
        if (families.size(family) > 1 && families.size(family) < kOwnThreadsFrom) search_family(family);
    });
    for (std::size_t family = 0; family < families.count(); ++family) {
        if (families.size(family) >= kOwnThreadsFrom) search_family(family);
    }
    return joined(found);
}

}  // namespace clonelink::likelihood
