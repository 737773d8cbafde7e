#include "clones/sweep.hpp"

#include <array>
#include <numeric>
#include <unordered_map>

#include "clones/blocks.hpp"
#include "clones/neighbourhoods.hpp"
#include "core/bits.hpp"
#include "core/places.hpp"

namespace clonelink {
namespace {

using Chosen = std::vector<std::int32_t>;  // places in a bucket

// Junctions as picks: one for each letter at each telling place, and 0 for an ambiguous letter.
class Spelling {
public:
    Spelling(const JunctionClass& group, const std::vector<std::int32_t>& items)
        : group_(group), letters_(group.residues ? kAnyResidue : 4) {
        choose_places(items);
    }

    std::size_t places() const { return places_.size(); }

    Picks of(const std::vector<std::int32_t>& items) const {
        const std::size_t width = (places() + kSieveStep - 1) / kSieveStep * kSieveStep;
        Picks picks{std::vector<std::size_t>(items.size() + 1), std::vector<std::uint16_t>(items.size() * width)};
        for (std::size_t at = 0; at < items.size(); ++at) {
            const std::uint8_t* const symbols = group_.item(items[at]);
            std::uint16_t* const own = picks.values.data() + at * width;
            for (std::size_t place = 0; place < places(); ++place) {
                const std::size_t letter = letter_of(symbols[places_[place]]);
                own[place] = static_cast<std::uint16_t>(letter == letters_ ? 0 : 1 + place * letters_ + letter);
            }
            picks.starts[at + 1] = (at + 1) * width;
        }
        return picks;
    }

    // Turns slices of the columns that have each pick into slices of those that have another letter there.
    void turn_to_mismatches(AlignedVector<Slice>& slices) const {
        for (std::size_t place = 0; place < places(); ++place) {
            Slice* const of_place = &slices[1 + place * letters_];
            for (std::size_t word = 0; word < kSliceWords; ++word) {
                std::uint64_t clear = 0;
                for (std::size_t letter = 0; letter < letters_; ++letter) clear |= of_place[letter].words[word];
                for (std::size_t letter = 0; letter < letters_; ++letter) of_place[letter].words[word] ^= clear;
            }
        }
    }

    std::size_t kinds() const { return 1 + places() * letters_; }

private:
    static constexpr std::size_t kSampledPairs = 128, kMostPlaces = 256;
    static constexpr double kIgnoredShare = 0.03;  // of the mismatches

    std::size_t letter_of(std::uint8_t symbol) const { return group_.residues ? symbol : kBaseNumber[symbol]; }

    // The most varied places first, and without those at which nearly all agree. Leaving a place out only lets more
    // pairs through the sieve.
    void choose_places(const std::vector<std::int32_t>& items) {
        std::vector<std::size_t> mismatches(group_.length);
        for (std::uint64_t pair = 0; pair < kSampledPairs; ++pair) {
            const std::uint8_t* const a = group_.item(items[hash_word(2 * pair) % items.size()]);
            const std::uint8_t* const b = group_.item(items[hash_word(2 * pair + 1) % items.size()]);
            for (std::size_t place = 0; place < group_.length; ++place) mismatches[place] += a[place] != b[place];
        }
        places_ = sorted_places(group_.length, [&](auto a, auto b) { return mismatches[a] > mismatches[b]; });
        const std::size_t total = std::accumulate(mismatches.begin(), mismatches.end(), std::size_t{0});
        std::size_t kept = 0;
        for (std::size_t seen = 0; kept < std::min(group_.length, kMostPlaces); seen += mismatches[places_[kept++]]) {
            if (kept % kSieveStep == 0 && seen > (1 - kIgnoredShare) * total) break;
        }
        places_.resize(kept);
    }

    const JunctionClass& group_;
    std::size_t letters_;
    std::vector<std::int32_t> places_;
};

Picks gathered(const Picks& all, const Chosen& chosen) {
    Picks some;
    if (all.empty()) return some;
    for (const std::int32_t one : chosen) {
        some.values.insert(some.values.end(), all.begin(one), all.end(one));
        some.end_list();
    }
    return some;
}

// A sweep's items, or some of them, side by side in memory.
struct Bucket {
    std::vector<std::int32_t> items;
    Picks letters, marks;

    Bucket only(const Chosen& chosen) const {
        std::vector<std::int32_t> some(chosen.size());
        for (std::size_t at = 0; at < chosen.size(); ++at) some[at] = items[chosen[at]];
        return {std::move(some), gathered(letters, chosen), gathered(marks, chosen)};
    }
};

// For each pick, which of the lists from `first` up to `last` have it.
AlignedVector<Slice> slices_of(const Picks& picks, std::size_t kinds, std::size_t first, std::size_t last) {
    AlignedVector<Slice> slices(kinds);
    for (std::size_t column = 0; column < last - first; ++column) {
        const std::uint64_t bit = std::uint64_t{1} << column % 64;
        std::for_each(picks.begin(first + column), picks.end(first + column),
                      [&](std::uint16_t pick) { slices[pick].words[column / 64] |= bit; });
    }
    slices[0] = {};
    return slices;
}

Slice first_columns(std::size_t count) {
    Slice slice{};
    std::fill_n(slice.words, count / 64, ~std::uint64_t{0});
    if (count % 64 != 0) slice.words[count / 64] = (std::uint64_t{1} << count % 64) - 1;
    return slice;
}

void close_columns(Slice& open, const Slice& closed) {
    for (std::size_t word = 0; word < kSliceWords; ++word) open.words[word] &= ~closed.words[word];
}

class Sweeper {
public:
    Sweeper(const JunctionClass& group, const Sweep& wanted, const Links& links, DisjointSets& sets, PairMeter& meter,
            const Workers& workers, const SweepTuning& tuning)
        : group_(group),
          wanted_(wanted),
          links_(links),
          sets_(sets),
          meter_(meter),
          workers_(workers),
          tuning_(tuning),
          spelling_(group, wanted.items),
          all_{wanted.items, spelling_.of(wanted.items), wanted.marks},
          mark_kinds_(1 + std::accumulate(wanted.marks.values.begin(), wanted.marks.values.end(), std::uint16_t{0},
                                          [](auto a, auto b) { return std::max(a, b); })) {}

    void run() const {
        if (const std::uint64_t pairs = pairs_in_buckets(); pairs > 0) {
            meter_.planned += pairs;
            for (std::size_t block = 0; block < blocks(); ++block) connect_buckets(block);
        } else {
            meter_.planned += pairs_among(wanted_.items.size());
            connect(all_);
        }
    }

private:
    static constexpr std::size_t kRowsAtOnce = 128;  // their open columns and the slices fit the first cache
    static constexpr std::size_t kItemsPerTask = 1 << 14;
    static constexpr std::size_t kCostInBuckets = 2;  // of a pair: the items lie scattered, and close pairs recur
    static constexpr std::size_t kGainOfSorting = 8;  // in speed, by neighbourhoods; measured on five clones

    std::size_t blocks() const { return static_cast<std::size_t>(wanted_.most) + 1; }

    bool is_worth_sorting(const Bucket& bucket) const {
        return bucket.items.size() >= tuning_.smallest_sorted && are_of_few_clones(group_, bucket.items, wanted_.most);
    }

    // Unequal blocks share a bucket too, or else most would be too small to fill a slice.
    std::size_t bucket_count() const {
        return 1 + wanted_.items.size() / std::min(kSliceColumns, tuning_.pairs_per_item);
    }

    // The items by their block's bucket. The last group has those with an ambiguous letter there, which matches any.
    Groups by_block(std::size_t block, std::size_t buckets) const {
        std::vector<std::int32_t> codes(wanted_.items.size());
        workers_.for_each(codes.size(), kItemsPerTask, [&](std::size_t at) {
            const std::uint16_t* const picks = all_.letters.begin(at);
            bool clear = true;
            for (std::size_t place = block; place < spelling_.places(); place += blocks()) clear &= picks[place] != 0;
            const std::uint64_t hash = hash_of_block(picks, spelling_.places(), block, blocks());
            codes[at] = static_cast<std::int32_t>(clear ? (hash >> 32) * buckets >> 32 : buckets);
        });
        return {codes, buckets + 1};
    }

    // With the ambiguous items in each bucket that has another, and in the first in any case.
    static std::vector<std::size_t> bucket_sizes(const Groups& groups) {
        std::vector<std::size_t> sizes(groups.count() - 1);
        for (std::size_t bucket = 0; bucket < sizes.size(); ++bucket) {
            if (bucket == 0 || groups.size(bucket) > 0) sizes[bucket] = groups.size(bucket) + groups.size(sizes.size());
        }
        return sizes;
    }

    // 0 if it is quicker to sieve all pairs.
    std::uint64_t pairs_in_buckets() const {
        const std::uint64_t count = wanted_.items.size();
        const std::uint64_t all_pairs = pairs_among(count) / (is_worth_sorting(all_) ? kGainOfSorting : 1);
        if (blocks() > spelling_.places() || blocks() * count * tuning_.pairs_per_item >= all_pairs) return 0;
        std::uint64_t pairs = 0, placed = 0;
        for (std::size_t block = 0; block < blocks(); ++block) {
            for (const std::size_t size : bucket_sizes(by_block(block, bucket_count()))) {
                pairs += pairs_among(size), placed += size;
            }
            if (kCostInBuckets * pairs + placed * tuning_.pairs_per_item >= all_pairs) return 0;
        }
        return pairs;
    }

    void connect_buckets(std::size_t block) const {
        const std::size_t buckets = bucket_count();
        const Groups groups = by_block(block, buckets);
        largest_first(bucket_sizes(groups), workers_, [&](std::size_t bucket) {
            Chosen chosen(groups.size(bucket) + groups.size(buckets));
            std::merge(groups.begin(bucket), groups.end(bucket), groups.begin(buckets), groups.end(buckets),
                       chosen.begin());
            connect(all_.only(chosen));
        });
    }

    void connect(const Bucket& bucket) const {
        const std::size_t count = bucket.items.size();
        if (is_worth_sorting(bucket)) {
            const Neighbourhoods sorted = find_neighbourhoods(group_, bucket.items);
            return connect_runs(bucket.only(sorted.order), sorted.runs);
        }
        std::vector<Run> runs;
        for (std::size_t first = 0; first < count; first += kSliceColumns) {
            runs.push_back({first, std::min(first + kSliceColumns, count)});
        }
        connect_runs(bucket, runs);
    }

    void connect_runs(const Bucket& bucket, const std::vector<Run>& runs) const {
        workers_.for_each(runs.size(), [&](std::size_t at) {
            connect_columns(bucket, runs[at]);
            meter_.done += pairs_among(runs[at].last) - pairs_among(runs[at].first);
        });
    }

    std::int32_t root(std::int32_t item) const {
        return sets_.find(static_cast<std::int32_t>(group_.first_item) + item);
    }

    // The columns are the run's items. Each meets the rows before it.
    void connect_columns(const Bucket& bucket, const Run& run) const {
        const std::size_t first = run.first, last = run.last;
        AlignedVector<Slice> mismatching = slices_of(bucket.letters, spelling_.kinds(), first, last), marked;
        spelling_.turn_to_mismatches(mismatching);
        std::vector<Sieve> sieves;
        if (!bucket.marks.empty()) {
            marked = slices_of(bucket.marks, mark_kinds_, first, last);
            sieves.push_back({marked.data(), bucket.marks.values.data(), bucket.marks.starts.data(),
                              wanted_.fewest_shared - 1, true});
        }
        if (wanted_.most <= kLargestSieveLimit) {
            sieves.push_back(
                {mismatching.data(), bucket.letters.values.data(), bucket.letters.starts.data(), wanted_.most, false});
        }

        const auto apply = scan_loops().sieve;
        const Slice all_columns = first_columns(last - first);
        std::array<std::int32_t, kRowsAtOnce> rows;
        std::array<Slice, kRowsAtOnce> open;
        Connected connected;
        std::size_t joined = first;  // the columns before this one are known to be in one set
        for (std::size_t start = 0; start < last; start += kRowsAtOnce) {
            workers_.check();
            const std::int32_t common_root = root(bucket.items[first]);
            while (joined < last && root(bucket.items[joined]) == common_root) ++joined;
            const std::size_t end = std::min(start + kRowsAtOnce, last);
            if (run.fewest_mismatches(start, end) > wanted_.most) continue;
            std::size_t count = 0;
            for (std::size_t row = start; row < end; ++row) {
                if (joined == last && root(bucket.items[row]) == common_root) continue;
                rows[count] = static_cast<std::int32_t>(row), open[count] = all_columns;
                if (row >= first) close_columns(open[count], first_columns(row - first + 1));
                ++count;
            }
            for (const Sieve& sieve : sieves) count = apply(sieve, rows.data(), open.data(), count);
            for (std::size_t at = 0; at < count; ++at) {
                connect_row(bucket.items[rows[at]], &bucket.items[first], open[at], connected);
            }
        }
    }

    // By root, the columns that are known to be in its set.
    using Connected = std::unordered_map<std::int32_t, Slice>;

    void connect_row(std::int32_t item, const std::int32_t* columns, Slice& open, Connected& connected) const {
        std::int32_t own = root(item);
        if (const auto known = connected.find(own); known != connected.end()) close_columns(open, known->second);
        unsigned words = 0;  // gathered first: a branch on each could not be predicted
        for (std::size_t word = 0; word < kSliceWords; ++word) words |= (open.words[word] != 0 ? 1U : 0U) << word;
        for_each_bit(words, [&](std::size_t word) {
            for_each_bit(open.words[word], [&](std::size_t bit) {
                const std::int32_t other = columns[64 * word + bit];
                if (root(other) != own) {
                    const std::int32_t mismatches = count_mismatches(planes_, item, other);
                    if (mismatches < wanted_.fewest || mismatches > wanted_.most) return;
                    if (links_(item, other, mismatches)) own = sets_.join(own, root(other));
                } else {
                    connected[own].words[word] |= std::uint64_t{1} << bit;
                }
            });
        });
    }

    const JunctionClass& group_;
    const Planes planes_ = group_.planes();
    const Sweep& wanted_;
    const Links& links_;
    DisjointSets& sets_;
    PairMeter& meter_;
    const Workers& workers_;
    const SweepTuning& tuning_;
    Spelling spelling_;
    Bucket all_;
    std::size_t mark_kinds_;
};

}  // namespace

void sweep(const JunctionClass& group, const Sweep& wanted, const Links& links, DisjointSets& sets, PairMeter& meter,
           const Workers& workers, const SweepTuning& tuning) {
    if (wanted.items.size() < 2 || wanted.fewest > wanted.most) return;
    Sweeper(group, wanted, links, sets, meter, workers, tuning).run();
}

}  // namespace clonelink
