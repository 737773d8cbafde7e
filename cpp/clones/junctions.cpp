#include "clones/junctions.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "core/codes.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

void pack(JunctionClass& group) {
    const bool residues = group.residues;
    std::uint8_t ambiguous = 0;
    for (const std::uint8_t symbol : group.symbols) ambiguous |= is_ambiguous(symbol, residues);
    group.ambiguous = ambiguous != 0;
    if (group.size < 2) return;

    const Planes shape = group.planes();
    const std::size_t planes = shape.bits + shape.masked;
    group.packed.resize(shape.words * planes * shape.stride + kScanPadding);
    for (std::size_t item = 0; item < group.size; ++item) {
        for (std::size_t word = 0; word < shape.words; ++word) {
            std::array<std::uint8_t, 32> symbols{};
            std::memcpy(symbols.data(), group.item(item) + 32 * word,
                        std::min<std::size_t>(32, group.length - 32 * word));
            for (std::uint8_t& symbol : symbols) {
                const auto number = static_cast<std::uint8_t>(residues ? symbol : (symbol >> 1) - (symbol >> 3));
                symbol = is_ambiguous(symbol, residues) ? 0 : number | 1U << shape.bits;
            }
            std::array<LetterLanes, 2> halves{};
            std::memcpy(halves.data(), symbols.data(), sizeof halves);
            for (std::size_t plane = 0; plane < planes; ++plane) {
                const auto bit = static_cast<signed char>(1 << plane);
                group.packed[(word * planes + plane) * shape.stride + item] =
                    as_bits((halves[0] & bit) == bit) | as_bits((halves[1] & bit) == bit) << 16;
            }
        }
    }
}

// Writes each member's item, counted within the class, to `items` in the order of `begin`.
JunctionClass collapse(const Strings& texts, Members members, const std::int32_t* begin, std::size_t count,
                       Reading reading, std::int32_t* items, const Workers& workers) {
    constexpr std::size_t kAhead = 8, kUsualSize = 1 << 14;
    const auto text = [&](std::size_t at) -> const std::string_view& { return texts[members.rows[begin[at]]]; };
    JunctionClass group;
    group.residues = reading.alphabet != Alphabet::bases;
    group.length = symbol_count(text(0), reading);
    group.symbols.reserve(std::min(count, kUsualSize) * group.length);
    CodeTable table(std::min(count, kUsualSize));
    std::vector<std::uint8_t> symbols(group.length);
    for (std::size_t at = 0; at < count; ++at) {
        // A class's rows lie all over the file, so each step of the way to a junction is a cache miss.
        if (at + 3 * kAhead < count) __builtin_prefetch(members.rows + begin[at + 3 * kAhead]);
        if (at + 2 * kAhead < count) __builtin_prefetch(&text(at + 2 * kAhead));
        if (at + kAhead < count) {
            __builtin_prefetch(text(at + kAhead).data());
            __builtin_prefetch(text(at + kAhead).data() + text(at + kAhead).size());
        }
        if (at % kUsualSize == 0) workers.check();
        if (symbol_count(text(at), reading) != group.length) throw std::invalid_argument("a class mixes lengths");
        encode(text(at), reading, symbols.data());
        const std::int32_t tag = members.tags != nullptr ? members.tags[begin[at]] : 0;
        const auto [item, added] =
            table.find_or_add(hash_bytes(symbols.data(), symbols.size()) ^ hash_word(tag), [&](std::int32_t known) {
                return group.tags[known] == tag && std::equal(symbols.begin(), symbols.end(), group.item(known));
            });
        if (added) {
            group.symbols.insert(group.symbols.end(), symbols.begin(), symbols.end());
            group.tags.push_back(tag);
        }
        items[at] = item;
    }
    group.size = group.tags.size();
    return group;
}

}  // namespace

Junctions::Junctions(const Strings& texts, Members members, Reading reading, const Workers& workers)
    : item_of_member(members.count) {
    if (members.count == 0) return;
    const std::size_t class_count = *std::max_element(members.classes, members.classes + members.count) + 1;
    const Groups groups(members.classes, members.count, class_count);
    std::vector<std::int32_t> items_within(members.count);
    classes.resize(class_count);
    workers.for_each(class_count, [&](std::size_t index) {
        if (groups.size(index) == 0) return;
        classes[index] = collapse(texts, members, groups.begin(index), groups.size(index), reading,
                                  &items_within[groups.starts[index]], workers);
        pack(classes[index]);
    });
    for (std::size_t index = 0; index < class_count; ++index) {
        classes[index].first_item = items;
        for (std::size_t at = groups.starts[index]; at < groups.starts[index + 1]; ++at) {
            item_of_member[groups.members[at]] = static_cast<std::int32_t>(items) + items_within[at];
        }
        items += classes[index].size;
    }
}

std::vector<std::uint64_t> Junctions::hashes(const Workers& workers) const {
    return of_each_item<std::uint64_t>(workers, [](const JunctionClass& group, std::size_t item) {
        return hash_bytes(group.item(item), group.length);
    });
}

}  // namespace clonelink
