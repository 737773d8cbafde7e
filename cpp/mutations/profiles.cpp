#include "mutations/profiles.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/codes.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

// Columns that are out of step differ at three sites in four; the most mutated antibodies at about one in three.
constexpr double kMostMutatedV = 0.4, kMostMutatedJ = 0.55;
constexpr int kSitesToJudgeJ = 20;
constexpr std::ptrdiff_t kAhead = 8;  // profiles that are on their way from memory

constexpr int kOther = 4, kGap = 5;
constexpr auto kLetters = [] {
    std::array<std::uint8_t, 256> letters{};
    for (auto& letter : letters) letter = kOther;
    for (std::uint8_t base = 0; base < 4; ++base) letters["ACGT"[base]] = letters["acgt"[base]] = base;
    letters['.'] = letters['-'] = kGap;
    return letters;
}();

int letter(char character) { return kLetters[static_cast<unsigned char>(character)]; }

constexpr std::size_t kWindow = 64;

// So many columns of an alignment, with a bit for each in the planes of a Profile.
struct Window {
    std::uint64_t mutated = 0, low = 0, high = 0;
    std::uint64_t sites = 0;  // the columns where the germline has no gap

    Window(const char* sequence, const char* germline) {
        for (std::size_t at = 0; at < kWindow; at += sizeof(LetterLanes)) {
            const LetterLanes as_written = load_letters(germline + at);
            const LetterLanes own = upper_case(load_letters(sequence + at)), original = upper_case(as_written);
            const LetterLanes covered = are_bases(own) & are_bases(original), changed = covered & (own != original);
            mutated |= as_bits(changed) << at;
            low |= as_bits(covered & (~changed | have_low_bit(own))) << at;
            high |= as_bits(changed & have_high_bit(own)) << at;
            sites |= as_bits((as_written != '.') & (as_written != '-')) << at;
        }
    }

    void reverse() {
        for (std::uint64_t* plane : {&mutated, &low, &high, &sites}) *plane = reversed_bits(*plane);
    }
};

// Up to kWindow columns. The rest of the window counts as a gap.
Window window_of(const char* sequence, const char* germline, std::size_t columns) {
    if (columns == kWindow) return {sequence, germline};
    std::array<char, kWindow> own{}, original{};
    original.fill('.');
    std::copy_n(sequence, columns, own.begin());
    std::copy_n(germline, columns, original.begin());
    return {own.data(), original.data()};
}

// Copies each run of columns between the germline's gaps to the sites from `site` to `end`. Returns the next site.
std::size_t append_sites(const Window& window, std::size_t site, std::size_t end, Profile& profile) {
    for (std::uint64_t left = window.sites; left != 0 && site < end;) {
        const int first = __builtin_ctzll(left);
        const std::uint64_t run = left & ~(left + (std::uint64_t{1} << first));
        const std::size_t word = site / 64, bit = site % 64;
        const auto append = [&](std::uint64_t from, std::array<std::uint64_t, kWords>& plane) {
            const std::uint64_t bits = (from & run) >> first;
            plane[word] |= bits << bit;
            if (word + 1 < end / 64) plane[word + 1] |= bits >> 1 >> (63 - bit);
        };
        append(window.mutated, profile.mutated), append(window.low, profile.low), append(window.high, profile.high);
        site += 64 - __builtin_clzll(run) - first;
        left ^= run;
    }
    return site;
}

void read_v_flank(std::string_view sequence, std::string_view germline, Profile& profile) {
    for (std::size_t site = 0, end = sequence.size(); end > 0 && site < kVSites;) {
        const std::size_t columns = std::min(end, kWindow);
        end -= columns;
        Window window = window_of(&sequence[end], &germline[end], columns);
        window.reverse();
        site = append_sites(window, site, kVSites, profile);
    }
}

void read_j_flank(std::string_view sequence, std::string_view germline, Profile& profile) {
    for (std::size_t site = kVSites, begin = 0; begin < sequence.size() && site < kSites; begin += kWindow) {
        const std::size_t columns = std::min(sequence.size() - begin, kWindow);
        site = append_sites(window_of(&sequence[begin], &germline[begin], columns), site, kSites, profile);
    }
}

// Nearly every junction stands in its sequence letter for letter, and is told from other places by its first word.
Span find_verbatim(std::string_view sequence, std::string_view junction) {
    constexpr std::size_t kWord = sizeof(std::uint64_t);
    if (junction.size() < kWord || junction.size() > sequence.size()) return {};
    for (std::size_t begin = sequence.size() - junction.size() + 1; begin-- > 0;) {
        if (std::memcmp(&sequence[begin], junction.data(), kWord) == 0 &&
            sequence.compare(begin, junction.size(), junction) == 0) {
            return {begin, begin + junction.size()};
        }
    }
    return {};
}

}  // namespace

void Profile::recount() {
    coverage_hash = mutations = sites = 0;
    for (std::size_t word = 0; word < kWords; ++word) {
        mutations += count_bits(mutated[word]);
        sites += count_bits(covered(word));
        coverage_hash = hash_word(coverage_hash + covered(word) + 1);
    }
}

void Profile::revert(std::size_t site) {
    const std::uint64_t bit = std::uint64_t{1} << site % 64;
    mutated[site / 64] &= ~bit;
    high[site / 64] &= ~bit;
    low[site / 64] |= bit;
    --mutations;
}

PackedFlank Profile::v_bases(const PackedFlank& germline) const {
    static_assert(PackedFlank::kSites == kVSites);
    PackedFlank bases;
    for (std::size_t word = 0; word < kFlankWords; ++word) {
        const auto either = [&](std::uint64_t own, std::uint64_t original) {
            return (own & mutated[word]) | (original & ~mutated[word]);
        };
        bases.set(word, either(low[word], germline.low(word)), either(high[word], germline.high(word)), covered(word));
    }
    return bases;
}

void Profile::compare_v(const PackedFlank& bases, const PackedFlank& germline) {
    const PackedFlank::Bits unlike = bases.difference(germline).unlike;
    for (std::size_t word = 0; word < kFlankWords; ++word) {
        mutated[word] = unlike[word];
        low[word] = bases.known(word) & germline.known(word) & (~unlike[word] | bases.low(word));
        high[word] = unlike[word] & bases.high(word);
    }
    recount();
}

std::uint64_t Profile::hash() const {
    std::uint64_t hash = coverage_hash;
    for (const auto* plane : {&mutated, &low, &high}) hash = hash_word(hash ^ hash_bytes(plane->data(), sizeof *plane));
    return hash;
}

Profiles::Profiles(std::vector<Profile> owned) {
    for (const Profile& profile : owned_.emplace_back(std::move(owned))) rows_.push_back(&profile);
}

Profiles Profiles::with(const std::vector<std::vector<std::int32_t>>& rows,
                        std::vector<std::vector<Profile>> profiles) const {
    Profiles changed(rows_);
    changed.owned_ = std::move(profiles);
    for (std::size_t group = 0; group < rows.size(); ++group) {
        for (std::size_t at = 0; at < rows[group].size(); ++at)
            changed.rows_[rows[group][at]] = &changed.owned_[group][at];
    }
    return changed;
}

Sketch::Sketch(const Profile& profile) : hidden_(profile.mutations) {
    constexpr std::size_t kPrime = 191;
    profile.for_each_change(
        [&](std::size_t change) { bits_[change % kPrime / 64] |= std::uint64_t{1} << change % kPrime % 64; });
    for (const std::uint64_t word : bits_) hidden_ -= count_bits(word);
}

Span find_junction(std::string_view sequence, std::string_view junction) {
    if (const Span span = find_verbatim(sequence, junction); span.end != 0) return span;
    for (std::size_t end = sequence.size(); end >= junction.size() && end > 0; --end) {
        std::size_t column = end, left = junction.size();
        while (left > 0 && column > 0) {
            const int wanted = letter(junction[left - 1]), found = letter(sequence[column - 1]);
            if (wanted == found) {
                --left, --column;
            } else if (wanted == kGap) {
                --left;
            } else if (found == kGap && column != end) {
                --column;
            } else {
                break;
            }
        }
        if (left == 0) return {column, end};
    }
    return {};
}

Profile read_profile(std::string_view sequence, std::string_view germline, Span span) {
    if (sequence.size() != germline.size() || span.begin == span.end) return {};

    Profile profile;
    read_v_flank(sequence.substr(0, span.begin), germline.substr(0, span.begin), profile);
    read_j_flank(sequence.substr(span.end), germline.substr(span.end), profile);
    profile.recount();
    const int j_sites = count_bits(profile.covered(kWords - 1)), j_mutations = count_bits(profile.mutated.back());
    const bool out_of_step = profile.mutations > kMostMutatedV * profile.sites ||
                             (j_sites >= kSitesToJudgeJ && j_mutations > kMostMutatedJ * j_sites);
    return profile.sites < kFewestSites || out_of_step ? Profile{} : profile;
}

Profiles without_common(const Profiles& profiles, const std::vector<std::int32_t>& groups,
                        const std::vector<std::int32_t>& counted, Common common, const Workers& workers) {
    if (groups.empty()) return {};
    const Groups members(groups, *std::max_element(groups.begin(), groups.end()) + 1);
    std::vector<bool> counts(profiles.size());
    for (const std::int32_t index : counted) counts[index] = true;
    std::vector<std::vector<std::int32_t>> carrier_rows(members.count());
    std::vector<std::vector<Profile>> reverted(members.count());
    workers.for_each(members.count(), [&](std::size_t group) {
        if (members.size(group) < common.fewest) return;
        std::array<std::uint32_t, kChanges> carriers{};
        double rows = 0;
        for (const std::int32_t* at = members.begin(group); at != members.end(group); ++at) {
            if (members.end(group) - at > kAhead) profiles[at[kAhead]].prefetch();
            if (!counts[*at]) continue;
            ++rows;
            profiles[*at].for_each_change([&](std::size_t change) { ++carriers[change]; });
        }
        std::vector<std::size_t> recurrent;
        for (std::size_t change = 0; change < kChanges; ++change) {
            if (carriers[change] >= common.fewest && carriers[change] >= common.share * rows)
                recurrent.push_back(change);
        }
        if (recurrent.empty()) return;
        for (const std::int32_t* row = members.begin(group); row != members.end(group); ++row) {
            const auto is_carried = [&](std::size_t change) { return profiles[*row].has(change); };
            if (std::none_of(recurrent.begin(), recurrent.end(), is_carried)) continue;
            Profile& profile = reverted[group].emplace_back(profiles[*row]);
            for (const std::size_t change : recurrent) {
                if (profile.has(change)) profile.revert(change / 4);
            }
            carrier_rows[group].push_back(*row);
        }
    });
    return profiles.with(carrier_rows, std::move(reverted));
}

ChangeCounts count_changes(const Profiles& profiles, const std::vector<std::int32_t>& counted,
                           const std::vector<std::int32_t>& genes, std::size_t gene_count, const Workers& workers) {
    ChangeCounts counts{std::vector<std::int64_t>(gene_count * kChanges),
                        std::vector<std::int64_t>(gene_count * kSites)};
    const Groups members(genes, gene_count);
    workers.for_each(gene_count, [&](std::size_t gene) {
        // Most rows cover the same sites, so their loads are added up before they are spread over those.
        const Profile* coverage = nullptr;
        std::int64_t load = 0;
        const auto spread = [&] {
            for (std::size_t word = 0; coverage != nullptr && word < kWords; ++word) {
                std::int64_t* const exposure = &counts.exposure[gene * kSites + 64 * word];
                for_each_bit(coverage->covered(word), [&](std::size_t bit) { exposure[bit] += load; });
            }
        };
        for (const std::int32_t* at = members.begin(gene); at != members.end(gene); ++at) {
            if (members.end(gene) - at > kAhead) profiles[counted[at[kAhead]]].prefetch();
            const Profile& profile = profiles[counted[*at]];
            if (profile.mutations == 0) continue;
            profile.for_each_change([&](std::size_t change) { ++counts.changes[gene * kChanges + change]; });
            if (coverage == nullptr || coverage->coverage_hash != profile.coverage_hash)
                spread(), coverage = &profile, load = 0;
            load += ChangeCounts::kExposureUnit * profile.mutations / profile.sites;
        }
        spread();
    });
    return counts;
}

}  // namespace clonelink
