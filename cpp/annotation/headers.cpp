#include "annotation/headers.hpp"

#include <algorithm>

#include "core/bases.hpp"
#include "core/strings.hpp"

namespace clonelink {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_of_key(char letter) {
    return is_digit(letter) || is_capital(letter) || (letter >= 'a' && letter <= 'z') || letter == '_';
}

// The place of the next field's | or ;.
std::size_t find_field(std::string_view text, std::size_t from) {
    for (std::size_t equals = text.find('=', from); equals != kNowhere; equals = text.find('=', equals + 1)) {
        std::size_t key = equals;
        while (key > from && is_of_key(text[key - 1])) --key;
        if (key < equals && key > from && (text[key - 1] == '|' || text[key - 1] == ';')) return key - 1;
    }
    return text.size();
}

}  // namespace

Header::Header(std::string_view text) {
    text = trimmed(text);
    std::size_t begin = find_field(text, 0);
    const std::string_view words = text.substr(0, begin);
    id = words.substr(0, std::find_if(words.begin(), words.end(), [](char letter) {
                             return letter == ' ' || letter == '\t';
                         }) - words.begin());
    description = trimmed(words.substr(id.size()));
    while (begin < text.size()) {
        const std::size_t equals = text.find('=', begin), next = find_field(text, equals + 1);
        const std::size_t end = text[begin] == ';' ? std::min(next, text.find_first_of("; \t", equals)) : next;
        Field field{std::string(text.substr(begin + 1, equals - begin - 1)),
                    trimmed(text.substr(equals + 1, end - equals - 1)), text.substr(begin, end - begin)};
        for (char& letter : field.key) letter = is_capital(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
        fields.push_back(std::move(field));
        const std::string_view rest = trimmed(text.substr(end, next - end).substr(end < next ? 1 : 0));
        if (!rest.empty()) description.append(description.empty() ? "" : " ").append(rest);
        begin = next;
    }
}

std::string_view Header::barcode() const {
    constexpr std::string_view kContig = "_contig_";
    const std::size_t end = id.rfind(kContig);
    if (end == kNowhere || end + kContig.size() == id.size() ||
        !std::all_of(id.begin() + end + kContig.size(), id.end(), is_digit))
        return {};
    // An assembler names contigs so too, after their sample. A barcode has a run of bases.
    constexpr std::size_t kShortestBarcode = 8;
    std::size_t run = 0;
    for (const char letter : id.substr(0, end)) {
        run = is_base(letter) ? run + 1 : 0;
        if (run == kShortestBarcode) return id.substr(0, end);
    }
    return {};
}

}  // namespace clonelink
