#include "expression/graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/places.hpp"
#include "expression/distances.hpp"

namespace clonelink::expression {
namespace {

constexpr std::size_t kRowsPerTask = 64;
constexpr int kMostSweeps = 20;  // later sweeps move a handful of nodes, and the test that follows redraws the borders

// Moves each node to the neighbouring community that raises modularity most, until none moves.
Labels move_nodes(const Graph& graph, const Workers& workers) {
    std::vector<double> degrees(graph.size());
    for (std::size_t node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) degrees[node] += edge.weight;
    }
    const double total = std::accumulate(degrees.begin(), degrees.end(), 0.0);
    Labels labels = all_places(graph.size()), touched;
    std::vector<double> volumes = degrees, links(graph.size());  // for each community
    bool moved = total > 0;
    for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
        workers.check();
        moved = false;
        for (std::size_t node = 0; node < graph.size(); ++node) {
            for (const Edge& edge : graph[node]) {
                if (static_cast<std::size_t>(edge.to) == node) continue;
                if (links[labels[edge.to]] == 0) touched.push_back(labels[edge.to]);
                links[labels[edge.to]] += edge.weight;
            }
            volumes[labels[node]] -= degrees[node];
            const auto gain = [&](std::int32_t label) { return links[label] - volumes[label] * degrees[node] / total; };
            std::int32_t best = labels[node];
            for (const std::int32_t label : touched) best = gain(label) > gain(best) ? label : best;
            volumes[best] += degrees[node];
            moved = moved || best != labels[node];
            labels[node] = best;
            for (const std::int32_t label : touched) links[label] = 0;
            touched.clear();
        }
    }
    return labels;
}

// The graph whose nodes are the communities. The edges inside one become an edge to itself.
Graph contracted(const Graph& graph, const Labels& labels, std::size_t count) {
    std::vector<std::map<std::int32_t, double>> sums(count);
    for (std::size_t node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) sums[labels[node]][labels[edge.to]] += edge.weight;
    }
    Graph coarse(count);
    for (std::size_t node = 0; node < count; ++node) {
        for (const auto& [to, weight] : sums[node]) coarse[node].push_back({to, weight});
    }
    return coarse;
}

}  // namespace

std::vector<std::int32_t> smallest_in_rows(const float* values, std::size_t rows, std::size_t columns,
                                           std::size_t count, const Workers& workers) {
    std::vector<std::int32_t> found(rows * count);
    workers.for_ranges(rows, kRowsPerTask, [&](std::size_t begin, std::size_t end) {
        std::vector<std::pair<float, std::int32_t>> kept(count);  // ascending
        for (std::size_t row = begin; row < end; ++row) {
            for (std::size_t column = 0; column < columns; ++column) {
                const float value = values[row * columns + column];
                if (column >= count && !(value < kept.back().first)) continue;
                std::size_t place = std::min(column, count - 1);
                for (; place > 0 && value < kept[place - 1].first; --place) kept[place] = kept[place - 1];
                kept[place] = {value, static_cast<std::int32_t>(column)};
            }
            for (std::size_t place = 0; place < count; ++place) found[row * count + place] = kept[place].second;
        }
    });
    return found;
}

std::vector<std::int32_t> communities(Graph graph, const Workers& workers) {
    Labels result = all_places(graph.size());
    while (true) {
        const Labels labels = by_first_appearance(move_nodes(graph, workers), graph.size());
        const std::size_t count = labels.empty() ? 0 : *std::max_element(labels.begin(), labels.end()) + 1;
        if (count == graph.size()) return result;
        for (std::int32_t& label : result) label = labels[label];
        graph = contracted(graph, labels, count);
    }
}

}  // namespace clonelink::expression
