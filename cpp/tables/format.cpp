#include "tables/format.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace clonelink {
namespace {

char* write_value(std::string_view value, char* out) {
    unsigned char breaks_row = 0;  // not a bool, so that the loop vectorises
    for (const char byte : value) breaks_row |= (byte == '\t') | (byte == '\n') | (byte == '\r');
    if (breaks_row == 0 && (value.empty() || value.front() != '"')) return std::copy(value.begin(), value.end(), out);
    *out++ = '"';
    for (const char byte : value) {
        if (byte == '"') *out++ = '"';
        *out++ = byte;
    }
    *out++ = '"';
    return out;
}

}  // namespace

Strings split_lines(std::string_view block) {
    Strings lines;
    while (!block.empty()) {
        const std::size_t end = std::min(block.find('\n'), block.size());
        std::string_view line = block.substr(0, end);
        while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
        lines.push_back(line);
        block.remove_prefix(std::min(end + 1, block.size()));
    }
    return lines;
}

std::vector<std::uint8_t> pad_rows(std::string_view block, std::size_t width, std::size_t may_lack) {
    const Strings lines = split_lines(block);
    std::vector<std::uint8_t> padded;
    padded.reserve(block.size() + 3 * lines.size());
    for (const std::string_view line : lines) {
        std::uint32_t values = 1;  // narrow, so that the loop takes many letters at once
        for (const char letter : line) values += letter == '\t' ? 1 : 0;
        padded.insert(padded.end(), line.begin(), line.end());
        if (values < width && width - values <= may_lack) padded.insert(padded.end(), width - values, '\t');
        padded.push_back('\n');
    }
    return padded;
}

OwnedStrings format_ids(const std::int32_t* ids, std::size_t count) {
    OwnedStrings texts;
    std::array<char, 12> digits{};
    for (std::size_t row = 0; row < count; ++row) {
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), ids[row]).ptr;
        texts.push_back({digits.data(), ids[row] == 0 ? 0 : static_cast<std::size_t>(end - digits.data())});
    }
    return texts;
}

std::size_t room_for(const RowParts& parts) {
    std::size_t room = 0;
    for (const std::int32_t row : parts.rows) room += parts.lines.empty() ? 0 : parts.lines[row].size() + 1;
    for (const Strings& column : parts.columns) {
        room += parts.rows.size();
        if (column.empty()) continue;
        for (const std::int32_t row : parts.rows) room += 2 * column[row].size() + 2;
    }
    return room;
}

std::size_t write_rows(const RowParts& parts, char* out) {
    char* next = out;
    for (const std::int32_t row : parts.rows) {
        if (!parts.lines.empty()) {
            next = std::copy(parts.lines[row].begin(), parts.lines[row].end(), next);
            *next++ = '\t';
        }
        for (const Strings& column : parts.columns) {
            if (!column.empty()) next = write_value(column[row], next);
            *next++ = '\t';
        }
        next[-1] = '\n';
    }
    return static_cast<std::size_t>(next - out);
}

void Lines::reserve(std::size_t size) {
    if (size <= capacity_) return;
    std::unique_ptr<char[]> larger(new char[size]);
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger), capacity_ = size;
}

void Lines::add_value(std::string_view value) {
    char* const end = write_value(value, room(2 * value.size() + 3));
    *end = '\t';
    size_ = end + 1 - bytes_.get();
}

}  // namespace clonelink
