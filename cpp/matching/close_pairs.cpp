#include "matching/close_pairs.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "annotation/numbering.hpp"
#include "clones/blocks.hpp"
#include "core/codes.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kTargetsPerTask = 1 << 12;
constexpr std::size_t kMostBlocks = 200'000'000;  // of all queries
constexpr double kRounding = 1e-9;                // so that 12 of 15 is 0.8

struct Pair {
    std::int32_t target, query, equal;
    bool operator<(const Pair& other) const { return std::tie(target, query) < std::tie(other.target, other.query); }
};

std::size_t fewest_equal(std::size_t length, double identity) {
    return static_cast<std::size_t>(std::max(1.0, std::ceil(identity * static_cast<double>(length) - kRounding)));
}

// One more than the mismatches that are allowed.
std::size_t block_count(std::size_t length, double identity) { return length + 1 - fewest_equal(length, identity); }

std::uint64_t block_hash(std::string_view text, std::size_t block, std::size_t blocks) {
    return hash_of_block(text.data(), text.size(), block, blocks);
}

bool agree(char a, char b) { return (static_cast<int>(a == b) & static_cast<int>(a != 'X')) != 0; }

std::size_t count_equal(std::string_view a, std::string_view b) {
    std::size_t equal = 0;
    for (std::size_t at = 0; at < a.size(); ++at) equal += static_cast<std::size_t>(agree(a[at], b[at]));
    return equal;
}

// A pair that agrees in several blocks is met once for each, and counts only at the first.
std::size_t first_equal_block(std::string_view a, std::string_view b, std::size_t blocks) {
    for (std::size_t block = 0; block < blocks; ++block) {
        std::size_t at = block;
        while (at < a.size() && agree(a[at], b[at])) at += blocks;
        if (at >= a.size()) return block;
    }
    return blocks;
}

// Some of the queries, by the hashes of their blocks.
class BlockIndex {
public:
    BlockIndex(const Strings& queries, const std::int32_t* begin, const std::int32_t* end, double identity) {
        std::vector<Entry> listed;
        std::for_each(begin, end, [&](std::int32_t query) {
            const std::size_t blocks = block_count(queries[query].size(), identity);
            for (std::size_t block = 0; block < blocks; ++block) {
                listed.push_back({block_hash(queries[query], block, blocks), query, static_cast<std::uint32_t>(block)});
            }
        });
        if (listed.size() > kMostBlocks) throw TooLarge("too many sequences to search for at this identity");
        while (buckets_ < 2 * listed.size()) buckets_ *= 2;
        std::vector<std::int32_t> bucket_of(listed.size());
        for (std::size_t at = 0; at < listed.size(); ++at) bucket_of[at] = bucket(listed[at].hash);
        Groups sorted(bucket_of, buckets_);
        starts_ = std::move(sorted.starts);
        entries_.reserve(listed.size());
        for (const std::int32_t at : sorted.members) entries_.push_back(listed[at]);
    }

    template <class Visit>
    void for_each_query(std::uint64_t hash, std::size_t block, Visit&& visit) const {
        for (std::size_t at = starts_[bucket(hash)]; at < starts_[bucket(hash) + 1]; ++at) {
            if (entries_[at].hash == hash && entries_[at].block == block) visit(entries_[at].query);
        }
    }

private:
    struct Entry {
        std::uint64_t hash;
        std::int32_t query;
        std::uint32_t block;
    };

    std::int32_t bucket(std::uint64_t hash) const { return static_cast<std::int32_t>(hash & (buckets_ - 1)); }

    std::size_t buckets_ = 1;
    std::vector<std::size_t> starts_;
    std::vector<Entry> entries_;
};

void add_pairs(const BlockIndex& index, const Strings& queries, std::string_view text, std::int32_t target,
               double identity, std::vector<Pair>& pairs) {
    const std::size_t blocks = block_count(text.size(), identity), fewest = fewest_equal(text.size(), identity);
    for (std::size_t block = 0; block < blocks; ++block) {
        index.for_each_query(block_hash(text, block, blocks), block, [&](std::int32_t query) {
            const std::string_view other = queries[query];
            if (other.size() != text.size()) return;
            const std::size_t equal = count_equal(text, other);
            if (equal < fewest || first_equal_block(text, other, blocks) != block) return;
            pairs.push_back({target, query, static_cast<std::int32_t>(equal)});
        });
    }
}

}  // namespace

double identity_of(std::string_view query, std::string_view target) {
    if (query.empty()) return NAN;
    if (query.size() != target.size()) return 0;
    return static_cast<double>(count_equal(query, target)) / static_cast<double>(query.size());
}

std::string differences_of(std::string_view query, std::string_view target) {
    std::string text;
    const std::size_t lacking = target.size() - query.size();
    for (std::size_t at = lacking; at < target.size(); ++at) {
        if (agree(query[at - lacking], target[at])) continue;
        const ImgtNumber number = junction_number(static_cast<int>(at) + 1, static_cast<int>(target.size()) + 2);
        text.append(text.empty() ? "" : ",").append(1, query[at - lacking]).append(number.text()) += target[at];
    }
    return text;
}

// Each group has an index of its own, which fits the cache. The threads share the groups or, if there is one, its
// targets.
ClosePairs find_close_pairs(const GroupedTexts& queries, const GroupedTexts& targets, double identity,
                            std::size_t most_pairs, const Workers& workers) {
    std::size_t groups = 0;
    for (const auto* side : {&queries, &targets}) {
        for (const std::size_t group : side->groups) groups = std::max(groups, group + 1);
    }
    const Groups sought(queries.groups, groups);
    const Groups searched(targets.groups, groups);
    std::vector<std::size_t> first_pieces{0};
    for (std::size_t group = 0; group < groups; ++group) {
        first_pieces.push_back(first_pieces.back() + searched.size(group) / kTargetsPerTask + 1);
    }

    std::vector<std::vector<Pair>> pieces(first_pieces.back());
    std::atomic<std::size_t> total{0};
    workers.for_each(groups, [&](std::size_t group) {
        const BlockIndex index(queries.texts, sought.begin(group), sought.end(group), identity);
        workers.for_ranges(searched.size(group), kTargetsPerTask, [&](std::size_t begin, std::size_t end) {
            std::vector<Pair>& pairs = pieces[first_pieces[group] + begin / kTargetsPerTask];
            std::for_each(searched.begin(group) + begin, searched.begin(group) + end, [&](std::int32_t target) {
                workers.check();
                const std::size_t before = pairs.size();
                add_pairs(index, queries.texts, targets.texts[target], target, identity, pairs);
                if (pairs.size() == before) return;
                total += pairs.size() - before;
                if (total > most_pairs) {
                    throw TooLarge("over " + std::to_string(most_pairs / 1'000'000) +
                                   " million pairs of sequences are this alike, which is the limit on this computer; "
                                   "ask for a higher identity");
                }
            });
            std::sort(pairs.begin(), pairs.end());
        });
    });

    ClosePairs found;
    for (auto* column : {&found.queries, &found.targets, &found.equal}) column->reserve(total);
    for (std::vector<Pair>& pairs : pieces) {
        for (const Pair& pair : std::exchange(pairs, {})) {
            found.queries.push_back(pair.query);
            found.targets.push_back(pair.target);
            found.equal.push_back(pair.equal);
        }
    }
    return found;
}

}  // namespace clonelink
