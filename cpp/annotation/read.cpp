#include "annotation/read.hpp"

#include <algorithm>

#include "annotation/flanks.hpp"
#include "core/letters.hpp"

namespace clonelink {
namespace {

bool is_spacer(unsigned char letter) { return letter <= ' ' || letter == '.' || letter == '-'; }

}  // namespace

bool is_dna(std::string_view text) {
    constexpr std::string_view kOthers = "NURYSWKMBDHVXnuryswkmbdhvx";  // X masks a base in some tools
    while (!text.empty()) {
        const std::size_t plain = count_leading(are_bases(upper_case(load_letters(text))));
        text.remove_prefix(plain);
        if (plain == sizeof(LetterLanes) || text.empty()) continue;
        if (!is_spacer(text.front()) && kOthers.find(text.front()) == std::string_view::npos) return false;
        text.remove_prefix(1);
    }
    return true;
}

std::string bases_of(std::string_view text) {
    std::string bases(text.size() + sizeof(LetterLanes), 'N');
    std::size_t count = 0;
    while (!text.empty()) {
        const LetterLanes upper = upper_case(load_letters(text));
        std::memcpy(&bases[count], &upper, sizeof upper);
        const std::size_t plain = count_leading(are_bases(upper));
        count += plain, text.remove_prefix(plain);
        if (plain == sizeof upper || text.empty()) continue;
        const auto other = static_cast<unsigned char>(text.front());
        if (!is_spacer(other)) bases[count++] = other == 'U' || other == 'u' ? 'T' : 'N';
        text.remove_prefix(1);
    }
    bases.resize(count);
    return bases;
}

std::string complemented(std::string_view bases) {
    std::string strand(bases);
    for (char& base : strand) {  // with no table or branch, so that the compiler can do many at once
        const auto where = [&](char one, char other) {
            return -static_cast<int>((base == one) | (base == other)) & (one ^ other);
        };
        base = static_cast<char>(base ^ where('A', 'T') ^ where('C', 'G'));
    }
    return strand;
}

std::string other_strand(std::string_view bases) { return reversed(complemented(bases)); }

}  // namespace clonelink
