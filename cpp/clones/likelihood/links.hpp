// Finds the candidate pairs within classes, and scores them.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/likelihood/model.hpp"
#include "clones/sweep.hpp"

namespace clonelink::likelihood {

// The links that several tasks found, as one list.
std::vector<Link> joined(const std::vector<std::vector<Link>>& pieces);

// What a search looks for. The vectors have a value for each class.
struct Reach {
    std::vector<std::int32_t> limits;  // the most mismatches of a candidate; -1 skips the class
    std::vector<double> lowest;        // odds worth keeping
    std::size_t most;                  // links to keep for each item
    bool distant;                      // whether to score pairs whose junctions alone cannot reach those odds
};

// The odds that join a pair at once: `if_close` up to a class's `close` mismatches, and its `otherwise` beyond.
struct Sure {
    double if_close;
    std::vector<std::int32_t> close;
    std::vector<double> otherwise;
    std::vector<std::uint8_t> unclear;  // for each item, whether it has ambiguous letters; no clear item joins one so

    double at(std::size_t group, std::int32_t mismatches) const {
        return mismatches <= close[group] ? if_close : otherwise[group];
    }
};

// The best link of each of these items, if it has one within its class's limit. The first that has `enough` odds will
// do.
std::vector<Link> best_link(const PairModel& model, const std::vector<std::int32_t>& queries,
                            const std::vector<std::int32_t>& limits, double enough, const Workers& workers);

struct Linked {
    std::vector<std::int32_t> cores;  // for each item, the lowest that it is connected to by sure links
    std::vector<Link> doubtful;       // each item's best links to other cores; a clear item's go to clear ones
};

// These change only the time and the memory.
struct LinkTuning {
    SweepTuning sweep;
    // The doubtful links of a class that are held at once, beyond one for each item. More take a second search.
    std::size_t most_noted = 1 << 20;
    // A class of so many items keeps its close pairs from one call to the next, unless there are more for each item.
    std::size_t smallest_listed = 50'000, listed_per_item = 64;
};

// `order` has a number for each item, which settles ties.
Linked link(const PairModel& model, const Sure& sure, const Reach& reach, const std::vector<std::uint64_t>& order,
            const Workers& workers, const LinkTuning& tuning = {});

}  // namespace clonelink::likelihood
