#include "clones/alphabet.hpp"

#include "core/bases.hpp"
#include "core/missing.hpp"
#include "core/strings.hpp"

namespace clonelink {
namespace {

constexpr std::string_view kBases = "ACMGRSVTWYHKDBN";  // in the order of their bit sets, from 1
constexpr std::string_view kResidues = "ACDEFGHIKLMNPQRSTVWY*";

struct Letter {
    std::uint8_t symbol;
    bool ambiguous, foreign;
};
using Letters = std::array<Letter, 256>;

constexpr void define(Letters& letters, char upper, Letter letter) {
    letters[upper] = letter;
    if (upper >= 'A') letters[upper - 'A' + 'a'] = letter;
}

constexpr Letters make_letters(bool residues) {
    const std::uint8_t any = residues ? kAnyResidue : kAnyBase;
    Letters letters{};
    for (Letter& letter : letters) letter = {any, true, true};
    for (const char vague : std::string_view(residues ? "XBZJ-." : "-.")) define(letters, vague, {any, true, false});
    const std::string_view known = residues ? kResidues : kBases;
    for (std::size_t at = 0; at < known.size(); ++at) {
        const auto symbol = static_cast<std::uint8_t>(residues ? at : at + 1);
        define(letters, known[at], {symbol, !residues && kBaseNumber[symbol] == 4, false});
    }
    return letters;
}

constexpr Letters kBaseLetters = make_letters(false);
constexpr Letters kResidueLetters = make_letters(true);

// The residue for every three base symbols: X unless all that they can mean agree.
std::array<std::uint8_t, 4096> make_translation() noexcept {
    constexpr std::uint8_t kUnset = 255;
    std::array<std::uint8_t, 4096> translation{};
    translation.fill(kUnset);
    for (unsigned codon = 0; codon < 64; ++codon) {
        const unsigned bits = 256U << (codon >> 4) | 16U << (codon >> 2 & 3) | 1U << (codon & 3);
        const std::uint8_t residue = kResidueLetters[kGeneticCode[codon]].symbol;
        for (unsigned symbols = bits; symbols < 4096; symbols = (symbols + 1) | bits) {
            std::uint8_t& known = translation[symbols];
            known = known == kUnset || known == residue ? residue : kAnyResidue;
        }
    }
    return translation;
}

const std::array<std::uint8_t, 4096> kTranslation = make_translation();

const Letters& letters_of(Reading reading) {
    return reading.alphabet == Alphabet::residues ? kResidueLetters : kBaseLetters;
}

std::string_view compared_part(std::string_view text, Reading reading) {
    text = trimmed(text);
    return text.size() > 2 * reading.trim ? text.substr(reading.trim, text.size() - 2 * reading.trim) : "";
}

// Nearly every junction is upper-case ACGT, and this loop vectorises where a table look-up would not.
bool is_plain(std::string_view text) {
    unsigned char other = 0;
    for (const char byte : text) other |= (byte != 'A') & (byte != 'C') & (byte != 'G') & (byte != 'T');
    return other == 0;
}

}  // namespace

Inspection inspect(std::string_view text, Reading reading) {
    text = trimmed(text);
    Inspection found{static_cast<std::int32_t>(compared_part(text, reading).size()), 0};
    if (is_plain(text)) return found;
    if (is_missing(text)) return {0, 0};
    for (const unsigned char byte : text) {
        const Letter letter = letters_of(reading)[byte];
        if (letter.foreign) return {found.length, -1};
        found.ambiguous += letter.ambiguous;
    }
    return found;
}

std::size_t symbol_count(std::string_view text, Reading reading) {
    const std::size_t letters = compared_part(text, reading).size();
    if (reading.alphabet == Alphabet::codons) return letters / 3;
    return reading.alphabet == Alphabet::padded_codons ? (letters + 2) / 3 : letters;
}

void encode(std::string_view text, Reading reading, std::uint8_t* symbols) {
    const std::size_t count = symbol_count(text, reading);
    text = compared_part(text, reading);
    const Letters& letters = letters_of(reading);
    const auto symbol = [&](std::size_t at) { return letters[static_cast<unsigned char>(text[at])].symbol; };
    if (reading.alphabet == Alphabet::bases || reading.alphabet == Alphabet::residues) {
        for (std::size_t at = 0; at < count; ++at) symbols[at] = symbol(at);
        return;
    }
    const auto padded = [&](std::size_t at) { return at < text.size() ? symbol(at) : kAnyBase; };
    for (std::size_t codon = 0; codon < count; ++codon) {
        symbols[codon] = kTranslation[symbol(3 * codon) << 8 | padded(3 * codon + 1) << 4 | padded(3 * codon + 2)];
    }
}

std::string translate(std::string_view text) {
    text = trimmed(text);
    if (text.size() % 3 != 0) return {};
    std::string residues(text.size() / 3, 'X');
    for (std::size_t codon = 0; codon < residues.size(); ++codon) {
        unsigned symbols = 0;
        for (const unsigned char byte : text.substr(3 * codon, 3)) {
            if (kBaseLetters[byte].foreign) return {};
            symbols = symbols << 4 | kBaseLetters[byte].symbol;
        }
        if (kTranslation[symbols] != kAnyResidue) residues[codon] = kResidues[kTranslation[symbols]];
    }
    if (is_missing(text)) return {};  // NaN is a codon too
    return residues;
}

char residue_letter(std::uint8_t symbol) { return symbol < kResidues.size() ? kResidues[symbol] : 'X'; }

}  // namespace clonelink
