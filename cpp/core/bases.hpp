// Bases as numbers, and the genetic code.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clonelink {

constexpr int kCodon = 3;

// A, C, G and T are 0 to 3, in either case. Anything else is 4.
inline constexpr auto base_codes = [] {
    std::array<std::uint8_t, 256> codes{};
    for (auto& code : codes) code = 4;
    for (std::uint8_t code = 0; code < 4; ++code) codes["ACGT"[code]] = codes["acgt"[code]] = code;
    return codes;
}();

inline unsigned code_of(char base) { return base_codes[static_cast<unsigned char>(base)]; }

inline bool is_base(char letter) { return code_of(letter) < 4; }

inline constexpr std::string_view kGeneticCode = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";

// '*' for a stop, and 'X' for a codon with an unknown base.
inline char amino_acid(const char* codon) {
    const unsigned first = code_of(codon[0]);
    const unsigned second = code_of(codon[1]);
    const unsigned third = code_of(codon[2]);
    if ((first | second | third) > 3) return 'X';
    return kGeneticCode[first * 16 + second * 4 + third];
}

// Among the whole codons from the start.
inline bool has_stop(std::string_view bases) {
    for (std::size_t start = 0; start + 3 <= bases.size(); start += 3) {
        if (amino_acid(&bases[start]) == '*') return true;
    }
    return false;
}

}  // namespace clonelink
