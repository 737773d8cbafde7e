#include "ancestry/members.hpp"

#include <climits>
#include <map>

#include "ancestry/junction.hpp"
#include "core/bases.hpp"

namespace clonelink::ancestry {
namespace {

constexpr std::size_t kGermlinesTried = 4;
constexpr int kIndelShift = 24;  // aligners put one indel this far apart in members with other mutations
// A row is of another lineage if this share of its bases differs from the clone's germline, or if this share more does
// than from its own. Genes that aligners confuse are closer than that.
constexpr double kMostMutated = 0.4, kMostExcess = 0.1;
constexpr std::size_t kMostClipped = 50;  // nor may more of its bases than these be lost in aligning it anew

using Side = Stretch Member::*;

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

int count_mismatches(std::string_view a, std::string_view b, int* compared = nullptr) {
    int mismatches = 0, known = 0;
    for (std::size_t site = 0, sites = std::min(a.size(), b.size()); site < sites; ++site) {
        const int both = static_cast<int>((state_of(a[site]) | state_of(b[site])) < kUnknown);
        known += both;
        mismatches += both & static_cast<int>(a[site] != b[site]);
    }
    if (compared != nullptr) *compared += known;
    return mismatches;
}

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

// Of the germlines that most members were given, the one that fits all members best. An aligner cuts a germline where
// the read ends, so a germline also has the votes of its shorter forms.
const Stretch& choose_germline(const std::vector<Member>& members, Side side) {
    const auto longer = [](const Stretch* a, const Stretch* b) {
        return std::forward_as_tuple(b->germline.size(), b->gapped.size(), a->gapped) <
               std::forward_as_tuple(a->germline.size(), a->gapped.size(), b->gapped);
    };
    std::map<const Stretch*, int, decltype(longer)> forms(longer);
    for (const Member& member : members) ++forms[&(member.*side)];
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
    for (const Member& member : members) {
        const std::string laid = (member.*side).laid((member.*side).germline.size());
        for (std::size_t at = 0; at < candidates.size(); ++at) {
            int compared = 0;
            const int mismatches = count_mismatches(laid, candidates[at].first->germline, &compared);
            // A member that is out of step with the candidate still counts as far as it agrees.
            scores[at] += std::max(compared - 3 * mismatches, agreement_of(laid, candidates[at].first->germline).score);
        }
    }
    return *candidates[std::max_element(scores.begin(), scores.end()) - scores.begin()].first;
}

// A change that is no mutation in some member's profile, and that most members carry, was inherited.
std::string with_own_alleles(std::string germline, const std::vector<Member>& members, Side side) {
    const std::size_t first = side == &Member::v ? 0 : kVSites, end = side == &Member::v ? kVSites : kSites;
    std::map<std::pair<std::size_t, char>, int> margins;
    for (const Member& member : members) {
        const Stretch& flank = member.*side;
        if (!starts_with(germline, flank.germline)) continue;
        const std::string laid = flank.laid(std::min(flank.germline.size(), end - first));
        for (std::size_t site = 0; site < laid.size(); ++site) {
            if (laid[site] == germline[site] || !is_base(laid[site]) || !is_base(germline[site])) continue;
            const bool mutated = (member.profile->mutated[(first + site) / 64] >> site % 64 & 1) != 0;
            if (!mutated && member.profile->sites > 0) margins[{site, laid[site]}] = 0;
        }
    }
    if (margins.empty()) return germline;
    for (const Member& member : members) {
        const std::string laid = (member.*side).laid(germline.size());
        for (auto& [allele, margin] : margins) {
            if (is_base(laid[allele.first])) margin += laid[allele.first] == allele.second ? 1 : -1;
        }
    }
    for (const auto& [allele, margin] : margins) {
        if (margin > 0) germline[allele.first] = allele.second;
    }
    return germline;
}

// A member that was aligned to a gene of another length is aligned anew.
void bring_in_step(std::vector<Member>& members, Side side, const std::string& germline, const GapAligner& aligner) {
    for (Member& member : members) {
        Stretch& flank = member.*side;
        if (starts_with(germline, flank.germline) || !agreement_of(flank.germline, germline).broken) continue;
        const AlignedFlank aligned = align_flank(flank.bases, germline, aligner);
        const std::size_t reach = std::min(flank.bases.size(), germline.size());
        flank = read_flank(aligned.read.begin(), aligned.germline.begin(), aligned.read.size());
        member.is_foreign |= flank.bases.size() + kMostClipped < reach;
    }
}

// The commonest length, where a member with few mutations counts for many: it has had less time to gain an indel.
// A length that is out of frame counts for next to nothing.
std::size_t choose_junction_length(const std::vector<Member>& members) {
    std::map<std::size_t, std::int64_t> votes;
    for (const Member& member : members) {
        const std::int64_t distance = member.profile->mutations + 1;
        const std::size_t length = member.junction.bases.size();
        votes[length] += (std::int64_t{1} << (length % 3 == 0 ? 34 : 20)) / (distance * distance);
    }
    return std::max_element(votes.begin(), votes.end(), [](auto a, auto b) { return a.second < b.second; })->first;
}

// The commonest letter at each place among the junctions of this length. N wins only where it has most votes.
std::string vote(const std::vector<Member>& members, std::size_t length, std::string Stretch::* text) {
    std::vector<std::array<int, 5>> counts(length);
    for (const Member& member : members) {
        if (member.junction.bases.size() != length) continue;
        for (std::size_t at = 0; at < length; ++at) ++counts[at][code_of((member.junction.*text)[at])];
    }
    std::string letters;
    for (const auto& count : counts) letters += "ACGTN"[std::max_element(count.begin(), count.end()) - count.begin()];
    return letters;
}

// A junction of another length gets the one gap that leaves the fewest differences.
void place_junction_gap(Stretch& junction, std::string_view consensus) {
    const std::string_view own = junction.bases;
    const std::size_t shorter = std::min(own.size(), consensus.size());
    const std::size_t margin = shorter >= 6 ? 3 : 0;  // the conserved codons stay
    std::size_t best = margin;
    int fewest = INT_MAX;
    for (std::size_t site = margin; site + margin <= shorter; ++site) {
        const std::size_t after = shorter - site;
        const int mismatches =
            count_mismatches(own.substr(0, site), consensus) +
            count_mismatches(own.substr(own.size() - after), consensus.substr(consensus.size() - after));
        if (mismatches < fewest || (mismatches == fewest && best % 3 != 0)) fewest = mismatches, best = site;
    }
    junction.indels = {{static_cast<int>(best), static_cast<int>(own.size()) - static_cast<int>(consensus.size()), {}}};
}

// Indels of one length that lie close together are one event, at the place that most members give it.
void unify_indels(std::vector<Member>& members, Side side) {
    std::map<Indel, int> counts;
    for (const Member& member : members) {
        for (const Indel& indel : (member.*side).indels) ++counts[indel];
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
    for (Member& member : members) {
        auto& indels = (member.*side).indels;
        for (std::size_t at = 0; at < indels.size(); ++at) {
            const int site = event_of(indels[at])->site;
            const bool after_previous = at == 0 || site > indels[at - 1].site + std::max(-indels[at - 1].length, 0);
            const bool before_next =
                at + 1 == indels.size() || site + std::max(-indels[at].length, 0) < indels[at + 1].site;
            if (after_previous && before_next) indels[at].site = site;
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

LaidRow lay_row(const Member& member, const Frame& frame) {
    const std::string v = member.v.laid(frame.v.size()), j = member.j.laid(frame.j.size());
    int compared = 0;
    const int mismatches = count_mismatches(v, frame.v, &compared) + count_mismatches(j, frame.j, &compared);
    const int excess = mismatches - member.profile->mutations;
    if (member.is_foreign || compared == 0 || mismatches > kMostMutated * compared || excess > kMostExcess * compared)
        return {};
    LaidRow row{reversed(v) + member.junction.laid(frame.guess.size()) + j, {}};
    const auto v_sites = static_cast<int>(v.size()), junction_sites = static_cast<int>(frame.guess.size());
    add_indels(member.v, v_sites, 0, true, row.indels);
    add_indels(member.junction, junction_sites, v_sites, false, row.indels);
    add_indels(member.j, static_cast<int>(j.size()), v_sites + junction_sites, false, row.indels);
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

Member::Member(const Alignment& alignment, const Profile& profile) : profile(&profile) {
    const std::string &read = alignment.sequence, &germline = alignment.germline;
    const auto begin = static_cast<std::ptrdiff_t>(alignment.junction.begin);
    const auto end = static_cast<std::ptrdiff_t>(alignment.junction.end);
    v = read_flank(read.rend() - begin, germline.rend() - begin, begin);
    j = read_flank(read.begin() + end, germline.begin() + end, read.size() - end);
    for (std::ptrdiff_t column = begin; column < end; ++column) {
        if (is_gap(read[column])) continue;
        junction.bases += read[column];
        junction.germline += is_base(germline[column]) ? germline[column] : 'N';
    }
}

Frame lay_members(std::vector<Member> members, const GapAligner& aligner) {
    Frame frame;
    const Stretch &v = choose_germline(members, &Member::v), &j = choose_germline(members, &Member::j);
    frame.v = v.germline, frame.called_v = v.gapped;
    frame.j = frame.called_j = j.germline;
    for (const auto& [side, germline] : {std::pair{&Member::v, &frame.v}, std::pair{&Member::j, &frame.j}}) {
        const std::string called = *germline;
        *germline = with_own_alleles(called, members, side);
        bring_in_step(members, side, called, aligner);
    }

    const std::size_t length = std::min(choose_junction_length(members), kLongestJunction);
    frame.guess = vote(members, length, &Stretch::germline);
    std::string consensus;
    for (Member& member : members) {
        if (member.junction.bases.size() == length) continue;
        if (consensus.empty()) consensus = vote(members, length, &Stretch::bases);
        place_junction_gap(member.junction, consensus);
    }
    for (const Side side : {&Member::v, &Member::junction, &Member::j}) unify_indels(members, side);
    frame.rows.reserve(members.size());
    for (const Member& member : members) frame.rows.push_back(lay_row(member, frame));
    return frame;
}

}  // namespace clonelink::ancestry
