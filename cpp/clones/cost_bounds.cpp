#include "clones/cost_bounds.hpp"

#include <algorithm>

namespace clonelink {

CostBounds::CostBounds(const JunctionClass& group, std::size_t first, std::size_t count, const Metric& metric)
    : group_(group),
      metric_(metric),
      // Two costs have to fit a byte; their sum over the length, with the slack, 15 bits.
      shift_(group.length <= 120 ? 0 : 32 - __builtin_clz(static_cast<unsigned>(group.length / 120))),
      places_(group.length),
      sums_((count + kCostBlock - 1) / kCostBlock * kCostBlock) {
    columns_.resize(sums_.size() * 5 * group.length);
    for (std::size_t column = 0; column < count; ++column) {
        describe(first + column);
        const std::size_t within = column % kCostBlock, half = kCostBlock / 2;
        std::uint8_t* byte = &columns_[(column - within) * 5 * group.length + within % half * 2 + within / half];
        for (const CostPlace& place : places_) {
            for (std::size_t base = 0; base < 4; ++base, byte += kCostBlock) *byte = place.costs >> (8 * base);
            *byte = place.base;
            byte += kCostBlock;
        }
    }
}

const std::int16_t* CostBounds::from(std::size_t item, std::size_t begin) {
    describe(item);
    const std::size_t skipped = begin / kCostBlock * kCostBlock;
    scan_loops().cost_scan({places_.data(), group_.length, columns_.data() + skipped * 5 * group_.length,
                            (sums_.size() - skipped) / kCostBlock, metric_.cheaper_direction()},
                           sums_.data() + skipped);
    return sums_.data();
}

std::int16_t CostBounds::most_units(double distance) const {
    const double unit = metric_.normalized(group_, metric_.byte_unit() * (1U << shift_) / 2, 1);
    return static_cast<std::int16_t>(std::min(distance / unit + 1, 32767.0));
}

void CostBounds::describe(std::size_t item) {
    const std::uint8_t* symbols = group_.item(item);
    const std::uint32_t kept = 0x01010101U * (0xffU >> shift_);
    for (std::size_t place = 0; place < group_.length; ++place) {
        const std::uint8_t base = kBaseNumber[symbols[place]];
        places_[place] = {metric_.cost_bytes(window_at(symbols, group_.length, place)) >> shift_ & kept,
                          base == 4 ? kUnknownBase : base};
    }
}

}  // namespace clonelink
