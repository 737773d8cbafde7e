#include "annotation/alignment.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "annotation/read.hpp"
#include "core/bases.hpp"
#include "core/bits.hpp"

namespace clonelink {
namespace {

constexpr std::string_view kLetters = "ACGTN.-N";
constexpr auto kLetterCodes = [] {
    std::array<std::uint8_t, 256> codes = base_codes;
    codes['.'] = 5, codes['-'] = 6;
    return codes;
}();

// A packed alignment is its junction's span, and then bytes of two kinds. One below kTriple is a column: the codes of
// the sequence's letter and of the germline's, three bits each. Any other is three columns without a mutation, two bits
// each.
using Header = std::array<std::uint16_t, 2>;
constexpr unsigned kTriple = 64;
using Columns = std::array<std::uint8_t, 4>;  // up to three, and how many
constexpr auto kColumns = [] {
    std::array<Columns, 256> columns{};
    for (unsigned byte = 0; byte < columns.size(); ++byte) {
        const auto twice = [&](unsigned shift) { return static_cast<std::uint8_t>(9 * (byte >> shift & 3)); };
        columns[byte] = byte < kTriple ? Columns{static_cast<std::uint8_t>(byte), 0, 0, 1}
                                       : Columns{twice(0), twice(2), twice(4), 3};
    }
    return columns;
}();

// Bases of a J gene after the junction: the fourth framework, and the base that is spliced to the constant gene.
constexpr std::size_t kHeavyJFlank = 31, kLightJFlank = 28;
constexpr std::size_t kShortestWholeV = 255;  // bases before the junction; a shorter gene lacks its start
constexpr std::size_t kLongestVInside = 30, kLongestJInside = 36;
// An edge of the junction is found in a germline by so many bases around it, of which this share must match.
constexpr std::size_t kVProbe = 48, kJProbe = 33, kShortestProbe = 15, kProbeInside = 6;
constexpr double kProbeIdentity = 0.65;
constexpr double kMostUnlikeAllele = 0.04;  // the share of bases at which the alleles of a gene may differ

// The second step uses no table, so that the compiler can do many columns at once.
template <int Shift>
std::string letters_of(std::string_view packed) {
    packed.remove_prefix(std::min(packed.size(), sizeof(Header)));
    std::string letters(3 * packed.size() + 1, '\0');
    char* end = letters.data();
    for (const char byte : packed) {
        const Columns& columns = kColumns[static_cast<std::uint8_t>(byte)];
        std::memcpy(end, columns.data(), sizeof columns);
        end += columns[3];
    }
    letters.resize(end - letters.data());
    auto* const columns = reinterpret_cast<std::uint8_t*>(letters.data());
    for (std::size_t at = 0, size = letters.size(); at < size; ++at) {
        const auto code = static_cast<std::uint8_t>(columns[at] & 7 << Shift);
        const auto where = [&](std::uint8_t wanted) {
            return static_cast<std::uint8_t>(-static_cast<int>(code == wanted << Shift) & (kLetters[wanted] ^ 'N'));
        };
        columns[at] = 'N' ^ where(0) ^ where(1) ^ where(2) ^ where(3) ^ where(5) ^ where(6);
    }
    return letters;
}

// Where a probe of under 64 bases fits the text best without gaps.
std::optional<std::size_t> locate(std::string_view probe, std::string_view text) {
    if (probe.size() < kShortestProbe) return {};
    const auto shift_in = [](std::array<std::uint64_t, 2>& planes, char base) {
        planes = {planes[0] << 1 | (code_of(base) & 1), planes[1] << 1 | (code_of(base) >> 1 & 1)};
    };
    std::array<std::uint64_t, 2> wanted{}, window{};
    for (const char base : probe) shift_in(wanted, base);
    const std::uint64_t mask = (std::uint64_t{1} << probe.size()) - 1;
    int fewest = static_cast<int>((1 - kProbeIdentity) * static_cast<double>(probe.size())) + 1;
    std::optional<std::size_t> best;
    for (std::size_t end = 1; end <= text.size(); ++end) {
        shift_in(window, text[end - 1]);
        const int mismatches = count_bits(mask & ((window[0] ^ wanted[0]) | (window[1] ^ wanted[1])));
        if (mismatches < fewest && end >= probe.size()) fewest = mismatches, best = end - probe.size();
    }
    return best;
}

// One gene on both sides of an edge of the junction, each read away from that edge.
struct GeneParts {
    std::string_view flank, inside;
};

struct ReadParts {
    std::string v_flank, junction_backwards;
    std::string_view junction, j_flank;

    explicit ReadParts(const Read& read) {
        const std::string_view bases = read.bases;
        v_flank = reversed(bases.substr(0, read.junction.begin));
        junction = bases.substr(read.junction.begin, read.junction.end - read.junction.begin);
        junction_backwards = reversed(junction);
        j_flank = bases.substr(read.junction.end);
    }
};

// The germline's junction is N, except as far as each gene's end resembles the read.
Alignment join(const ReadParts& read, const AlignedFlank& v, std::string_view v_inside, GeneParts j_gene) {
    std::string guess(read.junction.size(), 'N');
    std::copy_n(j_gene.inside.begin(), agreement_of(read.junction_backwards, j_gene.inside).length, guess.rbegin());
    std::copy_n(v_inside.begin(), agreement_of(read.junction, v_inside).length, guess.begin());
    const AlignedFlank j = align_flank(read.j_flank, j_gene.flank);
    return {reversed(v.read).append(read.junction).append(j.read),
            reversed(v.germline).append(guess).append(j.germline),
            {v.read.size(), v.read.size() + guess.size()}};
}

}  // namespace

std::string Alignment::pack(std::string_view sequence, std::string_view germline, Span junction) {
    if (sequence.size() > kMostColumns) return {};
    const Header header{static_cast<std::uint16_t>(junction.begin), static_cast<std::uint16_t>(junction.end)};
    std::string columns(sequence.size() + 2, '\1');  // the two at the end are part of no triple
    const auto code = [](char letter) { return kLetterCodes[static_cast<unsigned char>(letter)]; };
    std::transform(sequence.begin(), sequence.end(), germline.begin(), columns.begin(),
                   [&](char own, char original) { return static_cast<char>(code(own) | code(original) << 3); });
    constexpr std::uint64_t kUnmutated =
        1 << 0 | 1 << 9 | 1 << 18 | 1 << 27;  // a bit for the columns AA, CC, GG and TT
    auto* const bytes = reinterpret_cast<std::uint8_t*>(columns.data());
    std::size_t size = 0;
    for (std::size_t at = 0; at < sequence.size(); ++at) {
        const unsigned first = bytes[at], second = bytes[at + 1], third = bytes[at + 2];
        const bool is_triple = (kUnmutated >> first & kUnmutated >> second & kUnmutated >> third & 1) != 0;
        bytes[size++] = is_triple ? kTriple | (first & 3) | (second & 3) << 2 | (third & 3) << 4 : first;
        at += is_triple ? 2 : 0;
    }
    std::string packed(sizeof header + size, '\0');
    std::memcpy(packed.data(), header.data(), sizeof header);
    std::memcpy(packed.data() + sizeof header, bytes, size);
    return packed;
}

Alignment Alignment::unpack(std::string_view packed) {
    return {unpack_sequence(packed), unpack_germline(packed), unpack_span(packed)};
}

std::string Alignment::unpack_sequence(std::string_view packed) { return letters_of<0>(packed); }

std::string Alignment::unpack_germline(std::string_view packed) { return letters_of<3>(packed); }

Span Alignment::unpack_span(std::string_view packed) {
    Header header{};
    if (!packed.empty()) std::memcpy(header.data(), packed.data(), sizeof header);
    return {header[0], header[1]};
}

bool Alignment::is_packed(std::string_view bytes) {
    Header header{};
    if (bytes.size() < sizeof header) return bytes.empty();
    std::memcpy(header.data(), bytes.data(), sizeof header);
    const auto is_triple = [](char byte) { return static_cast<std::uint8_t>(byte) >= kTriple; };
    const std::size_t triples = std::count_if(bytes.begin() + sizeof header, bytes.end(), is_triple);
    return header[0] <= header[1] && header[1] <= bytes.size() - sizeof header + 2 * triples;
}

std::optional<Read> Read::find(std::string_view sequence, std::string_view junction) {
    const std::string wanted = bases_of(junction);
    if (wanted.empty() || sequence.size() < wanted.size() + kFewestSites) return {};
    std::string bases = bases_of(sequence);
    std::size_t begin = bases.rfind(wanted);
    if (begin == std::string::npos) {
        bases = other_strand(bases);
        begin = bases.rfind(wanted);
    }
    if (begin == std::string::npos) return {};
    return Read{std::move(bases), {begin, begin + wanted.size()}};
}

std::optional<Alignment> align_to_own(const Read& read, std::string_view germline_text, const Reference& reference,
                                      const GenePlaces& called_v) {
    const std::string germline_bases = bases_of(germline_text);
    const std::string_view germline = germline_bases, bases = read.bases;
    const ReadParts parts(read);

    const std::size_t before = std::min(read.junction.begin, kVProbe);
    const auto v_probe = locate(bases.substr(read.junction.begin - before, before), germline);
    if (!v_probe) return {};
    const std::size_t v_edge = *v_probe + before;
    std::string v_flank = reversed(germline.substr(0, v_edge)).substr(0, kVSites);
    const GenePlaces closest = reference.find_v(v_flank, called_v).genes;
    const ReferenceGene* known = closest.empty() ? nullptr : &reference.genes()[closest[0]];
    if (known != nullptr && known->flank.size() >= kShortestWholeV && !agreement_of(v_flank, known->flank).broken) {
        v_flank.resize(std::min(v_flank.size(), known->flank.size()));
    }

    const std::string_view rest = germline.substr(v_edge);
    const std::size_t inside = std::min(parts.junction.size(), kProbeInside);
    std::string j_inside;
    std::string_view j_flank;
    if (const auto j_probe = locate(bases.substr(read.junction.end - inside, kJProbe), rest)) {
        j_inside = reversed(rest.substr(0, *j_probe + inside)).substr(0, kLongestJInside);
        const bool ends_in_tryptophan = j_inside.compare(0, 3, "GGT") == 0;
        j_flank = rest.substr(*j_probe + inside, ends_in_tryptophan ? kHeavyJFlank : kLightJFlank);
    }
    return join(parts, align_flank(parts.v_flank, v_flank), rest.substr(0, kLongestVInside), {j_flank, j_inside});
}

std::optional<Alignment> align_to_reference(const Read& read, const Reference& reference, const GenePlaces& called_v,
                                            const GenePlaces& called_j, bool& is_stand_in) {
    const ReadParts parts(read);
    const VMatch match = reference.find_v(parts.v_flank, called_v);
    if (match.genes.empty()) return {};
    const ReferenceGene& v = reference.genes()[match.genes[0]];
    const auto is_of_its_set = [&](std::int32_t gene) { return reference.genes()[gene].set == v.set; };
    is_stand_in = v.set != kUsersSet && std::none_of(called_v.begin(), called_v.end(), is_of_its_set);
    const AlignedFlank flank = written_out(parts.v_flank, v.flank, match.path);
    const ReferenceGene* j = reference.find_j(parts.j_flank, parts.junction_backwards, called_j, v);
    return join(parts, flank, v.inside, j != nullptr ? GeneParts{j->flank, j->inside} : GeneParts{});
}

std::optional<Alignment> with_closer_v(std::string_view sequence, std::string_view germline, Span junction,
                                       const Reference& reference) {
    const std::string_view own = sequence.substr(0, junction.begin), original = germline.substr(0, junction.begin);
    const auto is_gap = [](char letter) { return letter == '.' || letter == '-'; };
    int sites = 0, mismatches = 0, gaps = 0;
    bool is_in_gap = false;
    for (std::size_t column = 0; column < own.size(); ++column) {
        if (is_gap(own[column]) && is_gap(original[column])) continue;
        const bool was_in_gap = std::exchange(is_in_gap, is_gap(own[column]) || is_gap(original[column]));
        gaps += is_in_gap && !was_in_gap && sites > 0 ? 1 : 0;
        if (!is_base(own[column]) || !is_base(original[column])) continue;
        ++sites, mismatches += code_of(own[column]) != code_of(original[column]) ? 1 : 0;
    }
    const std::string flank = reversed(bases_of(own));
    const int score = PackedFlank::Difference{{}, mismatches, sites}.score() - gaps * gap_cost(kCodon);
    // Most suspects are only much mutated, which one look at the genes as they stand tells.
    if (gaps == 0 && sites == static_cast<int>(flank.size())) {
        const GenePlaces closest = reference.closest(flank, reference.v_genes());
        if (closest.empty()) return {};
        const PackedFlank::Difference straight = PackedFlank(flank).difference(reference.genes()[closest[0]].packed);
        if (!is_far_closer(straight.score() - score, sites, straight.mismatches)) return {};
    }
    const GenePlaces alike = reference.closest(reversed(bases_of(original)), reference.v_genes(), kMostUnlikeAllele);
    const VMatch match = reference.find_v(flank, alike);
    if (match.genes.empty()) return {};
    const PackedFlank::Difference& found = match.difference;
    // It covers more of the read or spares it an indel, at no cost.
    const bool is_better =
        (found.sites > sites || gaps > 0) && found.mismatches <= mismatches && match.path.gaps.empty();
    if (!is_better && !is_far_closer(match.score() - score, sites, found.mismatches)) return {};
    const AlignedFlank v = written_out(flank, reference.genes()[match.genes[0]].flank, match.path);
    return Alignment{reversed(v.read).append(sequence.substr(junction.begin)),
                     reversed(v.germline).append(germline.substr(junction.begin)),
                     {v.read.size(), v.read.size() + junction.end - junction.begin}};
}

}  // namespace clonelink
