// Dense integer codes for repeated keys and texts, numbered by first appearance.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace clonelink {

inline std::uint64_t hash_word(std::uint64_t word) {
    word = (word ^ (word >> 32)) * 0xd6e8feb86659fd93ULL;
    word = (word ^ (word >> 32)) * 0xd6e8feb86659fd93ULL;
    return word ^ (word >> 32);
}

inline std::uint64_t hash_bytes(const void* data, std::size_t size) {
    const auto* bytes = static_cast<const unsigned char*>(data);
    std::uint64_t hash = size, word = 0;
    if (size < 8) {
        for (std::size_t at = 0; at < size; ++at) word = word << 8 | bytes[at];
        return hash_word(word << 3 | size);
    }
    for (std::size_t at = 0; at + 8 < size; at += 8) {
        std::memcpy(&word, bytes + at, 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 29;
    }
    std::memcpy(&word, bytes + size - 8, 8);
    return hash_word(hash ^ word);
}

// An open-addressing index over keys that the caller stores.
class CodeTable {
public:
    explicit CodeTable(std::size_t expected = 0) {
        std::size_t size = 16;
        while (size < 2 * expected) size *= 2;
        slots_.resize(size);
    }

    // The code of the key with this hash for which is_key(code) holds. A new key gets the next code, and `true`.
    template <class IsKey>
    std::pair<std::int32_t, bool> find_or_add(std::uint64_t hash, IsKey&& is_key) {
        if (2 * static_cast<std::size_t>(count_) >= slots_.size()) grow();
        const auto tag = static_cast<std::uint32_t>(hash);
        Slot& slot = probe(tag, [&](const Slot& used) { return used.tag == tag && is_key(used.code); });
        if (slot.code >= 0) return {slot.code, false};
        slot = {tag, count_};
        return {count_++, true};
    }

private:
    struct Slot {
        std::uint32_t tag = 0;
        std::int32_t code = -1;
    };

    template <class Matches>
    Slot& probe(std::uint32_t tag, Matches&& matches) {
        const std::size_t mask = slots_.size() - 1;
        std::size_t at = tag & mask;
        while (slots_[at].code >= 0 && !matches(slots_[at])) at = (at + 1) & mask;
        return slots_[at];
    }

    void grow() {
        const auto old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
        for (const Slot& slot : old) {
            if (slot.code >= 0) probe(slot.tag, [](const Slot&) { return false; }) = slot;
        }
    }

    std::vector<Slot> slots_;
    std::int32_t count_ = 0;
};

struct Factors {
    std::vector<std::int32_t> codes;   // for each key
    std::vector<std::int32_t> firsts;  // for each code, where it first appears
};

// Most keys are codes already, or two codes side by side of which the first nearly decides the second. So a key's high
// bits choose a bucket without hashing, and only a key that finds its bucket taken goes to a hash table.
inline Factors factorize(const std::int64_t* signed_keys, std::size_t count) {
    constexpr std::size_t kBucketsPerKey = 4, kAhead = 16;
    const auto* const keys = reinterpret_cast<const std::uint64_t*>(signed_keys);
    if (count == 0) return {};
    const std::uint64_t largest = *std::max_element(keys, keys + count);
    int shift = 0;
    while (largest >> shift >= kBucketsPerKey * count) ++shift;

    Factors factors{std::vector<std::int32_t>(count), {}};
    const auto add = [&](std::size_t at) {
        factors.firsts.push_back(static_cast<std::int32_t>(at));
        return static_cast<std::int32_t>(factors.firsts.size() - 1);
    };
    std::vector<std::int32_t> buckets((largest >> shift) + 1, -1), displaced_codes;
    CodeTable displaced;
    for (std::size_t at = 0; at < count; ++at) {
        if (at + kAhead < count) __builtin_prefetch(&buckets[keys[at + kAhead] >> shift]);
        const auto is_key = [&](std::int32_t code) { return keys[factors.firsts[code]] == keys[at]; };
        std::int32_t& code = buckets[keys[at] >> shift];
        if (code < 0) code = add(at);
        if (shift == 0 || is_key(code)) {
            factors.codes[at] = code;
            continue;
        }
        const auto [place, added] = displaced.find_or_add(
            hash_word(keys[at]), [&](std::int32_t known) { return is_key(displaced_codes[known]); });
        if (added) displaced_codes.push_back(add(at));
        factors.codes[at] = displaced_codes[place];
    }
    return factors;
}

// Positions 0 ... count - 1 sorted by their code: group g is members[starts[g]] ... members[starts[g + 1] - 1].
struct Groups {
    std::vector<std::size_t> starts;
    std::vector<std::int32_t> members;

    Groups(const std::vector<std::int32_t>& codes, std::size_t groups) : Groups(codes.data(), codes.size(), groups) {}
    Groups(const std::int32_t* codes, std::size_t count, std::size_t groups) : starts(groups + 2), members(count) {
        for (std::size_t at = 0; at < count; ++at) ++starts[codes[at] + 2];
        for (std::size_t group = 2; group < starts.size(); ++group) starts[group] += starts[group - 1];
        for (std::size_t at = 0; at < count; ++at) members[starts[codes[at] + 1]++] = static_cast<std::int32_t>(at);
        starts.pop_back();
    }

    std::size_t count() const { return starts.size() - 1; }
    std::size_t size(std::size_t group) const { return starts[group + 1] - starts[group]; }
    const std::int32_t* begin(std::size_t group) const { return members.data() + starts[group]; }
    const std::int32_t* end(std::size_t group) const { return members.data() + starts[group + 1]; }
};

}  // namespace clonelink
