// Junction text as symbols. A base is the set of its IUPAC meanings, one bit each; a residue is a number.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace clonelink {

constexpr std::uint8_t kAnyBase = 15;
constexpr std::uint8_t kAnyResidue = 31;

// A, C, G, T as 0 to 3; 4 for every ambiguous symbol.
constexpr std::array<std::uint8_t, 16> kBaseNumber{4, 0, 1, 4, 2, 4, 4, 4, 3, 4, 4, 4, 4, 4, 4, 4};

inline bool is_ambiguous(std::uint8_t symbol, bool residues) {
    return residues ? symbol == kAnyResidue : (symbol & (symbol - 1)) != 0;
}

// Whether two symbols cannot stand for the same letter.
inline bool mismatch(std::uint8_t x, std::uint8_t y, bool residues) {
    return residues ? x != y && x != kAnyResidue && y != kAnyResidue : (x & y) == 0;
}

enum class Alphabet : std::uint8_t {
    bases,
    codons,         // bases, translated; a partial last codon is dropped
    padded_codons,  // the same, but that codon is filled with N
    residues,       // the text is amino acids already
};

struct Reading {
    Alphabet alphabet = Alphabet::bases;
    std::size_t trim = 0;  // letters left out at each end: the CDR3 is the junction less a codon
};

struct Inspection {
    std::int32_t length;     // letters after trimming; 0 for a missing value, such as NA
    std::int32_t ambiguous;  // in the whole text; -1 if a letter is not of the alphabet
};

Inspection inspect(std::string_view text, Reading reading);

std::size_t symbol_count(std::string_view text, Reading reading);

// Writes symbol_count(text) symbols. Gaps, and letters outside the alphabet, match anything.
void encode(std::string_view text, Reading reading, std::uint8_t* symbols);

// Bases as amino acids, with X where a codon is not certain. Empty if the text is out of frame, or is not bases.
std::string translate(std::string_view text);

// The upper-case letter of a residue's symbol; X for kAnyResidue.
char residue_letter(std::uint8_t symbol);

}  // namespace clonelink
