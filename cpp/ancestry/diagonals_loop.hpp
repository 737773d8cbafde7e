// It has internal linkage, so each including file gets its own copy.
#pragma once

#include "ancestry/diagonals.hpp"

namespace clonelink::ancestry {
namespace {

// `Lanes` is a vector of doubles, of the width that the instruction set has.
template <class Lanes>
void weigh_with(const Diagonals& given, double* weights) {
    constexpr std::ptrdiff_t kWidth = sizeof(Lanes) / sizeof(double), kVectors = kLanes / kWidth;
    const auto load = [](const double* from) {
        Lanes lanes;
        __builtin_memcpy(&lanes, from, sizeof lanes);
        return lanes;
    };
    for (std::ptrdiff_t shift = 1 - given.gene_size; shift < given.junction_size; shift += kLanes, weights += kLanes) {
        Lanes inside[kVectors] = {}, total[kVectors] = {};
        const std::ptrdiff_t first = shift + kLanes > 0 ? 0 : 1 - kLanes - shift;
        for (std::ptrdiff_t used = first; used < given.gene_size && shift + used < given.junction_size; ++used) {
            const double* odds = given.odds[given.gene[used]];
            for (std::ptrdiff_t part = 0; part < kVectors; ++part) {
                const std::ptrdiff_t at = shift + used + part * kWidth;
                inside[part] = (inside[part] + load(given.before + at) * given.enter[used]) * load(odds + at);
                total[part] += inside[part] * (load(given.after + at) * given.leave[used]);
            }
        }
        __builtin_memcpy(weights, total, sizeof total);
    }
}

}  // namespace
}  // namespace clonelink::ancestry
