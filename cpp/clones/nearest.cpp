#include "clones/nearest.hpp"

#include <atomic>
#include <limits>

#include "clones/connect.hpp"
#include "clones/cost_bounds.hpp"
#include "core/codes.hpp"
#include "core/places.hpp"

namespace clonelink {
namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();
using SharedBest = std::vector<std::atomic<double>>;

void lower(std::atomic<double>& shared, double distance) {
    double known = shared.load(std::memory_order_relaxed);
    while (distance < known && !shared.compare_exchange_weak(known, distance)) {
    }
}

// One side's best distances while its tile runs. Working on a copy keeps atomics out of the inner loop.
class Search {
public:
    Search(const JunctionClass& group, Side& side, const Metric& metric, bool across_tags, SharedBest& shared)
        : group_(group),
          side_(side),
          metric_(metric),
          shared_(&shared[group.first_item + side.first]),
          best_(side.size) {
        for (std::size_t at = 0; at < side.size; ++at) {
            set(at, shared_[at].load(std::memory_order_relaxed));
            side.labels[at] = across_tags ? group.tags[side.first + at] : static_cast<std::int32_t>(side.first + at);
        }
    }

    const std::vector<double>& best() const { return best_; }

    void offer(std::size_t at, double distance) {
        if (distance > 0 && distance < best_[at]) set(at, distance);
    }

    void publish() {
        for (std::size_t at = 0; at < best_.size(); ++at) lower(shared_[at], best_[at]);
    }

private:
    void set(std::size_t at, double distance) {
        best_[at] = distance;
        // Only a smaller distance is news, and Hamming distances are at least 1 / length apart.
        side_.limits[at] = metric_.most_mismatches(group_, metric_.weighted() ? distance : distance * (1 - 1e-5));
    }

    const JunctionClass& group_;
    Side& side_;
    const Metric& metric_;
    std::atomic<double>* shared_;
    std::vector<double> best_;
};

void search_by_mismatches(const Tile& tile, const Metric& metric, Search& rows, Search& columns,
                          const Workers& workers) {
    const JunctionClass& group = tile.group;
    const bool exact = metric.scan_is_exact(group);
    tile.scan([](std::size_t) {},
              [&](std::size_t row, const Hit* hits, std::size_t count) {
                  workers.check();
                  for (const Hit* hit = hits; hit != hits + count; ++hit) {
                      const std::size_t column = hit->column;
                      if (hit->mismatches > std::max(tile.rows.limits[row], tile.columns.limits[column])) continue;
                      const double distance =
                          exact ? metric.normalized(group, hit->mismatches, hit->mismatches)
                                : metric.distance(group, tile.rows.first + row, tile.columns.first + column);
                      rows.offer(row, distance);
                      columns.offer(column, distance);
                  }
              });
}

// Narrows each item's limit by bounds alone, and then measures only the pairs that are still within one.
void search_by_costs(const Tile& tile, const Metric& metric, Search& rows, Search& columns, const Workers& workers) {
    constexpr std::size_t kStep = 16;
    struct Pair {
        std::uint16_t row, column;
        std::int16_t units;
    };
    CostBounds bounds(tile.group, tile.columns.first, tile.columns.size, metric);
    const auto limits_of = [&](const Search& search) {
        std::vector<std::int16_t> limits(search.best().size() + kStep);
        std::transform(search.best().begin(), search.best().end(), limits.begin(),
                       [&](double best) { return bounds.most_units(best); });
        return limits;
    };
    std::vector<std::int16_t> column_limits = limits_of(columns), own_row_limits = limits_of(rows);
    std::vector<std::int16_t>& row_limits = tile.diagonal() ? column_limits : own_row_limits;

    std::vector<Pair> pairs;
    for (std::size_t row = 0; row < tile.rows.size; ++row) {
        workers.check();
        const std::size_t begin = tile.diagonal() ? row + 1 : 0;
        const std::int16_t* units = bounds.from(tile.rows.first + row, begin);
        for (std::size_t start = begin / kStep * kStep; start < tile.columns.size; start += kStep) {
            std::int16_t any = 0;
            const std::int16_t limit = row_limits[row];
            for (std::size_t at = start; at < start + kStep; ++at)
                any |= units[at] <= std::max(limit, column_limits[at]) ? -1 : 0;
            if (any == 0) continue;
            for (std::size_t column = std::max(start, begin); column < std::min(start + kStep, tile.columns.size);
                 ++column) {
                if (units[column] > std::max(row_limits[row], column_limits[column])) continue;
                if (tile.rows.labels[row] == tile.columns.labels[column]) continue;
                pairs.push_back({static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column), units[column]});
                if (units[column] == 0) continue;  // perhaps a distance of 0, which does not count
                const auto at_most = static_cast<std::int16_t>(units[column] + bounds.slack());
                row_limits[row] = std::min(row_limits[row], at_most);
                column_limits[column] = std::min(column_limits[column], at_most);
            }
        }
    }
    for (const Pair& pair : pairs) {
        if (pair.units > std::max(row_limits[pair.row], column_limits[pair.column])) continue;
        workers.check();
        const double distance =
            metric.distance(tile.group, tile.rows.first + pair.row, tile.columns.first + pair.column);
        rows.offer(pair.row, distance);
        columns.offer(pair.column, distance);
    }
}

// For Hamming distance in a very large class. One sweep finds the nearest of most items, at a limit that a sample
// suggests, and only the others are compared with all. Items count within the class.
class SweptSearch {
public:
    SweptSearch(const JunctionClass& group, const Metric& metric, SharedBest& shared, const Workers& workers)
        : group_(group),
          metric_(metric),
          best_(&shared[group.first_item]),
          workers_(workers),
          labels_(all_places(group.size + kScanPadding)) {}

    // False if so many pairs are close that tiles are quicker.
    bool run(PairMeter& meter, const NearestTuning& tuning) {
        std::vector<std::int32_t> sample(kSample), limits;
        for (std::size_t at = 0; at < kSample; ++at)
            sample[at] = static_cast<std::int32_t>(hash_word(at) % group_.size);
        compare_with_all(sample, meter);
        limits.reserve(kSample);
        for (const std::int32_t item : sample) limits.push_back(metric_.most_mismatches(group_, best_[item]));
        std::sort(limits.begin(), limits.end());
        const std::int32_t limit = limits[kSample - 1 - kSampleBeyondLimit];
        if (close_share(sample, limit) > tuning.most_close_pairs) return false;

        DisjointSets never_joined(group_.first_item + group_.size);
        const auto offer_both = [&](std::size_t a, std::size_t b, std::int32_t) {
            const double distance = metric_.distance(group_, a, b);
            if (distance > 0) lower(best_[a], distance), lower(best_[b], distance);
            return false;
        };
        sweep(group_, {all_places(group_.size), 0, limit}, offer_both, never_joined, meter, workers_, tuning.sweep);
        const auto may_have_closer = [&](std::size_t item) {
            return metric_.most_mismatches(group_, best_[item]) > limit;
        };
        compare_with_all(items_where(group_, may_have_closer), meter);
        return true;
    }

private:
    static constexpr std::size_t kSample = 128, kSampleBeyondLimit = 8;

    void compare_with_all(const std::vector<std::int32_t>& items, PairMeter& meter) {
        meter.planned += items.size() * group_.size;
        workers_.for_each(items.size(), [&](std::size_t at) {
            const std::size_t item = items[at];
            std::int32_t limit = metric_.most_mismatches(group_, best_[item]);
            const auto offer = [&](std::size_t other, std::int32_t mismatches) {
                if (mismatches > limit) return;
                const double distance = metric_.distance(group_, item, other - group_.first_item);
                if (distance > 0) lower(best_[item], distance);
                limit = metric_.most_mismatches(group_, best_[item]);
            };
            for_each_classmate(group_, group_.first_item + item, limit, labels_.data(), offer);
            meter.done += group_.size;
        });
    }

    double close_share(const std::vector<std::int32_t>& sample, std::int32_t limit) const {
        double close = 0;
        for (const std::int32_t item : sample) {
            workers_.check();
            for_each_classmate(group_, group_.first_item + item, limit, labels_.data(), [&](auto, auto) { ++close; });
        }
        return close / static_cast<double>(sample.size() * group_.size);
    }

    const JunctionClass& group_;
    const Metric& metric_;
    std::atomic<double>* best_;
    const Workers& workers_;
    std::vector<std::int32_t> labels_;
};

}  // namespace

std::vector<double> nearest_distances(const Junctions& junctions, const Metric& metric, Neighbours neighbours,
                                      const Workers& workers, const NearestTuning& tuning) {
    const bool across_tags = neighbours != Neighbours::any;
    SharedBest shared(junctions.items);
    for (auto& best : shared) best.store(kFar, std::memory_order_relaxed);
    const bool can_sweep = !across_tags && !metric.weighted() && metric.grows_with_cost();
    std::vector<bool> swept;
    swept.reserve(junctions.classes.size());
    for (const JunctionClass& group : junctions.classes) {
        swept.push_back(can_sweep && group.size >= tuning.smallest_swept &&
                        SweptSearch(group, metric, shared, workers).run(junctions.meter, tuning));
    }
    for_each_tile(
        junctions, workers,
        [&](const Tile& tile) {
            const bool by_costs =
                metric.weighted() && metric.grows_with_cost() && tile.group.length <= CostBounds::kLongest;
            const auto search = by_costs ? search_by_costs : search_by_mismatches;
            Search rows(tile.group, tile.rows, metric, across_tags, shared);
            if (tile.diagonal()) {
                search(tile, metric, rows, rows, workers);
            } else {
                Search columns(tile.group, tile.columns, metric, across_tags, shared);
                search(tile, metric, rows, columns, workers);
                columns.publish();
            }
            rows.publish();
        },
        neighbours == Neighbours::other_tags_of_leading, swept);
    return {shared.begin(), shared.end()};
}

std::vector<std::int32_t> nearest_tags(const Junctions& junctions, const Metric& metric, const Workers& workers) {
    std::vector<std::int32_t> labels(junctions.items);
    workers.for_each(junctions.classes.size(), [&](std::size_t index) {
        const JunctionClass& group = junctions.classes[index];
        std::vector<std::size_t> labelled;
        for (std::size_t item = 0; item < group.size; ++item) {
            if (group.tags[item] >= 0) labelled.push_back(item);
        }
        for (std::size_t item = 0; item < group.size; ++item) {
            workers.check();
            std::pair<double, std::int32_t> best{kFar, group.tags[item]};
            if (group.tags[item] < 0) {
                for (const std::size_t other : labelled) {
                    best = std::min(best, {metric.distance(group, item, other), group.tags[other]});
                }
            }
            labels[group.first_item + item] = best.second;
        }
    });
    return labels;
}

}  // namespace clonelink
