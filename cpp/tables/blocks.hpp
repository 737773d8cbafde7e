// Cuts delimited text into blocks of whole rows, which Arrow parses side by side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clonelink {

struct Dialect {
    char delimiter, newline;
    std::vector<std::string> header;
};

struct Block {
    std::size_t consumed = 0;     // bytes of whole lines; the rest belongs to the next block
    std::size_t size = 0;         // bytes left at the front once the empty rows are gone
    std::size_t lines = 0;        // lines consumed
    std::size_t longest_row = 0;  // in bytes
    bool quoted = false;          // some value is in quotes
    std::size_t stray_line = 0;   // first line, from 1, where a value starts with a quote that does not enclose it
    std::size_t header_line = 0;  // first line, from 1, that is a header with other columns or another order
    std::vector<std::uint32_t> row_lines;  // where each row that is left starts, from 0
};

// Finds the whole rows in `data` and removes, in place, the empty ones and repeats of the header.
// With `last`, the data end a row.
Block cut_block(char* data, std::size_t size, bool last, const Dialect& dialect);

}  // namespace clonelink
