#include <algorithm>
#include <random>
#include <tuple>

#include "core/linkage/agglomerate.hpp"
#include "tests/check.hpp"

using namespace clonelink;

namespace {

// Looks at every pair for every merge.
std::vector<Merge> plain_merges(std::vector<double> distances, std::size_t n, Linkage linkage, double max_height) {
    const auto between = [&](std::size_t a, std::size_t b) -> double& {
        return distances[condensed_index(n, std::min(a, b), std::max(a, b))];
    };
    std::vector<double> size(n, 1);
    std::vector<Merge> merges;
    while (merges.size() + 1 < n) {
        std::tuple<double, std::size_t, std::size_t> best{1e300, 0, 0};
        for (std::size_t a = 0; a < n; ++a) {
            for (std::size_t b = a + 1; b < n; ++b) {
                if (size[a] == 0 || size[b] == 0) continue;
                best = std::min(best, std::tuple(between(a, b), a, b));
            }
        }
        const auto [height, first, second] = best;
        if (height > max_height) break;
        merges.push_back({static_cast<std::int32_t>(first), static_cast<std::int32_t>(second), height});
        for (std::size_t other = 0; other < n; ++other) {
            if (other == first || other == second) continue;
            const double a = between(first, other), b = between(second, other);
            const double mean = (size[first] * a + size[second] * b) / (size[first] + size[second]);
            const double extreme = linkage == Linkage::single ? std::min(a, b) : std::max(a, b);
            between(first, other) = linkage == Linkage::average ? mean : extreme;
        }
        size[first] += size[second];
        size[second] = 0;
    }
    return merges;
}

}  // namespace

int main() {
    std::mt19937 random(1);
    const Workers workers(2);
    for (int trial = 0; trial < 600; ++trial) {
        const std::size_t n = random() % 24;
        const unsigned levels = trial % 2 == 0 ? 4 : 100000;  // few levels make ties
        const double max_height = trial % 5 == 0 ? 0.1 : 1e9;
        std::vector<double> distances(n * (n - 1) / 2);
        const auto linkage = static_cast<Linkage>(trial / 2 % 3);
        for (auto& distance : distances) distance = static_cast<double>(random() % levels) * 0.1;

        const auto expected = plain_merges(distances, n, linkage, max_height);
        const auto found = agglomerate(distances.data(), n, linkage, workers, max_height);
        CHECK(std::equal(found.begin(), found.end(), expected.begin(), expected.end(), [](Merge a, Merge b) {
            return a.first == b.first && a.second == b.second && a.height == b.height;
        }));
    }
    CHECK((clusters_after({{2, 3, 0}, {1, 2, 0}, {0, 1, 0}}, 2, 4) == std::vector<std::int32_t>{0, 1, 1, 1}));
}
