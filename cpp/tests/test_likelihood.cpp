// Reading alignments at every offset, and linking across the ends of slices, against plain loops.
#include <numeric>
#include <random>
#include <string>
#include <tuple>

#include "check.hpp"
#include "clones/likelihood/background.hpp"
#include "clones/likelihood/crossings.hpp"
#include "clones/likelihood/links.hpp"
#include "clones/tiles.hpp"

using namespace clonelink;
using namespace clonelink::likelihood;

namespace {

std::string changed(std::mt19937& random, std::string text, std::size_t changes) {
    for (; changes > 0 && !text.empty(); --changes) text[random() % text.size()] = "ACGT"[random() % 4];
    return text;
}

void check_profiles(std::mt19937& random) {
    const std::string junction = "TGTGCGAGAGATCTGGGCTACTTTGACTGG";
    for (std::size_t before = 0; before < kVSites + 20; ++before) {
        const std::size_t after = before % 80;
        const std::string v = changed(random, std::string(before, 'A'), 900);
        const std::string j = changed(random, std::string(after, 'A'), 200);
        const std::string own_v = changed(random, v, 5), own_j = changed(random, j, 2);
        int sites = 0, mutations = 0;
        for (std::size_t at = 1; at <= std::min(before, kVSites); ++at, ++sites) {
            mutations += v[before - at] != own_v[before - at];
        }
        for (std::size_t at = 0; at < std::min(after, kSites - kVSites); ++at, ++sites) mutations += j[at] != own_j[at];
        const std::string own = own_v + junction + own_j;
        const Profile profile = read_profile(own, v + std::string(30, 'N') + j, find_junction(own, junction));
        CHECK(profile.sites == (sites >= kFewestSites ? sites : 0));
        CHECK(profile.mutations == (sites >= kFewestSites ? mutations : 0));
        CHECK(Sketch(profile).most_shared(Sketch(profile)) == profile.mutations);
    }
    CHECK(read_profile("", "", find_junction("", "")).sites == 0);
    CHECK(read_profile("...", "...", find_junction("...", "-")).sites == 0);
}

// A scan or a sweep, with or without buckets, and with or without a second search: all find the same.
void check_tunings(ChainModel chain) {
    constexpr std::int32_t kNear = 2;  // further pairs need shared mutations or light chains
    const std::size_t count = chain.rarities.size();
    for (std::size_t at = 0; at < chain.tables.related.size(); ++at) {
        chain.tables.related[at] = at % kMismatches <= kNear ? 0.2F : 0.01F;
    }
    std::vector<std::int32_t> lights(count, -1);
    std::vector<std::uint8_t> unclear(count);
    for (std::size_t at = 0; at < count; at += 3) lights[at] = static_cast<std::int32_t>(at);
    for (std::size_t at = 0; at < count; at += 11) unclear[at] = 1;
    const PairModel model{chain,
                          {&chain, lights, {1e4}, 0.5},
                          std::vector<float>(count, 1),
                          std::vector<float>(count),
                          std::vector<float>(kMismatches)};
    const auto found_with = [&](const LinkTuning& tuning) {
        const Linked found = link(model, {1e3, {kNear}, {1e9}, unclear}, {{20}, {0.1}, 6, true},
                                  std::vector<std::uint64_t>(count), Workers(2), tuning);
        std::vector<std::tuple<std::int32_t, std::int32_t, double>> links;
        for (const Link& one : found.doubtful) links.emplace_back(one.item, one.other, one.odds);
        return std::pair(found.cores, links);
    };
    const auto scanned = found_with({{kTileItems, 2, 1}, count * count});
    CHECK(scanned.second.size() > 2 * count);  // more than the last may note
    CHECK(found_with({{2, count, 1}, count * count}) == scanned);
    CHECK(found_with({{2, 2, count}, 0}) == scanned);

    ListedPairs& listed = chain.sequences.listed_pairs(0);
    CHECK(found_with({{2, 2, 1}, count * count, 2, 0}) == scanned && listed.limit < 0);
    for (int round = 0; round < 2; ++round) CHECK(found_with({{2, 2, 1}, count * count, 2, 64}) == scanned);
    CHECK(listed.limit == kNear && !listed.pairs.empty());
}

void check_links(std::mt19937& random) {
    constexpr std::size_t kCount = 2 * kSliceColumns + 70;
    const std::string germline = changed(random, std::string(200, 'A'), 900);
    std::vector<std::string> flanks{germline}, texts{std::string(33, 'A')};
    std::vector<Profile> profiles;
    while (texts.size() < kCount) {
        const std::size_t parent = random() % 2 * (random() % texts.size());
        flanks.push_back(changed(random, flanks[parent], random() % 8));
        texts.push_back(changed(random, texts[parent], parent == 0 ? 40 : random() % 6));
    }
    std::vector<Traits> items;
    for (std::size_t at = 0; at < kCount; ++at) {
        profiles.push_back(read_profile(flanks[at] + texts[at], germline + texts[at],
                                        find_junction(flanks[at] + texts[at], texts[at])));
        items.push_back({at % 9 == 0 ? -1 : static_cast<std::int32_t>(at), at % 50 == 0, 0, 0, 0, kLoads - 1});
    }
    const Workers workers(2);
    std::vector<std::int32_t> rows(kCount), zeros(kCount);
    std::iota(rows.begin(), rows.end(), 0);
    const Junctions junctions({texts.begin(), texts.end()}, {rows.data(), zeros.data(), rows.data(), kCount}, {},
                              workers);

    Tables tables{std::vector<float>(kDifferences * kMismatches, 0),
                  {},
                  {},
                  std::vector<std::int32_t>(kMismatches),
                  std::vector<float>(kPairRarities, 1),
                  {0},
                  {},
                  std::vector<float>(kLoads * kLoads, 1),
                  {},
                  {1},
                  1};
    for (std::size_t at = 0; at < kMismatches; ++at) tables.chance.push_back(static_cast<float>(1 + at) / 10);
    for (std::size_t at = 0; at < tables.related.size(); ++at) tables.related[at] = at % kMismatches <= 8 ? 0.2F : 0;
    tables.weights.fill(1.0 / kFractions);
    Fractions fractions{};
    fractions.fill(0.5);
    const CallSets calls{{0, 1, 2}, {0, 1}};
    const Profiles held(profiles);
    const Sequences sequences(junctions, held, items, calls, calls);
    const SharingModel mutations(std::vector<float>(kChanges, 1), {0}, fractions);
    const ChainModel chain{sequences, mutations, std::vector<std::int32_t>(kCount, kRarities - 1), tables};
    const PairModel model{
        chain, {}, std::vector<float>(kCount, 1), std::vector<float>(kCount), std::vector<float>(kMismatches)};
    const Sure sure{10, {2}, {1000}, std::vector<std::uint8_t>(kCount)};
    const Linked linked = link(model, sure, {{12}, {0.1}, 4, true}, std::vector<std::uint64_t>(kCount), workers);

    DisjointSets sets(kCount);
    std::vector<std::int64_t> distances(kMismatches);
    for (const std::int32_t a : rows) {
        for (std::int32_t b = 0; b < a; ++b) {
            const std::int32_t mismatches = sequences.mismatches(a, b);
            ++distances[mismatches];
            if (mismatches <= 12 && model.odds(a, b, mismatches) >= sure.at(0, mismatches)) sets.join(a, b);
        }
    }
    CHECK(linked.cores == sets.roots());
    CHECK(count_distances(junctions, {0}, 1, zeros, 0, workers) == distances);
    CHECK(!linked.doubtful.empty());
    for (const Link& found : linked.doubtful) {
        CHECK(linked.cores[found.item] != linked.cores[found.other]);
        CHECK(found.odds == model.odds(found.item, found.other, sequences.mismatches(found.item, found.other)));
    }

    check_tunings(chain);

    // Every fiftieth item has another V call, so only the search across classes finds its relatives.
    CrossSearch search{zeros, linked.cores, std::vector<std::uint64_t>(kCount), {3}, 6, 2, 24, {13}, 1};
    const std::vector<Link> crossings = find_crossings(model, search, workers);
    CHECK(!crossings.empty());
    for (const Link& found : crossings) {
        const std::int32_t mismatches = sequences.mismatches(found.item, found.other);
        CHECK(!sequences.same_v(found.item, found.other));
        CHECK(found.odds == model.weigh(found.item, found.other, mismatches, chain.overlap(found.item, found.other)));
    }
    search.most_indexed = kCount;  // so the index is made in several rounds
    const std::vector<Link> in_rounds = find_crossings(model, search, workers);
    const auto same_ends = [](const Link& a, const Link& b) { return a.item == b.item && a.other == b.other; };
    CHECK(std::equal(crossings.begin(), crossings.end(), in_rounds.begin(), in_rounds.end(), same_ends));
}

}  // namespace

int main() {
    std::mt19937 random(1);
    check_profiles(random);
    check_links(random);
}
