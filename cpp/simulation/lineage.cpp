#include "simulation/lineage.hpp"

namespace clonelink::simulation {
namespace {

// A gamma variable of mean 1: clones differ in how long they have matured.
double relative_age(Random random) {
    constexpr int shape = 3;
    double sum = 0;
    for (int term = 0; term < shape; ++term) sum += random.exponential();
    return sum / shape;
}

// Time runs from 0 at the root to 1 at the members. Two factors give the many short and few long branches of real
// trees.
double parting_time(std::uint32_t member, double divergence, Random& random) {
    const double first = random.exponential();
    const double odds = divergence * first * random.exponential() / std::sqrt(static_cast<double>(member));
    return 1 / (1 + odds);
}

// A Poisson process, so that a longer stretch of one line begins with the events of a shorter one.
std::uint32_t count_events(double expected, Random& random) {
    std::uint32_t events = 0;
    double time = random.exponential();
    for (; time < expected; ++events) time += random.exponential();
    return events;
}

}  // namespace

void Forest::trace(std::uint32_t tree, std::uint32_t member, Path& path) const {
    for (auto node = static_cast<std::int32_t>(observed[tree_starts[tree] + member]); node >= 0; node = parents[node]) {
        path.push_back({static_cast<std::uint32_t>(node), mutations[node]});
    }
}

void trace_random_tree(const Random& clone, std::uint32_t member, double mean_mutations, double divergence,
                       Path& path) {
    const double rate = mean_mutations * relative_age(clone);
    for (double until = 1; until > 0;) {
        Random line = clone.stream(member);
        const double start = member == 0 ? 0 : parting_time(member, divergence, line);
        const std::uint32_t earlier = line.below(member);
        if (start < until) {
            path.push_back({member, count_events(rate * (until - start), line)});
            until = start;
        }
        member = earlier;
    }
}

}  // namespace clonelink::simulation
