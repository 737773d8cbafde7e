// Rows of tab-separated output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/strings.hpp"

namespace clonelink {

// The lines of a block, without their line ends.
Strings split_lines(std::string_view block);

// The lines of a TSV, with empty values after each that is at most `may_lack` short of the width.
std::vector<std::uint8_t> pad_rows(std::string_view block, std::size_t width, std::size_t may_lack);

// Whole numbers as text; 0 stands for none and becomes empty.
OwnedStrings format_ids(const std::int32_t* ids, std::size_t count);

struct RowParts {
    Strings lines;                   // text that is already tab-separated and starts each row; may be absent
    std::vector<Strings> columns;    // one without values is blank in every row
    std::vector<std::int32_t> rows;  // which to write
};

// No less than write_rows needs.
std::size_t room_for(const RowParts& parts);

// Returns the bytes written. A value is quoted only if it could not be read back otherwise.
std::size_t write_rows(const RowParts& parts, char* out);

// The same text, for rows that are made value by value.
class Lines {
public:
    void reserve(std::size_t size);
    void add_value(std::string_view value);
    // For a value that is known to need no quotes.
    void add_plain(std::string_view value) {
        char* const end = std::copy(value.begin(), value.end(), room(value.size() + 1));
        *end = '\t';
        size_ += value.size() + 1;
    }
    void end_row() { bytes_[size_ - 1] = '\n'; }

    std::string_view text() const { return {bytes_.get(), size_}; }

private:
    char* room(std::size_t more) {
        if (size_ + more > capacity_) reserve(2 * (size_ + more));
        return bytes_.get() + size_;
    }

    std::unique_ptr<char[]> bytes_;  // not a vector, which would fill its room with zeros first
    std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace clonelink
