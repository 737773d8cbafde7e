#include "expression/gap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/places.hpp"

namespace clonelink::expression {
namespace {

constexpr std::size_t kSampleStarts = 24, kRefinements = 8, kBins = 128;

// A side's standoff is the distance from the cut to its mean, in its standard deviations. If the density has one peak,
// it only falls on one side of any cut, and that side's standoff is at most that of an even spread.
constexpr double kEvenStandoff = 1.7320508075688772;
constexpr double kHalfNormalStandoff = 1.3236080967885133;
constexpr double kHalfNormalShare = 0.6366197723675814;  // 2 / pi: mean^2 / mean square, for half a normal

// An even spread gives standoffs with a standard error near 1.26 / sqrt(count), and the search takes the best. So a
// side must beat the even standoff by a margin over sqrt(count). A cut in the middle needs a wider one, because only
// there can both sides of an even spread do so by chance. These keep its false splits near 2% in simulations.
constexpr double kMargin = 3, kMarginInTheMiddle = 0.8;

using Direction = std::vector<double>;
using Sides = std::vector<std::uint8_t>;

struct Moments {
    double count = 0, sum = 0, squares = 0;

    void add(double value) { *this = {count + 1, sum + value, squares + value * value}; }
    Moments without(const Moments& part) const { return {count - part.count, sum - part.sum, squares - part.squares}; }
    double mean() const { return sum / count; }
    double scatter() const { return std::max(squares - sum * sum / count, 0.0); }
};

struct Cut {
    float last_below = 0;
    double clearance = 0;
    std::array<double, 2> evidence{};

    double weaker() const { return std::min(evidence[0], evidence[1]); }
};

// Roughly the log-likelihood ratio of a side that stands off from the cut against half a normal that peaks at it.
double side_evidence(double standoff, double count, double total, GapRule rule) {
    const double margin = kMargin + kMarginInTheMiddle * 4 * count * (total - count) / (total * total);
    const double share = standoff * standoff / (1 + standoff * standoff);
    if (share <= kHalfNormalShare || (rule.beyond_flat && standoff < kEvenStandoff + margin / std::sqrt(count)))
        return 0;
    return (count - 1) * (kHalfNormalShare * std::log(kHalfNormalShare / share) +
                          (1 - kHalfNormalShare) * std::log((1 - kHalfNormalShare) / (1 - share)));
}

Cut best_cut(std::vector<float> positions, GapRule rule) {
    std::sort(positions.begin(), positions.end());
    Moments all, below;
    for (const float position : positions) all.add(position);
    const double floor = 1e-6 * all.squares / all.count;  // identical samples have no spread
    Cut best;
    for (std::size_t count = 1; count + rule.min_side <= positions.size(); ++count) {
        below.add(positions[count - 1]);
        if (count < rule.min_side || positions[count - 1] == positions[count]) continue;
        const Moments above = all.without(below);
        const double low = std::sqrt(below.scatter() / below.count + floor);
        const double high = std::sqrt(above.scatter() / above.count + floor);
        const double fairest = (below.mean() * high + above.mean() * low) / (low + high);
        const double at = std::clamp<double>(fairest, positions[count - 1], positions[count]);
        const std::array standoffs{(at - below.mean()) / low, (above.mean() - at) / high};
        const double excess = std::min(standoffs[0], standoffs[1]) - kHalfNormalStandoff;
        // Evidence grows no faster than this, which spares most of the logarithms.
        if (excess <= 0 ||
            0.27 * excess * excess * (standoffs[0] < standoffs[1] ? below : above).count <= best.weaker())
            continue;
        const Cut cut{positions[count - 1],
                      (positions[count] - positions[count - 1]) / (low + high),
                      {side_evidence(standoffs[0], below.count, all.count, rule),
                       side_evidence(standoffs[1], above.count, all.count, rule)}};
        if (cut.weaker() > best.weaker()) best = cut;
    }
    return best;
}

double dot(const Direction& a, const Direction& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

std::vector<float> project(Points points, const Direction& direction) {
    const double length = std::sqrt(dot(direction, direction));
    std::vector<float> positions(points.n);
    for (std::size_t index = 0; index < points.axes && length > 0; ++index) {
        const auto weight = static_cast<float>(direction[index] / length);
        const float* axis = points.axis(index);
        for (std::size_t point = 0; point < points.n; ++point) positions[point] += weight * axis[point];
    }
    return positions;
}

// The two-means split of a line, found on a histogram to avoid a sort.
Sides two_means(const std::vector<float>& positions, std::size_t min_side) {
    float least = positions[0], greatest = positions[0];
#pragma omp simd reduction(min : least) reduction(max : greatest)
    for (std::size_t point = 0; point < positions.size(); ++point) {
        least = positions[point] < least ? positions[point] : least;
        greatest = positions[point] > greatest ? positions[point] : greatest;
    }
    const float scale = (kBins - 0.01F) / std::max(greatest - least, 1e-30F);
    Sides bins(positions.size());
    std::array<double, kBins> counts{}, sums{};
    for (std::size_t point = 0; point < bins.size(); ++point) {
        bins[point] = static_cast<std::uint8_t>((positions[point] - least) * scale);
        ++counts[bins[point]];
        sums[bins[point]] += positions[point];
    }
    double count = 0, sum = 0, most = 0;
    std::size_t last_below = 0;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
        count += counts[bin];
        sum += sums[bin];
        const double rest = static_cast<double>(bins.size()) - count;
        if (std::min(count, rest) >= static_cast<double>(min_side) && sum * sum > most * count * rest) {
            most = sum * sum / (count * rest);
            last_below = bin;
        }
    }
    for (auto& bin : bins) bin = bin > static_cast<std::uint8_t>(last_below) ? 1 : 0;
    return bins;
}

// Alternates between splitting the line in two and turning it towards the two means.
std::vector<float> refine(Points points, std::vector<float> positions, std::size_t min_side) {
    Sides sides(points.n);
    Direction direction(points.axes);
    for (std::size_t step = 0; step < kRefinements; ++step) {
        const Sides next = two_means(positions, min_side);
        if (next == sides) break;
        for (std::size_t point = 0; point < points.n; ++point) {
            if (next[point] == sides[point]) continue;
            const double sign = next[point] - sides[point];
            for (std::size_t index = 0; index < points.axes; ++index)
                direction[index] += sign * points.axis(index)[point];
        }
        sides = next;
        positions = project(points, direction);
    }
    return positions;
}

std::vector<double> squared_lengths(Points points) {
    std::vector<double> lengths(points.n);
    for (std::size_t index = 0; index < points.axes; ++index) {
        const float* axis = points.axis(index);
        for (std::size_t point = 0; point < points.n; ++point) lengths[point] += axis[point] * axis[point];
    }
    return lengths;
}

// How many times smaller each side's variance across the line is than the pooled one. A cluster is narrow, and the tail
// of one population is not.
std::array<double, 2> compactness(Points points, const std::vector<double>& lengths,
                                  const std::vector<float>& positions, const Sides& sides) {
    std::array<Moments, 2> along;
    std::array<double, 2> squares{}, factors{1, 1};
    Direction sum(points.axes);  // of side 1; that of side 0 is its opposite
    for (std::size_t point = 0; point < points.n; ++point) {
        along[sides[point]].add(positions[point]);
        squares[sides[point]] += lengths[point];
        for (std::size_t index = 0; index < points.axes; ++index) {
            sum[index] += static_cast<float>(sides[point]) * points.axis(index)[point];
        }
    }
    std::array<double, 2> scatters{};
    for (const std::size_t side : {0, 1}) {
        scatters[side] = squares[side] - dot(sum, sum) / along[side].count - along[side].scatter();
    }
    const double pooled = scatters[0] + scatters[1];
    if (pooled < 1e-4 * (squares[0] + squares[1])) return factors;  // the points lie on the line
    for (const std::size_t side : {0, 1}) {
        const double ratio = (scatters[side] / (along[side].count - 1)) / (pooled / static_cast<double>(points.n - 2));
        factors[side] = 1 / std::clamp(ratio, 0.02, 1.0);
    }
    return factors;
}

Gap gap_along(Points points, const std::vector<double>& lengths, const std::vector<float>& positions, GapRule rule) {
    Cut cut = best_cut(positions, rule);
    if (cut.weaker() == 0) return {};
    Sides sides(points.n);
    for (std::size_t point = 0; point < points.n; ++point) sides[point] = positions[point] > cut.last_below ? 1 : 0;
    const auto factors = compactness(points, lengths, positions, sides);
    for (const std::size_t side : {0, 1}) cut.evidence[side] *= factors[side];
    return {cut.weaker(), cut.clearance, std::move(sides)};
}

// Each axis, then the directions of some points, from the farthest inwards so that their order does not matter.
std::vector<Direction> starts(Points points, const std::vector<double>& lengths) {
    std::vector<Direction> directions(points.axes, Direction(points.axes));
    for (std::size_t index = 0; index < points.axes; ++index) directions[index][index] = 1;
    const auto order = sorted_places(points.n, [&](auto a, auto b) { return lengths[a] > lengths[b]; });
    const std::size_t count = points.axes > 1 ? std::min(points.n, kSampleStarts) : 0;
    for (std::size_t start = 0; start < count; ++start) {
        auto& direction = directions.emplace_back();
        const std::size_t point = order[start * points.n / count];
        for (std::size_t index = 0; index < points.axes; ++index) direction.push_back(points.axis(index)[point]);
    }
    return directions;
}

}  // namespace

std::vector<Gap> find_gaps(Points points, GapRule rule, const Workers& workers) {
    const auto lengths = squared_lengths(points);
    const auto directions = starts(points, lengths);
    std::vector<Gap> gaps(directions.size() + points.axes);
    workers.for_each(directions.size(), [&](std::size_t start) {
        const auto positions = project(points, directions[start]);
        gaps[start] = gap_along(points, lengths, refine(points, positions, rule.min_side), rule);
        if (start < points.axes) gaps[directions.size() + start] = gap_along(points, lengths, positions, rule);
    });
    gaps.erase(std::remove_if(gaps.begin(), gaps.end(), [](const Gap& gap) { return gap.sides.empty(); }), gaps.end());
    std::stable_sort(gaps.begin(), gaps.end(), [](const Gap& a, const Gap& b) { return a.evidence > b.evidence; });
    return gaps;
}

}  // namespace clonelink::expression
