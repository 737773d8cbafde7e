#include "tables/blocks.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "core/strings.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_padding(char byte) { return byte == '"' || byte == ' ' || (byte >= '\t' && byte <= '\r'); }

bool is_empty_row(std::string_view row, char delimiter) {
    return std::all_of(row.begin(), row.end(), [&](char byte) { return byte == delimiter || is_padding(byte); });
}

// Takes the next cell off a line, without its quotes. Not for cells that hold the delimiter.
std::string_view next_cell(std::string_view& line, char delimiter) {
    const std::size_t end = std::min(line.find(delimiter), line.size());
    std::string_view cell = line.substr(0, end);
    line.remove_prefix(std::min(end + 1, line.size()));
    while (!cell.empty() && is_padding(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
    return cell;
}

// Whether a line, read without regard to quotes, is as wide as the table and has values in more than one column.
bool looks_like_row(std::string_view line, const Dialect& dialect) {
    const auto cells = static_cast<std::size_t>(std::count(line.begin(), line.end(), dialect.delimiter)) + 1;
    if (cells < dialect.header.size()) return false;
    std::size_t filled = 0;
    while (!line.empty()) filled += !next_cell(line, dialect.delimiter).empty();
    return filled >= std::min<std::size_t>(2, dialect.header.size());
}

bool ends_value(char byte, const Dialect& dialect) { return byte == dialect.delimiter || byte == '\n' || byte == '\r'; }

struct Closing {
    enum Kind : std::uint8_t { found, stray, over_row, undecided } kind;
    std::size_t at = 0;
};

// Looks for the quote that closes the value opened at `open`.
Closing closing_quote(std::string_view text, std::size_t open, bool last, const Dialect& dialect) {
    for (std::size_t at = open + 1; at < text.size(); ++at) {
        if (text[at] == dialect.newline) {  // two unrelated quotes in one column must not swallow the rows between them
            const std::size_t end = text.find(dialect.newline, at + 1);
            if (end == kNone && !last) return {Closing::undecided};
            const std::string_view line = text.substr(at + 1, end - at - 1);
            if (looks_like_row(line, dialect)) return {Closing::over_row};
        }
        if (text[at] != '"') continue;
        if (at + 1 == text.size()) return {last ? Closing::found : Closing::undecided, at};
        if (text[at + 1] != '"') return {ends_value(text[at + 1], dialect) ? Closing::found : Closing::stray, at};
        ++at;
    }
    return {last ? Closing::stray : Closing::undecided};
}

// R's write.table writes a quote inside a value as \". If the value closes before `end` when read that way, this
// rewrites each \" as "", which is as long, and returns the closing quote.
std::size_t close_as_r_does(char* data, std::size_t open, std::size_t end, const Dialect& dialect) {
    std::size_t close = open + 1;
    while (close < end && (data[close] != '"' || data[close - 1] == '\\')) ++close;
    if (close >= end || (close + 1 < end && !ends_value(data[close + 1], dialect))) return kNone;
    for (std::size_t at = open + 1; at < close; ++at) {
        if (data[at] == '"') data[at - 1] = '"';
    }
    return close;
}

// Finds the header lines that `cat` leaves among the rows.
class HeaderFinder {
public:
    enum Kind : std::uint8_t { row, same_header, other_header };

    explicit HeaderFinder(const Dialect& dialect) : delimiter_(dialect.delimiter), width_(dialect.header.size()) {
        for (const std::string& name : dialect.header) {
            if (name.empty()) continue;
            names_.emplace_back(name);
            lengths_by_end_[folded(name.back())] |= length_bit(name);
        }
    }

    Kind kind_of(std::string_view line) const {
        if (line.substr(0, kByteOrderMark.size()) == kByteOrderMark) line.remove_prefix(kByteOrderMark.size());
        std::string_view start = line;
        const std::string_view first = next_cell(start, delimiter_);
        if (!is_name(first) && !is_name(next_cell(start, delimiter_))) return row;
        const auto width = static_cast<std::size_t>(std::count(line.begin(), line.end(), delimiter_)) + 1;
        Strings cells;
        while (!line.empty()) {
            if (const std::string_view cell = next_cell(line, delimiter_); !cell.empty()) cells.push_back(cell);
        }
        if (std::equal(cells.begin(), cells.end(), names_.begin(), names_.end(), same_name)) return same_header;
        // A header names every column. This was one, until a program took it for a row and added empty results.
        if (width == width_ && cells.size() < names_.size()) return row;
        const auto named = static_cast<std::size_t>(
            std::count_if(cells.begin(), cells.end(), [&](std::string_view cell) { return is_name(cell); }));
        return named > 2 && 2 * named > cells.size() ? other_header : row;
    }

private:
    static unsigned char folded(char byte) { return static_cast<unsigned char>(byte) | 0x20U; }  // letters lose case
    static std::uint64_t length_bit(std::string_view name) { return std::uint64_t{1} << name.size() % 64; }

    static bool same_name(std::string_view a, std::string_view b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                          [](char x, char y) { return folded(x) == folded(y); });
    }

    bool is_name(std::string_view cell) const {
        if (cell.empty() || (lengths_by_end_[folded(cell.back())] & length_bit(cell)) == 0) return false;
        return std::any_of(names_.begin(), names_.end(), [&](std::string_view name) { return same_name(name, cell); });
    }

    char delimiter_;
    std::size_t width_;
    Strings names_;
    std::array<std::uint64_t, 256> lengths_by_end_{};  // rules out nearly every cell with one look-up
};

}  // namespace

Block cut_block(char* data, std::size_t size, bool last, const Dialect& dialect) {
    const std::string_view text(data, size);
    const HeaderFinder headers(dialect);
    Block block;
    std::size_t quote = text.find('"');
    while (block.consumed < size) {
        const std::size_t begin = block.consumed;
        std::size_t end = text.find(dialect.newline, begin), lines = 1;
        if (end == kNone && !last) break;
        bool quoted = false, stray = false;
        for (; quote < end; quote = text.find('"', quote + 1)) {
            if (quote != begin && text[quote - 1] != dialect.delimiter) continue;
            const Closing closing = closing_quote(text, quote, last, dialect);
            if (closing.kind == Closing::undecided) return block;
            const std::size_t close = closing.kind == Closing::found
                                          ? closing.at
                                          : close_as_r_does(data, quote, std::min(end, size), dialect);
            if (close == kNone) {
                stray = true;
                // TSV is usually written without quoting, so there a quote is text. In CSV it could be either.
                quoted |= closing.kind == Closing::over_row && dialect.delimiter != '\t';
                continue;
            }
            quoted = true;
            quote = close;
            for (; end < close; ++lines) end = text.find(dialect.newline, end + 1);
        }
        if (end == kNone && !last) break;
        block.consumed = end == kNone ? size : end + 1;
        const std::string_view row = text.substr(begin, block.consumed - begin);
        const HeaderFinder::Kind kind = headers.kind_of(row);
        if (kind == HeaderFinder::other_header && block.header_line == 0) block.header_line = block.lines + 1;
        if (kind == HeaderFinder::row && !is_empty_row(row, dialect.delimiter)) {
            if (block.size != begin) std::memmove(data + block.size, row.data(), row.size());
            block.size += row.size();
            block.longest_row = std::max(block.longest_row, row.size());
            block.quoted |= quoted;
            if (stray && block.stray_line == 0) block.stray_line = block.lines + 1;
            block.row_lines.push_back(static_cast<std::uint32_t>(block.lines));
        }
        block.lines += lines;
    }
    return block;
}

}  // namespace clonelink
