// A read and its germline, column for column, whatever the file had.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/flanks.hpp"
#include "annotation/reference.hpp"

namespace clonelink {

constexpr std::size_t kVSites = 320;  // of a V gene before the junction, at most
constexpr int kFewestSites = 50;      // fewer say too little about a row or a pair

struct Span {
    std::size_t begin = 0, end = 0;
};

// Both strings have one length, and only the letters ACGTN.-
struct Alignment {
    std::string sequence, germline;
    Span junction;

    // About a byte for three columns, which is how a million rows are held.
    static std::string pack(std::string_view sequence, std::string_view germline, Span junction);
    static Alignment unpack(std::string_view packed);
    static std::string unpack_sequence(std::string_view packed);
    static std::string unpack_germline(std::string_view packed);
    static Span unpack_span(std::string_view packed);
    static bool is_packed(std::string_view bytes);
    static constexpr std::size_t kMostColumns = 65'535;
};

// A sequence without gaps, in capitals, on the strand of its junction.
struct Read {
    std::string bases;
    Span junction;

    static std::optional<Read> find(std::string_view sequence, std::string_view junction);
};

// For a germline that is not aligned to the read, and may have a leader and a constant gene, as Cell Ranger's has.
// The reference only tells where the leader ends.
std::optional<Alignment> align_to_own(const Read& read, std::string_view germline, const Reference& reference,
                                      const GenePlaces& called_v);

// `is_stand_in` is set if the V gene is a packaged one of another species than any that the call names.
std::optional<Alignment> align_to_reference(const Read& read, const Reference& reference, const GenePlaces& called_v,
                                            const GenePlaces& called_j, bool& is_stand_in);

// The same alignment with a reference V gene instead of the file's, if that fits far better or reaches further.
std::optional<Alignment> with_closer_v(std::string_view sequence, std::string_view germline, Span junction,
                                       const Reference& reference);

}  // namespace clonelink
