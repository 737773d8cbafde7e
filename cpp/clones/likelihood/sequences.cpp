#include "clones/likelihood/sequences.hpp"

#include <utility>

#include "core/one_gap.hpp"

namespace clonelink::likelihood {
namespace {

// Without branches, so that the loops below become vector code.
template <bool Residues>
std::uint8_t differ(std::uint8_t x, std::uint8_t y) {
    if constexpr (Residues) return (x != y) & (x != kAnyResidue) & (y != kAnyResidue);
    return (x != y) & (static_cast<std::uint8_t>((x & (x - 1)) | (y & (y - 1))) == 0);
}

template <bool Residues>
std::int32_t count_mismatches(const std::uint8_t* shorter, std::size_t length, const std::uint8_t* longer,
                              std::size_t gap, std::int32_t limit) {
    // A letter that fits on neither side of the gap is a mismatch wherever the gap is.
    std::uint16_t anyhow = 0;
    for (std::size_t at = 0; at < length; ++at) {
        anyhow += differ<Residues>(shorter[at], longer[at]) & differ<Residues>(shorter[at], longer[at + gap]);
    }
    if (gap == 0 || anyhow > limit) return anyhow;

    return best_gap(shorter, length, longer, gap, 0, differ<Residues>).mismatches;
}

template <bool Residues>
std::int32_t count_clumped(const std::uint8_t* x, const std::uint8_t* y, std::size_t length) {
    const auto differs = [&](std::size_t at) { return differ<Residues>(x[at], y[at]); };
    std::uint16_t count = length < 2 ? 0 : differs(0) & differs(1);
    for (std::size_t at = 2; at < length; ++at) count += differs(at) & (differs(at - 1) | differs(at - 2));
    return count;
}

}  // namespace

Sequences::Sequences(const Junctions& junctions, const Profiles& profiles, std::vector<Traits> traits, CallSets v_calls,
                     CallSets j_calls)
    : junctions_(junctions),
      profiles_(profiles),
      traits_(std::move(traits)),
      v_calls_(std::move(v_calls)),
      j_calls_(std::move(j_calls)),
      residues_(std::any_of(junctions.classes.begin(), junctions.classes.end(),
                            [](const JunctionClass& group) { return group.residues; })) {
    class_of_.reserve(junctions.items);
    for (std::size_t index = 0; index < junctions.classes.size(); ++index) {
        class_of_.insert(class_of_.end(), junctions.classes[index].size, static_cast<std::int32_t>(index));
    }
}

CallSets::CallSets(std::vector<std::int32_t> call_starts, std::vector<std::int32_t> call_genes)
    : starts(std::move(call_starts)), genes(std::move(call_genes)), masks(starts.size() - 1) {
    for (std::size_t call = 0; call < masks.size(); ++call) {
        for (std::int32_t at = starts[call]; at < starts[call + 1]; ++at)
            masks[call] |= std::uint64_t{1} << (genes[at] & 63);
    }
}

std::int32_t Sequences::mismatches(std::size_t a, std::size_t b) const {
    if (length(a) > length(b)) std::swap(a, b);
    return mismatches(symbols(a), length(a), symbols(b), length(b) - length(a), INT32_MAX);
}

std::int32_t Sequences::clumped_mismatches(std::size_t a, std::size_t b) const {
    const auto count = residues_ ? count_clumped<true> : count_clumped<false>;
    return count(symbols(a), symbols(b), length(a));
}

std::int32_t Sequences::mismatches(const std::uint8_t* shorter, std::size_t length, const std::uint8_t* longer,
                                   std::size_t gap, std::int32_t limit) const {
    return residues_ ? count_mismatches<true>(shorter, length, longer, gap, limit)
                     : count_mismatches<false>(shorter, length, longer, gap, limit);
}

}  // namespace clonelink::likelihood
