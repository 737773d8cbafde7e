// The bodies of the ScanLoops. `Lanes` supplies the vector types and the steps that
// differ between instruction sets: count_bits(words); at_most(a, b), which gives one bit for each lane; any(bits);
// add(sum, a, b), which adds bit by bit to `sum` and returns the carries; and pick(costs, bases), which gives each
// base's byte of `costs`, and 0 for kUnknownBase.
#pragma once

#include "clones/scan/scan.hpp"

namespace clonelink {

// For instruction sets that have no logic on three vectors at once.
template <class Lanes, class Vector>
Vector add_in_steps(Vector& sum, Vector a, Vector b) {
    const Vector either = a ^ b, carries = (a & b) | (sum & either);
    sum ^= either;
    return carries;
}

// With Words above 0, the shape is known to the compiler: unambiguous symbols of so many bits in that many words.
template <class Lanes, std::size_t Words, std::size_t Bits = 2>
std::size_t scan_shape(const Scan& scan, Hit* hits) {
    using Vector = typename Lanes::Vector;
    constexpr std::size_t kWidth = sizeof(Vector) / 4;
    const std::size_t words = Words ? Words : scan.planes.words, bits = Words ? Bits : scan.planes.bits;
    const bool masked = Words == 0 && scan.planes.masked;
    const std::size_t planes = bits + masked, stride = scan.planes.stride, end = scan.end;
    const std::uint32_t* const columns = scan.planes.data + scan.first;
    const std::int32_t *const limits = scan.limits, *const labels = scan.labels;

    const auto load = [](const void* from) {
        Vector loaded;
        __builtin_memcpy(&loaded, from, sizeof loaded);
        return loaded;
    };
    const auto spread = [&](std::size_t plane) {
        return Vector{} + static_cast<std::int32_t>(scan.planes.data[plane * stride + scan.query]);
    };
    Vector held[Words ? Bits * Words : 1];  // NOLINT(*-c-arrays): std::array would be shared with baseline code
    for (std::size_t plane = 0; plane < Bits * Words; ++plane) held[plane] = spread(plane);
    const auto query = [&](std::size_t plane) { return Words ? held[plane] : spread(plane); };
    const Vector limit = Vector{} + scan.limit, label = Vector{} + scan.label;

    std::size_t count = 0;
    for (std::size_t column = scan.begin / kWidth * kWidth; column < end; column += kWidth) {
        Vector mismatches{};
        for (std::size_t word = 0; word < words; ++word) {
            Vector differ{};
            std::size_t plane = word * planes;
            for (std::size_t bit = 0; bit < bits; ++bit, ++plane) {
                differ |= query(plane) ^ load(columns + plane * stride + column);
            }
            if (masked) differ &= query(plane) & load(columns + plane * stride + column);
            mismatches += Lanes::count_bits(differ);
        }
        const Vector own = load(limits + column);
        unsigned close = Lanes::at_most(mismatches, own > limit ? own : limit);
        if (__builtin_expect(close == 0, 1)) continue;
        close &= ~(Lanes::at_most(label, load(labels + column)) & Lanes::at_most(load(labels + column), label));
        if (column < scan.begin) close &= ~0U << (scan.begin - column);
        if (end - column < kWidth) close &= (1U << (end - column)) - 1;
        std::int32_t counts[kWidth];  // NOLINT(*-c-arrays)
        __builtin_memcpy(counts, &mismatches, sizeof counts);
        for (; close != 0; close &= close - 1) {
            const int lane = __builtin_ctz(close);
            hits[count++] = {static_cast<std::int32_t>(column) + lane, counts[lane]};
        }
    }
    return count;
}

template <class Lanes>
std::size_t scan_with(const Scan& scan, Hit* hits) {
    if (scan.planes.bits == 5 && !scan.planes.masked && scan.planes.words == 1)
        return scan_shape<Lanes, 1, 5>(scan, hits);
    switch (scan.planes.bits == 2 && !scan.planes.masked ? scan.planes.words : 0) {
        case 1:
            return scan_shape<Lanes, 1>(scan, hits);
        case 2:
            return scan_shape<Lanes, 2>(scan, hits);
        case 3:
            return scan_shape<Lanes, 3>(scan, hits);
        case 4:
            return scan_shape<Lanes, 4>(scan, hits);
        default:
            return scan_shape<Lanes, 0>(scan, hits);
    }
}

// Each column has a counter, whose binary digits lie in six vectors. It starts so high that it overflows just past the
// limit. Eight slices at a time go through a tree of adders (Harley and Seal's method).
template <class Lanes>
std::size_t sieve_with(const Sieve& sieve, std::int32_t* rows, Slice* open, std::size_t count) {
    using Vector = typename Lanes::Vector;
    constexpr std::size_t kPieces = sizeof(Slice) / sizeof(Vector);
    const auto* const slices = reinterpret_cast<const char*>(sieve.slices);
    const std::int32_t start = kLargestSieveLimit - sieve.limit;
    const auto digit = [&](int place) { return Vector{} - (start >> place & 1); };
    const Vector start_1 = digit(0), start_2 = digit(1), start_4 = digit(2);
    const Vector start_8 = digit(3), start_16 = digit(4), start_32 = digit(5);
    const Vector flip = Vector{} - (sieve.keep_above ? 0 : 1);

    std::size_t kept = 0;
    for (std::size_t at = 0; at < count; ++at) {
        const std::int32_t row = rows[at];
        const std::uint16_t *const first = sieve.picks + sieve.starts[row], *const last =
                                                                                sieve.picks + sieve.starts[row + 1];
        Vector still_open{};
        for (std::size_t piece = 0; piece < kPieces; ++piece) {
            const auto load = [&](const void* slice) {
                Vector loaded;
                __builtin_memcpy(&loaded, static_cast<const char*>(slice) + piece * sizeof(Vector), sizeof loaded);
                return loaded;
            };
            Vector ones = start_1, twos = start_2, fours = start_4, eights = start_8;
            Vector sixteens = start_16, thirty_twos = start_32, above{};
            const auto add_two = [&](const std::uint16_t* picks) {
                return Lanes::add(ones, load(slices + picks[0] * sizeof(Slice)),
                                  load(slices + picks[1] * sizeof(Slice)));
            };
            const auto add_four = [&](const std::uint16_t* picks) {
                const Vector carry = add_two(picks);
                return Lanes::add(twos, carry, add_two(picks + 2));
            };
            for (const std::uint16_t* picks = first; picks != last; picks += kSieveStep) {
                const Vector carry = add_four(picks), to_eights = Lanes::add(fours, carry, add_four(picks + 4));
                const Vector to_sixteens = eights & to_eights, to_thirty_twos = sixteens & to_sixteens;
                above |= thirty_twos & to_thirty_twos;
                eights ^= to_eights, sixteens ^= to_sixteens;
                thirty_twos |= to_thirty_twos;  // once it has overflowed, this digit no longer matters
            }
            const Vector passed = load(&open[at]) & (above ^ flip);
            __builtin_memcpy(reinterpret_cast<char*>(&open[kept]) + piece * sizeof(Vector), &passed, sizeof passed);
            still_open |= passed;
        }
        rows[kept] = row;
        kept += Lanes::any(still_open);
    }
    return kept;
}

template <class Lanes>
void cost_scan_with(const CostScan& scan, std::int16_t* sums) {
    using Bytes = typename Lanes::Bytes;
    using Sums = typename Lanes::Sums;
    const bool cheaper_direction = scan.cheaper_direction;
    for (std::size_t start = 0; start < scan.blocks * kCostBlock; start += sizeof(Bytes)) {
        const std::size_t block = start / kCostBlock * kCostBlock, within = start % kCostBlock;
        const std::uint8_t* runs = scan.columns + block * 5 * scan.length + within;
        Sums both{}, odd{};  // adding byte pairs as words is cheaper than widening; the odd bytes are taken out later
        for (std::size_t at = 0; at < scan.length; ++at, runs += 5 * kCostBlock) {
            const CostPlace place = scan.query[at];
            if (place.base == kUnknownBase) continue;
            Bytes back, bases;
            __builtin_memcpy(&back, runs + place.base * kCostBlock, sizeof back);
            __builtin_memcpy(&bases, runs + 4 * kCostBlock, sizeof bases);
            const Bytes forth = Lanes::pick(place.costs, bases), cheaper = forth < back ? forth : back;
            const auto pairs = reinterpret_cast<Sums>(cheaper_direction ? cheaper + cheaper : forth + back);
            both += pairs;
            odd += pairs >> 8;
        }
        const Sums even = both - (odd << 8);
        __builtin_memcpy(sums + block + within / 2, &even, sizeof even);
        __builtin_memcpy(sums + block + within / 2 + kCostBlock / 2, &odd, sizeof odd);
    }
}

template <class Lanes>
constexpr ScanLoops kLoopsWith{scan_with<Lanes>, sieve_with<Lanes>, cost_scan_with<Lanes>};

}  // namespace clonelink
