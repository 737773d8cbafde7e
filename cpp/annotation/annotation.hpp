// What is found in one read. Places count along the read's bases, on the strand of its genes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/reference.hpp"
#include "core/bases.hpp"

namespace clonelink {

constexpr std::size_t kLongestRead = 20'000;  // bases; several times any receptor's transcript

// Why a read lacks calls or a junction.
enum class Note : std::uint8_t { none, empty, not_dna, too_long, no_v, no_j, partial_junction };
constexpr std::array<std::string_view, 7> kNoteNames{"",          "empty_sequence", "not_dna",         "too_long",
                                                     "no_v_gene", "no_j_gene",      "partial_junction"};

struct Call {
    std::vector<const Gene*> genes;  // the likeliest, and those that the read does not tell from it
    Path path;                       // of the first
    int score = 0;                   // as the aligner counts
    float identity = 0;              // the share of columns that match, of those without an N

    explicit operator bool() const { return !genes.empty(); }
    bool shifts_frame() const;
};

struct Annotation {
    Note note = Note::none;
    bool is_reversed = false;
    Call v, d, j, c;
    const ReferenceGene *v_gene = nullptr, *j_gene = nullptr;  // the first of their calls
    int junction_begin = 0, junction_end = 0;                  // if there is a J gene
    bool has_stop_codon = false;

    // Fills in what follows from the calls: their scores, and whether there is a stop.
    void judge(std::string_view read);

    // The rest need a V gene. The first whole codon of it that the read has; and the end of the last gene but the
    // constant.
    int first_codon() const;
    int read_end() const { return (j ? j : v).path.read_end(); }
    bool has_junction() const { return note == Note::none; }
    bool is_in_frame() const { return (junction_end - junction_begin) % kCodon == 0; }
    bool is_productive() const;
    bool is_complete() const;  // from the V gene's first codon to the J gene's last
};

}  // namespace clonelink
