// The junctions of a data set, sorted into classes and packed for comparison.
#pragma once

#include <cstdint>
#include <vector>

#include "clones/alphabet.hpp"
#include "clones/scan/scan.hpp"
#include "core/aligned.hpp"
#include "core/pair_meter.hpp"
#include "core/strings.hpp"
#include "core/workers.hpp"

namespace clonelink {

// An item is a distinct pair of junction and tag within a class.
struct JunctionClass {
    std::size_t first_item = 0, size = 0, length = 0;
    bool residues = false, ambiguous = false;
    std::vector<std::uint8_t> symbols;  // size x length
    std::vector<std::int32_t> tags;
    AlignedVector<std::uint32_t> packed;  // empty for a class of one

    const std::uint8_t* item(std::size_t index) const { return symbols.data() + index * length; }
    Planes planes() const {
        return {packed.data(), (size + kScanPadding - 1) / kScanPadding * kScanPadding, (length + 31) / 32,
                residues ? 5U : 2U, ambiguous};
    }
};

struct Members {
    const std::int32_t* rows;     // into the texts
    const std::int32_t* classes;  // from 0
    const std::int32_t* tags;     // may be null
    std::size_t count;
};

struct Junctions {
    std::vector<JunctionClass> classes;
    std::vector<std::int32_t> item_of_member;
    std::size_t items = 0;
    mutable PairMeter meter;

    // Throws std::invalid_argument if the junctions of a class differ in length.
    Junctions(const Strings& texts, Members members, Reading reading, const Workers& workers);

    // What measure(class, item within it) gives for every item.
    template <class Value, class Measure>
    std::vector<Value> of_each_item(const Workers& workers, Measure&& measure) const {
        std::vector<Value> values(items);
        workers.for_each(classes.size(), [&](std::size_t index) {
            const JunctionClass& group = classes[index];
            for (std::size_t item = 0; item < group.size; ++item)
                values[group.first_item + item] = measure(group, item);
        });
        return values;
    }

    // A number for each item that depends on its junction alone: samples drawn by it ignore the order of the rows.
    std::vector<std::uint64_t> hashes(const Workers& workers) const;
};

}  // namespace clonelink
