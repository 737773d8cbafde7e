#include "annotation/flank_table.hpp"

#include <algorithm>

#include "annotation/aligner.hpp"
#include "core/bits.hpp"
#include "core/letters.hpp"

namespace clonelink {

PackedFlank::PackedFlank(std::string_view flank) {
    for (std::size_t site = 0; site < std::min(flank.size(), kSites); site += sizeof(LetterLanes)) {
        const LetterLanes letters = load_letters(flank.substr(site));
        planes_[site / 64] |= as_bits(have_low_bit(letters)) << site % 64;
        planes_[kFlankWords + site / 64] |= as_bits(have_high_bit(letters)) << site % 64;
        planes_[2 * kFlankWords + site / 64] |= as_bits(are_bases(letters)) << site % 64;
    }
}

PackedFlank::Difference PackedFlank::difference(const PackedFlank& other) const {
    Difference found;
    for (std::size_t low = 0; low < kFlankWords; ++low) {
        const std::size_t high = low + kFlankWords, known = high + kFlankWords;
        const std::uint64_t both = planes_[known] & other.planes_[known];
        found.unlike[low] = both & ((planes_[low] ^ other.planes_[low]) | (planes_[high] ^ other.planes_[high]));
        found.mismatches += count_bits(found.unlike[low]);
        found.sites += count_bits(both);
    }
    return found;
}

int PackedFlank::Difference::score() const { return kMatchScore * (sites - mismatches) - kMismatchCost * mismatches; }

bool PackedFlank::Difference::looks_broken() const {
    int crowding = 0, most = 0, next = 0;
    for (std::size_t word = 0; word < kFlankWords; ++word) {
        for_each_bit(unlike[word], [&](std::size_t bit) {
            const auto site = static_cast<int>(64 * word + bit);
            crowding = std::max(crowding - kCrowdingMatch * (site - next), 0) + kCrowdingMismatch;
            most = std::max(most, crowding), next = site + 1;
        });
    }
    return most >= kCrowding;
}

FlankTable::FlankTable(const std::vector<PackedFlank>& flanks)
    : stride_(flanks.size()), words_(3 * kFlankWords * stride_) {
    for (std::size_t place = 0; place < flanks.size(); ++place) {
        for (std::size_t word = 0; word < 3 * kFlankWords; ++word)
            words_[word * stride_ + place] = flanks[place].planes_[word];
    }
}

std::vector<FlankTable::Hit> FlankTable::best(const PackedFlank& query, const GenePlaces& among, int margin) const {
    thread_local std::vector<std::int32_t> room;
    room.resize(std::max(room.size(), 2 * among.size()));
    std::int32_t *const scores = room.data(), *const leaders = scores + among.size();
    // The places ascend, mostly in a few runs, each of which the loop takes at once.
    for (std::size_t begin = 0, end = 0; begin < among.size(); begin = end) {
        const auto is_in_run = [&](const std::int32_t& place) {
            return place - among[begin] == &place - &among[begin];
        };
        end = std::partition_point(&among[begin], among.data() + among.size(), is_in_run) - among.data();
        alignment_loops().score_flanks(query.planes_.data(), &words_[among[begin]], stride_, end - begin,
                                       scores + begin);
    }
    std::vector<Hit> hits(alignment_loops().leading(scores, among.size(), margin, leaders));
    std::transform(leaders, leaders + hits.size(), hits.begin(),
                   [&](std::int32_t at) { return Hit{among[at], scores[at]}; });
    std::sort(hits.begin(), hits.end(),
              [](Hit a, Hit b) { return a.score != b.score ? a.score > b.score : a.place < b.place; });
    return hits;
}

}  // namespace clonelink
