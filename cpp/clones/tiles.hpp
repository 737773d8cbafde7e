// All pairs within classes, cut into tiles that fit the cache and keep every thread busy.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "clones/junctions.hpp"
#include "core/places.hpp"

namespace clonelink {

constexpr std::size_t kTileItems = 2048;

// Consecutive items of one class, with what the scan needs to know of each.
struct Side {
    std::size_t first, size;
    AlignedVector<std::int32_t> limits, labels;

    Side(const JunctionClass& group, std::size_t block)
        : first(block * kTileItems),
          size(std::min(kTileItems, group.size - first)),
          limits(size + kScanPadding),
          labels(size + kScanPadding) {}
};

// The pairs between two sides. On the diagonal, `rows` and `columns` are one object.
struct Tile {
    const JunctionClass& group;
    Side &rows, &columns;

    bool diagonal() const { return &rows == &columns; }
    std::uint64_t pairs() const { return diagonal() ? pairs_among(rows.size) : rows.size * columns.size; }

    // Calls visit(row, hits, count) for each row that has hits; it may change limits and labels. The row's own
    // limit and label are read after prepare(row); a row whose limit is then negative is skipped.
    template <class Prepare, class Visit>
    void scan(Prepare&& prepare, Visit&& visit) const {
        const auto scan_row = scan_loops().scan;
        std::vector<Hit> hits(columns.size);
        Scan request{group.planes(),       0, columns.first, 0, columns.size, 0, 0, columns.limits.data(),
                     columns.labels.data()};
        for (std::size_t row = 0; row < rows.size; ++row) {
            prepare(row);
            if (rows.limits[row] < 0) continue;
            request.query = rows.first + row;
            request.begin = diagonal() ? row + 1 : 0;
            request.limit = rows.limits[row];
            request.label = rows.labels[row];
            const std::size_t count = scan_row(request, hits.data());
            if (count != 0) visit(row, hits.data(), count);
        }
    }
};

// Calls task(tile) so that each pair of items of a class is in exactly one tile. With `leading_only`, only the
// pairs that involve one of a class's first kTileItems items are covered. Classes marked in `left_out`, if it is given,
// get no tiles.
template <class Task>
void for_each_tile(const Junctions& junctions, const Workers& workers, Task&& task, bool leading_only = false,
                   const std::vector<bool>& left_out = {}) {
    struct Place {
        std::uint32_t group, row_block, column_block;
    };
    const auto size_of = [&](std::size_t index) { return junctions.classes[index].size; };
    std::vector<Place> places;
    for (const std::uint32_t index : by_falling_size(junctions.classes.size(), 2, size_of)) {
        if (!left_out.empty() && left_out[index]) continue;
        const std::size_t size = size_of(index), trailing = leading_only ? size - std::min(size, kTileItems) : 0;
        junctions.meter.planned += pairs_among(size) - pairs_among(trailing);
        const auto blocks = static_cast<std::uint32_t>((size + kTileItems - 1) / kTileItems);
        // The diagonal goes first, so that every item meets the other tiles with a limit or a clone already.
        for (std::uint32_t offset = 0; offset < blocks; ++offset) {
            for (std::uint32_t block = 0; block < (leading_only ? 1 : blocks - offset); ++block) {
                places.push_back({index, block, block + offset});
            }
        }
    }
    workers.for_each(places.size(), [&](std::size_t at) {
        const Place place = places[at];
        const JunctionClass& group = junctions.classes[place.group];
        Side rows(group, place.row_block);
        const auto run = [&](const Tile& tile) {
            task(tile);
            junctions.meter.done += tile.pairs();
        };
        if (place.row_block == place.column_block) return run(Tile{group, rows, rows});
        Side columns(group, place.column_block);
        run(Tile{group, rows, columns});
    });
}

// Calls visit(other, mismatches) for the classmates of `query` that are within the limit and have another label than
// its own. Items count over all classes. `labels` has one for each item of the class, and the scan's padding.
// `visit` may lower the limit.
template <class Visit>
void for_each_classmate(const JunctionClass& group, std::size_t query, const std::int32_t& limit,
                        const std::int32_t* labels, Visit&& visit) {
    static const std::vector<std::int32_t> no_limits(kTileItems + kScanPadding, -1);
    std::array<Hit, kTileItems> hits;
    query -= group.first_item;
    for (std::size_t first = 0; first < group.size; first += kTileItems) {
        const std::size_t size = std::min(kTileItems, group.size - first);
        const Scan scan{group.planes(), query, first, 0, size, limit, labels[query], no_limits.data(), labels + first};
        std::for_each_n(hits.begin(), scan_loops().scan(scan, hits.data()), [&](const Hit& hit) {
            visit(static_cast<std::int32_t>(group.first_item + first + hit.column), hit.mismatches);
        });
    }
}

}  // namespace clonelink
