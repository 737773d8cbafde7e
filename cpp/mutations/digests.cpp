#include "mutations/digests.hpp"

#include "core/bases.hpp"

namespace clonelink {
namespace {

// A read that differs from the file's germline at a larger share of its V bases may have a better one of another length
// or far off. The genotype finds those of the same length that are closer than this.
constexpr double kSuspectShare = 0.11;

bool is_suspect(std::string_view sequence, std::string_view germline, Span junction, const Profile& profile) {
    if (profile.v_mutations() > kSuspectShare * profile.v_sites()) return true;
    // From the read's first base on, a gap in only one of the two is an indel or a gene of another length.
    const std::size_t start = std::find_if(sequence.begin(), sequence.end(), is_base) - sequence.begin();
    const auto is_gap = [](char letter) { return static_cast<int>(letter == '.') | static_cast<int>(letter == '-'); };
    int out_of_step = 0;
    for (std::size_t at = start; at < junction.begin; ++at) out_of_step |= is_gap(sequence[at]) ^ is_gap(germline[at]);
    return out_of_step != 0 || !is_base(germline[start]);
}

template <class Letters>
void mask(Letters letter, const Letters& end, std::size_t bases) {
    for (; letter != end && bases > 0; ++letter) {
        if (*letter != '.' && *letter != '-') *letter = 'N', --bases;
    }
}

}  // namespace

bool Digests::add(std::string_view sequence, std::string_view germline, Span junction, Source source,
                  const Digesting& how) {
    Profile profile = read_profile(sequence, germline, junction);
    if (profile.sites == 0) return false;
    if (source == Source::file && is_suspect(sequence, germline, junction, profile)) {
        const std::optional<Alignment> closer = with_closer_v(sequence, germline, junction, how.reference);
        if (closer && add(closer->sequence, closer->germline, closer->junction, Source::reference, how)) return true;
    }
    std::string masked;
    if (how.mask_start + how.mask_end > 0) {
        masked = sequence;
        mask(masked.data(), masked.data() + junction.begin, how.mask_start);
        mask(masked.rbegin(), masked.rend() - static_cast<std::ptrdiff_t>(junction.end), how.mask_end);
        sequence = masked, profile = read_profile(sequence, germline, junction);
        if (profile.sites == 0) return false;
    }
    if (how.whole) {
        alignments.push_back(Alignment::pack(sequence, germline, junction));
    } else {
        alignments.push_back({reinterpret_cast<const char*>(&profile), sizeof profile});
    }
    germlines.bytes.push_back(static_cast<std::uint8_t>(source));
    germlines.push_back(germline.substr(0, junction.begin));
    return true;
}

GivenGermline read_given_germline(std::string_view digest) {
    if (digest.empty()) return {"", false};
    std::string gapped;
    for (auto letter = digest.rbegin(); letter + 1 != digest.rend(); ++letter) {
        if (*letter != '-') gapped += *letter == '.' ? '.' : "ACGTN"[code_of(*letter)];
    }
    return {std::move(gapped), digest[0] == static_cast<char>(Source::stand_in)};
}

}  // namespace clonelink
