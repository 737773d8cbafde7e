// Random draws that are the same on every platform: integer and basic IEEE arithmetic only, no libm and no <random>.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace clonelink::simulation {

// SplitMix64 (Steele, Lea and Flood 2014).
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

    // An independent stream, named by `key`. This one does not advance.
    Random stream(std::uint64_t key) const { return Random(state_ ^ mix(key + step)); }

    std::uint64_t next() { return mix(state_ += step); }
    double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    std::uint32_t below(std::uint32_t bound) { return scale(next(), bound); }

    // Mean 1. The logarithm is a series, good to 1e-6.
    double exponential() {
        int exponent = 0;
        const double fraction = std::frexp(1 - uniform(), &exponent);
        const double z = (1 - fraction) / (1 + fraction);
        const double w = z * z;
        const double series = 1 + w * (1. / 3 + w * (1. / 5 + w * (1. / 7 + w * (1. / 9))));
        return std::abs(2 * z * series - exponent * 0.6931471805599453);
    }

    // Maps the high half of `bits` to [0, bound), and leaves the low half for another choice.
    static std::uint32_t scale(std::uint64_t bits, std::uint32_t bound) { return (bits >> 32) * bound >> 32; }

private:
    static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

    static std::uint64_t mix(std::uint64_t x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    std::uint64_t state_;
};

// Draws an index in proportion to its weight, in constant time (Walker's alias method).
class Discrete {
public:
    Discrete() : slots_{{0, 0}} {}  // always 0

    explicit Discrete(std::vector<double> weights) : slots_(weights.size()) {
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        if (!(total > 0 && std::isfinite(total))) throw std::invalid_argument("weights need a positive, finite sum");
        std::vector<std::uint32_t> light;
        std::vector<std::uint32_t> heavy;
        for (std::uint32_t index = 0; index < weights.size(); ++index) {
            if (weights[index] < 0) throw std::invalid_argument("a weight is negative");
            weights[index] = weights[index] / total * static_cast<double>(weights.size());
            (weights[index] < 1 ? light : heavy).push_back(index);
            slots_[index] = {0, index};
        }
        while (!light.empty() && !heavy.empty()) {
            const auto filled = light.back();
            const auto donor = heavy.back();
            light.pop_back();
            slots_[filled] = {static_cast<std::uint32_t>(weights[filled] * 0x1p32), donor};
            weights[donor] -= 1 - weights[filled];
            if (weights[donor] < 1) {
                heavy.pop_back();
                light.push_back(donor);
            }
        }
    }

    std::uint32_t size() const { return static_cast<std::uint32_t>(slots_.size()); }

    std::uint32_t operator()(Random& random) const {
        const auto bits = random.next();
        const auto index = Random::scale(bits, size());
        return static_cast<std::uint32_t>(bits) < slots_[index].keep_below ? index : slots_[index].alias;
    }

private:
    struct Slot {
        std::uint32_t keep_below;
        std::uint32_t alias;
    };
    std::vector<Slot> slots_;
};

// Where a random permutation of [0, count) sends `index`, with no table: a Feistel network, repeated until in range.
inline std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, const Random& key) {
    int half = 1;
    while (count > std::uint64_t{1} << 2 * half) ++half;
    const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
    do {
        std::uint64_t left = index >> half;
        std::uint64_t right = index & mask;
        for (std::uint64_t round = 0; round < 4; ++round) {
            left = std::exchange(right, left ^ (key.stream(right << 2 | round).next() & mask));
        }
        index = left << half | right;
    } while (index >= count);
    return index;
}

}  // namespace clonelink::simulation
