#include "clones/neighbourhoods.hpp"

#include <algorithm>
#include <array>

#include "core/codes.hpp"
#include "core/places.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kPivots = 32;
constexpr std::size_t kFewestClosePivots = 16;  // of their 496 pairs, as if there were 30 clones of one size

using Pivots = std::array<std::int32_t, kPivots>;

Pivots pivots_of(const std::vector<std::int32_t>& items) {
    Pivots pivots{};
    for (std::size_t pivot = 0; pivot < kPivots; ++pivot) pivots[pivot] = items[hash_word(pivot) % items.size()];
    return pivots;
}

std::int32_t ambiguous_letters(const JunctionClass& group, std::size_t item) {
    if (!group.ambiguous) return 0;
    const auto ambiguous = [&](std::uint8_t symbol) { return is_ambiguous(symbol, group.residues); };
    return static_cast<std::int32_t>(std::count_if(group.item(item), group.item(item + 1), ambiguous));
}

}  // namespace

bool are_of_few_clones(const JunctionClass& group, const std::vector<std::int32_t>& items, std::int32_t limit) {
    const Pivots pivots = pivots_of(items);
    std::size_t close = 0;
    for (std::size_t b = 0; b < kPivots; ++b) {
        for (std::size_t a = 0; a < b; ++a)
            close += count_mismatches(group.planes(), pivots[a], pivots[b]) <= limit ? 1 : 0;
    }
    return close >= kFewestClosePivots;
}

Neighbourhoods find_neighbourhoods(const JunctionClass& group, const std::vector<std::int32_t>& items) {
    const Planes planes = group.planes();
    const std::size_t count = items.size();
    const Pivots pivots = pivots_of(items);

    // Each item's closest pivot, and how far it may be from it: an ambiguous letter can hide a mismatch.
    std::vector<std::pair<std::size_t, std::int32_t>> homes(count);
    std::vector<std::array<std::uint8_t, kPivots>> to_pivots(count);
    for (std::size_t at = 0; at < count; ++at) {
        homes[at] = {0, INT32_MAX};
        for (std::size_t pivot = 0; pivot < kPivots; ++pivot) {
            const std::int32_t mismatches = count_mismatches(planes, items[at], pivots[pivot]);
            to_pivots[at][pivot] = static_cast<std::uint8_t>(std::min(mismatches, UINT8_MAX));
            if (mismatches < homes[at].second) homes[at] = {pivot, mismatches};
        }
        homes[at].second += ambiguous_letters(group, items[at]);
    }

    const auto by_home = [&](auto a, auto b) { return homes[a] < homes[b]; };
    Neighbourhoods found{sorted_places(count, by_home), {}, std::vector<std::uint8_t>(kPivots * count)};
    for (std::size_t at = 0; at < count; ++at) {
        const std::int32_t given = found.order[at];
        for (std::size_t pivot = 0; pivot < kPivots; ++pivot)
            found.to_pivots[pivot * count + at] = to_pivots[given][pivot];
        const std::uint8_t* const to_pivot = &found.to_pivots[homes[given].first * count];
        const bool fits =
            at > 0 && found.runs.back().to_pivot == to_pivot && at - found.runs.back().first < kSliceColumns;
        if (!fits) found.runs.push_back({at, at, to_pivot});
        found.runs.back().last = at + 1;
        found.runs.back().radius = homes[given].second;
    }
    return found;
}

}  // namespace clonelink
