#include "core/linkage/agglomerate.hpp"

#include <algorithm>

#include "core/linkage/merge_closest.hpp"
#include "core/places.hpp"

namespace clonelink {
namespace {

class Matrix {
public:
    Matrix(double* distances, std::size_t n, Linkage linkage)
        : distances_(distances), n_(n), linkage_(linkage), sizes_(n, 1) {}

    auto distances_from(std::int32_t cluster) const {
        return [this, cluster](std::int32_t later) { return distances_[condensed_index(n_, cluster, later)]; };
    }

    template <class Report>
    void join(std::int32_t first, std::int32_t second, const Alive& alive, Report&& report) {
        for (const std::int32_t other : alive) {
            if (other == first) continue;
            double& distance = between(first, other);
            distance = joined(distance, between(second, other), sizes_[first], sizes_[second]);
            if (other < first) report(other, distance);
        }
        sizes_[first] += sizes_[second];
    }

private:
    double& between(std::size_t a, std::size_t b) {
        return distances_[condensed_index(n_, std::min(a, b), std::max(a, b))];
    }

    double joined(double a, double b, double size_a, double size_b) const {
        if (linkage_ == Linkage::single) return std::min(a, b);
        if (linkage_ == Linkage::complete) return std::max(a, b);
        return (size_a * a + size_b * b) / (size_a + size_b);
    }

    double* distances_;
    std::size_t n_;
    Linkage linkage_;
    std::vector<double> sizes_;
};

}  // namespace

std::vector<Merge> agglomerate(double* distances, std::size_t n, Linkage linkage, const Workers& workers,
                               double max_height, PairMeter* meter) {
    Matrix matrix(distances, n, linkage);
    PairMeter unread;
    return merge_closest(matrix, n, workers, max_height, meter != nullptr ? *meter : unread);
}

std::vector<std::int32_t> clusters_after(const std::vector<Merge>& merges, std::size_t count, std::size_t n) {
    std::vector<std::int32_t> cluster = all_places(n);
    for (std::size_t step = 0; step < count; ++step) cluster[merges[step].second] = merges[step].first;
    for (auto& name : cluster) name = cluster[name];  // parents come first, so one pass reaches the roots
    return cluster;
}

}  // namespace clonelink
