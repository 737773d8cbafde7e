// Rows of tab-separated output.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/strings.hpp"

namespace clonelink {

// The lines of a block, without their line ends.
Strings split_lines(std::string_view block);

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

}  // namespace clonelink
