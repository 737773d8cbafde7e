#include "tables/texts.hpp"

#include <algorithm>
#include <string>

#include "core/missing.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kAhead = 12;  // texts that are on their way from memory

OwnedStrings with_room_for(const Strings& texts) {
    std::size_t bytes = 0;
    for (const std::string_view text : texts) bytes += text.size();
    OwnedStrings empty;
    empty.offsets.reserve(texts.size() + 1);
    empty.bytes.reserve(bytes + 1);  // so that even empty texts have an address
    return empty;
}

}  // namespace

OwnedStrings first_without_gaps(const std::vector<Strings>& columns) {
    Strings chosen(columns.front().size());
    for (std::size_t row = 0; row < chosen.size(); ++row) {
        const auto has_text = [&](const Strings& column) {
            const std::string_view text = trimmed(column[row]);
            return !text.empty() && !is_missing(text);
        };
        const auto column = std::find_if(columns.begin(), columns.end(), has_text);
        if (column != columns.end()) chosen[row] = trimmed((*column)[row]);
    }
    OwnedStrings texts = with_room_for(chosen);
    std::string bases;
    for (const std::string_view text : chosen) {
        const bool has_gaps = text.find('.') != std::string_view::npos || text.find('-') != std::string_view::npos;
        if (has_gaps) {
            bases = text;
            const auto is_gap = [](char base) { return base == '.' || base == '-'; };
            bases.erase(std::remove_if(bases.begin(), bases.end(), is_gap), bases.end());
        }
        texts.push_back(has_gaps ? bases : text);
    }
    return texts;
}

OwnedStrings texts_at(const Strings& column, const std::vector<std::int32_t>& places) {
    Strings chosen(places.size());
    std::transform(places.begin(), places.end(), chosen.begin(),
                   [&](std::int32_t place) { return place < 0 ? std::string_view() : column[place]; });
    OwnedStrings texts = with_room_for(chosen);
    for (std::size_t at = 0; at < chosen.size(); ++at) {
        prefetch(chosen[std::min(at + kAhead, chosen.size() - 1)]);
        texts.push_back(chosen[at]);
    }
    return texts;
}

}  // namespace clonelink
