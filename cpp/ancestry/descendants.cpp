#include "ancestry/descendants.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "ancestry/junction.hpp"
#include "core/bases.hpp"
#include "core/one_gap.hpp"

namespace clonelink::ancestry {
namespace {

constexpr std::size_t kGermlinesTried = 4;
constexpr int kIndelShift = 24;  // aligners put one indel this far apart in descendants with other mutations
// A row is of another lineage if this share of its bases differs from the clone's germline, or if too many more do
// than from its own: a share of its bases, and of its mutations, since those can make one gene look like another.
constexpr double kMostMutated = 0.4, kExcessOfBases = 0.03, kExcessOfMutations = 0.75;
constexpr std::size_t kMostClipped = 50;  // nor may more of its bases than these be lost in aligning it anew

using Side = Stretch Descendant::*;

bool is_gap(char letter) { return letter == '.' || letter == '-'; }

template <class Letters>
Stretch read_flank(Letters read, Letters germline, std::size_t columns) {
    Stretch flank;
    flank.bases.resize(columns), flank.germline.resize(columns), flank.gapped.resize(columns);
    char *bases = flank.bases.data(), *sites = flank.germline.data(), *gapped = flank.gapped.data();
    std::size_t settled = 0;  // indels that have an aligned base beyond them; the rest are just where a string ends
    for (std::size_t column = 0; column < columns; ++column, ++read, ++germline) {
        const bool has_base = !is_gap(*read), has_site = !is_gap(*germline);
        if (has_base != has_site) {
            if (flank.indels.size() == settled || (flank.indels.back().length > 0) != has_base) {
                flank.indels.push_back({static_cast<int>(sites - flank.germline.data()), 0, {}});
            }
            flank.indels.back().length += has_base ? 1 : -1;
        } else if (has_base) {
            settled = flank.indels.size();
        }
        if (has_base) *bases++ = *read;
        if (has_site) *sites++ = *germline;
        if (*germline != '-') *gapped++ = *germline;
    }
    for (; flank.indels.size() > settled; flank.indels.pop_back()) bases -= std::max(flank.indels.back().length, 0);
    flank.bases.resize(bases - flank.bases.data());
    flank.germline.resize(sites - flank.germline.data());
    flank.gapped.resize(gapped - flank.gapped.data());
    return flank;
}

int count_mismatches(std::string_view a, std::string_view b, int& compared) {
    int mismatches = 0, known = 0;
    for (std::size_t site = 0, sites = std::min(a.size(), b.size()); site < sites; ++site) {
        const int both = static_cast<int>((state_of(a[site]) | state_of(b[site])) < kUnknown);
        known += both;
        mismatches += both & static_cast<int>(a[site] != b[site]);
    }
    compared += known;
    return mismatches;
}

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

// Of the germlines that most descendants were given, the one that fits all descendants best. An aligner cuts a germline
// where the read ends, so a germline also has the votes of its shorter forms.
const Stretch& choose_germline(const std::vector<Descendant>& descendants, Side side) {
    const auto longer = [](const Stretch* a, const Stretch* b) {
        return std::forward_as_tuple(b->germline.size(), b->gapped.size(), a->gapped) <
               std::forward_as_tuple(a->germline.size(), a->gapped.size(), b->gapped);
    };
    std::map<const Stretch*, int, decltype(longer)> forms(longer);
    for (const Descendant& descendant : descendants) ++forms[&(descendant.*side)];
    std::vector<std::pair<const Stretch*, int>> candidates;
    for (const auto& form : forms) {
        const auto whole = std::find_if(candidates.begin(), candidates.end(), [&](const auto& candidate) {
            return starts_with(candidate.first->germline, form.first->germline);
        });
        if (whole == candidates.end()) {
            candidates.emplace_back(form);
        } else {
            whole->second += form.second;
        }
    }
    if (candidates.size() == 1) return *candidates[0].first;

    std::stable_sort(candidates.begin(), candidates.end(), [](auto a, auto b) { return a.second > b.second; });
    candidates.resize(std::min(candidates.size(), kGermlinesTried));
    std::vector<std::int64_t> scores(candidates.size());
    for (const Descendant& descendant : descendants) {
        const std::string laid = (descendant.*side).laid((descendant.*side).germline.size());
        for (std::size_t at = 0; at < candidates.size(); ++at) {
            int compared = 0;
            const int mismatches = count_mismatches(laid, candidates[at].first->germline, compared);
            // A descendant that is out of step with the candidate still counts as far as it agrees.
            scores[at] += std::max(compared - 3 * mismatches, agreement_of(laid, candidates[at].first->germline).score);
        }
    }
    return *candidates[std::max_element(scores.begin(), scores.end()) - scores.begin()].first;
}

// A descendant that was aligned to a gene of another length is aligned anew.
void bring_in_step(std::vector<Descendant>& descendants, Side side, const std::string& germline) {
    for (Descendant& descendant : descendants) {
        Stretch& flank = descendant.*side;
        if (starts_with(germline, flank.germline) || !agreement_of(flank.germline, germline).broken) continue;
        const AlignedFlank aligned = align_flank(flank.bases, germline);
        const std::size_t reach = std::min(flank.bases.size(), germline.size());
        flank = read_flank(aligned.read.begin(), aligned.germline.begin(), aligned.read.size());
        descendant.is_foreign |= flank.bases.size() + kMostClipped < reach;
    }
}

// The commonest length, where a descendant with few mutations counts for many: it has had less time to gain an indel.
// A length that is out of frame counts for next to nothing. With it comes the expected error, by the other votes.
std::pair<std::size_t, double> choose_junction_length(const std::vector<Descendant>& descendants) {
    std::map<std::size_t, std::int64_t> votes;
    for (const Descendant& descendant : descendants) {
        const std::int64_t distance = descendant.profile->mutations + 1;
        const std::size_t length = descendant.junction.bases.size();
        votes[length] += (std::int64_t{1} << (length % 3 == 0 ? 34 : 20)) / (distance * distance);
    }
    const std::size_t best =
        std::max_element(votes.begin(), votes.end(), [](auto a, auto b) { return a.second < b.second; })->first;
    double total = 0, wrong = 0;
    for (const auto& [length, count] : votes) {
        const double weight = std::pow(static_cast<double>(count), 2);  // a majority is right more often than its share
        total += weight, wrong += weight * static_cast<double>(std::max(length, best) - std::min(length, best));
    }
    return {best, wrong / total};
}

// The commonest letter at each place among the junctions of this length. N wins only where it has most votes.
std::string vote(const std::vector<Descendant>& descendants, std::size_t length, std::string Stretch::* text) {
    std::vector<std::array<int, 5>> counts(length);
    for (const Descendant& descendant : descendants) {
        if (descendant.junction.bases.size() != length) continue;
        for (std::size_t at = 0; at < length; ++at) ++counts[at][code_of((descendant.junction.*text)[at])];
    }
    std::string letters;
    for (const auto& count : counts) letters += "ACGTN"[std::max_element(count.begin(), count.end()) - count.begin()];
    return letters;
}

// A junction of another length gets the one gap that leaves the fewest differences.
void place_junction_gap(Stretch& junction, std::string_view consensus) {
    const std::string_view own = junction.bases;
    const auto [shorter, longer] = std::minmax(own, consensus, [](auto a, auto b) { return a.size() < b.size(); });
    const std::size_t margin = shorter.size() >= 6 ? 3 : 0;  // the conserved codons stay
    const auto differ = [](char a, char b) { return static_cast<int>(a != b && is_base(a) && is_base(b)); };
    const std::size_t best =
        best_gap(shorter.data(), shorter.size(), longer.data(), longer.size() - shorter.size(), margin, differ).site;
    junction.indels = {{static_cast<int>(best), static_cast<int>(own.size()) - static_cast<int>(consensus.size()), {}}};
}

// Indels of one length that lie close together are one event, at the place that most descendants give it, unless
// that adds a mismatch with the `original`.
void unify_indels(std::vector<Descendant>& descendants, Side side, const std::string& original) {
    std::map<Indel, int> counts;
    for (const Descendant& descendant : descendants) {
        for (const Indel& indel : (descendant.*side).indels) ++counts[indel];
    }
    if (counts.size() < 2) return;
    std::vector<std::pair<Indel, int>> ranked(counts.begin(), counts.end());
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
    std::vector<Indel> events;
    const auto event_of = [&](const Indel& indel) {
        return std::find_if(events.begin(), events.end(), [&](const Indel& event) {
            return event.length == indel.length && std::abs(event.site - indel.site) <= kIndelShift;
        });
    };
    for (const auto& [indel, count] : ranked) {
        if (event_of(indel) == events.end()) events.push_back(indel);
    }
    for (Descendant& descendant : descendants) {
        auto& indels = (descendant.*side).indels;
        const auto mismatches = [&] {
            int compared = 0;
            return count_mismatches((descendant.*side).laid(original.size()), original, compared);
        };
        for (std::size_t at = 0; at < indels.size(); ++at) {
            const int site = event_of(indels[at])->site;
            const bool after_previous = at == 0 || site > indels[at - 1].site + std::max(-indels[at - 1].length, 0);
            const bool before_next =
                at + 1 == indels.size() || site + std::max(-indels[at].length, 0) < indels[at + 1].site;
            if (site == indels[at].site || !after_previous || !before_next) continue;
            const int unmoved = mismatches(), own_site = std::exchange(indels[at].site, site);
            if (mismatches() > unmoved) indels[at].site = own_site;
        }
    }
}

// Adds a stretch's indels with their inserted bases, numbered along the whole chain. The stretch starts at `first`.
void add_indels(const Stretch& stretch, int sites, int first, bool backwards, std::vector<Indel>& indels) {
    int shift = 0;  // from a site to its base in the read
    for (Indel indel : stretch.indels) {
        const int end = indel.site + std::max(-indel.length, 0);
        const auto at = static_cast<std::size_t>(indel.site) + shift;
        if (end > sites || at > stretch.bases.size()) break;
        shift += indel.length;
        if (indel.length > 0) indel.bases = stretch.bases.substr(at, indel.length);
        if (backwards) indel.bases = reversed(indel.bases);
        indel.site = first + (backwards ? sites - end : indel.site);
        indels.push_back(std::move(indel));
    }
}

LaidRow lay_row(const Descendant& descendant, const Frame& frame) {
    const std::string v = descendant.v.laid(frame.v.size()), j = descendant.j.laid(frame.j.size());
    int compared = 0;
    const int mismatches = count_mismatches(v, frame.v, compared) + count_mismatches(j, frame.j, compared);
    const int excess = mismatches - descendant.profile->mutations;
    if (descendant.is_foreign || compared == 0 || mismatches > kMostMutated * compared ||
        excess > kExcessOfBases * compared + kExcessOfMutations * descendant.profile->mutations)
        return {};
    LaidRow row{reversed(v) + descendant.junction.laid(frame.guess.size()) + j, {}};
    const auto v_sites = static_cast<int>(v.size()), junction_sites = static_cast<int>(frame.guess.size());
    add_indels(descendant.v, v_sites, 0, true, row.indels);
    add_indels(descendant.junction, junction_sites, v_sites, false, row.indels);
    add_indels(descendant.j, static_cast<int>(j.size()), v_sites + junction_sites, false, row.indels);
    std::sort(row.indels.begin(), row.indels.end());
    return row;
}

}  // namespace

std::string Stretch::laid(std::size_t sites) const {
    std::string letters;
    letters.reserve(sites);
    std::string_view rest = bases;
    const auto advance = [&](std::size_t count) { rest.remove_prefix(std::min(count, rest.size())); };
    for (const Indel& indel : indels) {
        const std::size_t before = indel.site - letters.size();
        if (before > rest.size()) break;
        letters += rest.substr(0, before);
        advance(before + std::max(indel.length, 0));
        letters.append(std::max(-indel.length, 0), '-');
    }
    letters += rest;
    letters.resize(sites, '.');
    return letters;
}

Descendant::Descendant(const Alignment& alignment, const Profile& profile, const Allele& allele, float doubt)
    : profile(&profile), allele(&allele), doubt(doubt) {
    const std::string &read = alignment.sequence, &germline = alignment.germline;
    const auto begin = static_cast<std::ptrdiff_t>(alignment.junction.begin);
    const auto end = static_cast<std::ptrdiff_t>(alignment.junction.end);
    v = read_flank(read.rend() - begin, germline.rend() - begin, begin);
    v.germline = allele.flank, v.gapped = allele.gapped;
    j = read_flank(read.begin() + end, germline.begin() + end, read.size() - end);
    for (std::ptrdiff_t column = begin; column < end; ++column) {
        if (is_gap(read[column])) continue;
        junction.bases += read[column];
        junction.germline += is_base(germline[column]) ? germline[column] : 'N';
    }
}

Frame lay_descendants(std::vector<Descendant> descendants) {
    Frame frame{};
    const Stretch& v = choose_germline(descendants, &Descendant::v);
    frame.v = v.germline, frame.gapped_v = v.gapped;
    frame.j = choose_germline(descendants, &Descendant::j).germline;
    frame.doubt = std::numeric_limits<double>::infinity();
    for (const Descendant& descendant : descendants) {
        if (&descendant.v == &v) frame.allele = descendant.allele;
        if (descendant.v.germline == frame.v) frame.doubt = std::min<double>(frame.doubt, descendant.doubt);
    }
    bring_in_step(descendants, &Descendant::v, frame.v);
    bring_in_step(descendants, &Descendant::j, frame.j);
    const auto is_less_mutated = [](const Descendant& a, const Descendant& b) {
        return std::tie(a.profile->mutations, b.profile->sites, a.j.bases) <
               std::tie(b.profile->mutations, a.profile->sites, b.j.bases);
    };
    const Descendant& closest = *std::min_element(descendants.begin(), descendants.end(), is_less_mutated);
    frame.read_j = closest.j.laid(frame.j.size());
    frame.mutated_share = (closest.profile->mutations + 1.0) / (closest.profile->sites + 1.0);

    const auto [likeliest_length, length_doubt] = choose_junction_length(descendants);
    const std::size_t length = std::min(likeliest_length, kLongestJunction);
    frame.doubt += length_doubt;
    frame.guess = vote(descendants, length, &Stretch::germline);
    std::string consensus;
    for (Descendant& descendant : descendants) {
        if (descendant.junction.bases.size() == length) continue;
        if (consensus.empty()) consensus = vote(descendants, length, &Stretch::bases);
        place_junction_gap(descendant.junction, consensus);
    }
    unify_indels(descendants, &Descendant::v, frame.v);
    unify_indels(descendants, &Descendant::junction, consensus);
    unify_indels(descendants, &Descendant::j, frame.j);
    frame.rows.reserve(descendants.size());
    for (const Descendant& descendant : descendants) frame.rows.push_back(lay_row(descendant, frame));
    return frame;
}

}  // namespace clonelink::ancestry
