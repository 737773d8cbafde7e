#include "annotation/locator.hpp"

#include <algorithm>

#include "core/bases.hpp"

namespace clonelink {
namespace {

constexpr int kWordBases = 9;  // the table then stays in the cache, and a quarter of the bases may be mutated
constexpr std::uint32_t kWords = 1U << 2 * kWordBases;
constexpr int kFewestVotes = 3, kSureVotes = 16;

constexpr std::size_t kFamilySites = 192;  // FWR3, CDR2 and FWR2
constexpr double kMostUnlikeInFamily = 0.22;
constexpr int kFewestFamilyMatches = 13;  // more than mismatches; about the best stretch of a random read
constexpr int kMostUnread = 64;           // bases before the cysteine that a read may lack
constexpr std::size_t kMostEdges = 3;

// Calls visit(word, end) for each word of known bases, until it returns false.
template <class Visit>
void for_each_word(std::string_view bases, Visit&& visit) {
    std::uint32_t word = 0;
    int known = 0;
    for (std::size_t at = 0; at < bases.size(); ++at) {
        const unsigned code = code_of(bases[at]);
        word = (word << 2 | (code & 3)) % kWords;
        known = code < 4 ? known + 1 : 0;
        if (known >= kWordBases && !visit(word, static_cast<int>(at) + 1)) return;
    }
}

}  // namespace

Locator::Locator(const Reference& reference, const GenePlaces& v_genes) : word_ends_(kWords) {
    std::vector<std::uint16_t> leads(kWords);  // Boyer and Moore's vote for a majority
    std::vector<PackedFlank> packed;
    for (const std::int32_t place : v_genes) {
        const std::string_view flank = reference.genes()[place].flank;
        for_each_word(flank.substr(0, PackedFlank::kSites), [&](std::uint32_t word, int end) {
            if (leads[word] == 0) word_ends_[word] = end;
            leads[word] += word_ends_[word] == end ? 1 : -1;
            return true;
        });
        const PackedFlank own(flank.substr(0, kFamilySites));
        const auto is_related = [&](const PackedFlank& other) {
            const auto difference = own.difference(other);
            return difference.mismatches <= kMostUnlikeInFamily * difference.sites;
        };
        if (std::any_of(packed.rbegin(), packed.rend(), is_related)) continue;
        packed.push_back(own);
        families_.emplace_back(flank.substr(0, kFamilySites));
    }
}

std::optional<int> Locator::edge_by_words(std::string_view read) const {
    constexpr int kBefore = PackedFlank::kSites;  // an edge may lie this far before the read
    std::vector<std::uint8_t> votes(kBefore + read.size());
    std::optional<int> best;
    int most = kFewestVotes - 1;
    for_each_word(read, [&](std::uint32_t word, int end) {
        const int edge = end - word_ends_[word];
        if (edge != end && ++votes[kBefore + edge] > most) most = votes[kBefore + edge], best = edge;
        return most < kSureVotes;
    });
    return best;
}

std::vector<int> Locator::edges_by_families(std::string_view read) const {
    std::vector<std::uint8_t> best(read.size() + kStretchLanes);
    for (std::size_t lane = 0; lane < read.size(); lane += kStretchLanes) {
        for (const std::string& family : families_)
            raise_stretches(read, family, static_cast<int>(lane) - kMostUnread, &best[lane], 1, 1);
    }
    std::vector<int> edges;
    while (edges.size() < kMostEdges) {
        const auto top = std::max_element(best.begin(), best.end());
        if (*top < kFewestFamilyMatches) break;
        edges.push_back(static_cast<int>(top - best.begin()) - kMostUnread);
        *top = 0;
    }
    return edges;
}

}  // namespace clonelink
