#include "clones/likelihood/background.hpp"

#include <mutex>

#include "clones/tiles.hpp"

namespace clonelink::likelihood {
namespace {

template <class Visit>
void for_each_word(const JunctionClass& group, std::size_t item, Visit&& visit) {
    const std::uint8_t* const symbols = group.item(item);
    std::size_t word = 0;
    for (std::size_t place = 0; place < group.length; ++place) {
        const std::size_t base = kBaseNumber[symbols[place]];
        word = (word << 2 | (base & 3)) % kWordKinds;
        if (base < 4) visit(word);
    }
}

}  // namespace

std::vector<std::int64_t> count_words(const Junctions& junctions, const std::vector<std::uint8_t>& counted,
                                      const Workers& workers) {
    std::vector<std::int64_t> counts(kWordKinds);
    for (const JunctionClass& group : junctions.classes) {
        workers.check();
        for (std::size_t item = 0; item < group.size; ++item) {
            if (counted[group.first_item + item] != 0) for_each_word(group, item, [&](auto word) { ++counts[word]; });
        }
    }
    return counts;
}

std::vector<std::int64_t> sum_word_costs(const Junctions& junctions, const std::vector<std::int32_t>& costs,
                                         const Workers& workers) {
    return junctions.of_each_item<std::int64_t>(workers, [&](const JunctionClass& group, std::size_t item) {
        std::int64_t sum = 0;
        for_each_word(group, item, [&](auto word) { sum += costs[word]; });
        return sum;
    });
}

std::vector<std::int64_t> count_distances(const Junctions& junctions, const std::vector<std::int32_t>& tables,
                                          std::size_t table_count, const std::vector<std::int32_t>& values,
                                          std::size_t largest, const Workers& workers) {
    const std::size_t sums = 2 * largest + 1, table_size = kMismatches * sums;
    std::vector<std::int64_t> counts(table_count * table_size);
    std::mutex adding;
    for_each_tile(junctions, workers, [&](const Tile& tile) {
        const JunctionClass& group = tile.group;
        for (Side* side : {&tile.rows, &tile.columns}) {
            std::fill(side->limits.begin(), side->limits.end(), static_cast<std::int32_t>(group.length));
            std::copy_n(&group.tags[side->first], side->size, side->labels.begin());
        }
        const std::int32_t* const row_values = &values[group.first_item + tile.rows.first];
        const std::int32_t* const column_values = &values[group.first_item + tile.columns.first];
        std::vector<std::int32_t> in_tile(table_size);
        tile.scan([](std::size_t) {},
                  [&](std::size_t row, const Hit* hits, std::size_t count) {
                      std::int32_t* const table = &in_tile[row_values[row]];
                      for (const Hit* hit = hits; hit != hits + count; ++hit) {
                          const std::size_t distance = std::min<std::size_t>(hit->mismatches, kMismatches - 1);
                          ++table[distance * sums + column_values[hit->column]];
                      }
                  });
        std::int64_t* const total = &counts[tables[&group - junctions.classes.data()] * table_size];
        const std::scoped_lock lock(adding);
        for (std::size_t at = 0; at < table_size; ++at) total[at] += in_tile[at];
    });
    return counts;
}

}  // namespace clonelink::likelihood
