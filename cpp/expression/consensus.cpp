#include "expression/consensus.hpp"

#include <algorithm>

#include "core/places.hpp"
#include "expression/loops.hpp"
#include "expression/pam.hpp"

namespace clonelink::expression {
namespace {

Labels cut_tree(const std::vector<Merge>& merges, std::size_t n, std::size_t k) {
    return by_first_appearance(clusters_after(merges, n - k, n), n);
}

std::vector<Merge> tree_of(Distances distances, const Samples& samples, Linkage linkage, const Workers& workers) {
    std::vector<double> condensed;
    condensed.reserve(samples.size() * (samples.size() - 1) / 2);
    for (auto first = samples.begin(); first != samples.end(); ++first) {
        workers.check();
        const double* row = distances.row(*first);
        for (auto second = first + 1; second != samples.end(); ++second) condensed.push_back(row[*second]);
    }
    return agglomerate(condensed.data(), samples.size(), linkage, workers);
}

Samples leaf_order(const std::vector<Merge>& merges, std::size_t n) {
    Samples next(n, -1), last = all_places(n), order;
    for (const auto& merge : merges) {
        next[last[merge.first]] = merge.second;
        last[merge.first] = last[merge.second];
    }
    for (std::int32_t leaf = 0; leaf >= 0; leaf = next[leaf]) order.push_back(leaf);
    return order;
}

// Writes the consensus of `sample` with samples `from` ... n - 1.
void consensus_row(Votes votes, std::size_t sample, std::size_t from, double* consensus) {
    const std::size_t count = votes.n - from;
    const auto count_draw = loops().count_draw;
    std::vector<std::uint16_t> together(count), drawn(count);
    for (std::size_t draw = 0; draw < votes.draws; ++draw) {
        const std::uint16_t* labels = votes.labels + draw * votes.n;
        if (labels[sample] != 0) count_draw(labels + from, count, labels[sample], together.data(), drawn.data());
    }
    for (std::size_t other = 0; other < count; ++other) {
        consensus[other] = static_cast<double>(together[other]) / std::max<std::int32_t>(drawn[other], 1);
    }
}

}  // namespace

std::vector<std::uint16_t> cluster_draws(Distances distances, const std::vector<Samples>& draws,
                                         const std::vector<std::int32_t>& ks, std::optional<Linkage> linkage,
                                         const Workers& workers) {
    std::vector<std::uint16_t> votes(ks.size() * draws.size() * distances.n);
    const auto record = [&](std::size_t index, std::size_t draw, const Labels& labels) {
        std::uint16_t* row = &votes[(index * draws.size() + draw) * distances.n];
        for (std::size_t place = 0; place < labels.size(); ++place) row[draws[draw][place]] = labels[place] + 1;
    };
    if (linkage) {
        checked_largest(distances, workers);
        workers.for_each(draws.size(), [&](std::size_t draw) {
            const auto merges = tree_of(distances, draws[draw], *linkage, workers);
            for (std::size_t index = 0; index < ks.size(); ++index) {
                record(index, draw, cut_tree(merges, draws[draw].size(), ks[index]));
            }
        });
    } else {
        const CoarseDistances coarse(distances, workers);
        workers.for_each(draws.size(), [&](std::size_t draw) {
            const auto partitions = pam(coarse, draws[draw], ks, workers);
            for (std::size_t index = 0; index < ks.size(); ++index) record(index, draw, partitions[index].labels);
        });
    }
    return votes;
}

std::vector<double> consensus_matrix(Votes votes, const Workers& workers) {
    std::vector<double> matrix(votes.n * votes.n);
    workers.for_each(votes.n, [&](std::size_t sample) { consensus_row(votes, sample, 0, &matrix[sample * votes.n]); });
    return matrix;
}

Consensus summarise(Votes votes, std::size_t k, Linkage linkage, const Workers& workers) {
    const std::size_t n = votes.n;
    Consensus result;
    std::vector<double> row(n), condensed(n * (n - 1) / 2);
    for (std::size_t sample = 0; sample + 1 < n; ++sample) {
        workers.check();
        consensus_row(votes, sample, sample + 1, row.data());
        double* distances = &condensed[condensed_index(n, sample, sample + 1)];
        for (std::size_t other = 0; other < n - sample - 1; ++other) {
            distances[other] = 1 - row[other];
            ++result.histogram[static_cast<std::int32_t>(row[other] * 100 - 1e-9)];  // an edge joins the bin below
        }
    }
    const auto merges = agglomerate(condensed.data(), n, linkage, workers);
    result.classes = cut_tree(merges, n, k);
    result.leaf_order = leaf_order(merges, n);

    // The linkage used the matrix up, and counting again is cheaper than keeping a copy.
    result.class_sums.resize(n * k);
    for (std::size_t sample = 0; sample + 1 < n; ++sample) {
        workers.check();
        consensus_row(votes, sample, sample + 1, row.data());
        for (std::size_t other = sample + 1; other < n; ++other) {
            result.class_sums[sample * k + result.classes[other]] += row[other - sample - 1];
            result.class_sums[other * k + result.classes[sample]] += row[other - sample - 1];
        }
    }
    return result;
}

}  // namespace clonelink::expression
