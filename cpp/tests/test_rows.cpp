// Random bytes through the block cutter and the row writer, in buffers of the exact size.
#include <random>
#include <string>

#include "check.hpp"
#include "tables/blocks.hpp"
#include "tables/format.hpp"
#include "tables/vocabulary.hpp"

using namespace clonelink;

int main() {
    std::mt19937 random(1);
    const std::string letters = "\"\"\t\t\n\n\r ab\\";
    Vocabulary vocabulary({});
    for (int round = 0; round < 30000; ++round) {
        std::vector<char> data(random() % 24);
        for (char& byte : data) byte = letters[random() % letters.size()];
        const bool last = random() % 2 == 0;
        const Block block =
            cut_block(data.data(), data.size(), last, {'\t', '\n', std::vector<std::string>(1 + random() % 4, "a")});
        CHECK(block.size <= block.consumed && block.consumed <= data.size());
        CHECK(!last || block.consumed == data.size());

        const Strings lines = split_lines({data.data(), block.size});
        CHECK(block.quoted || lines.size() == block.row_lines.size());
        RowParts parts{lines, {lines}, {}};
        for (std::size_t row = 0; row < lines.size(); ++row) parts.rows.push_back(static_cast<std::int32_t>(row));
        std::vector<char> out(room_for(parts));
        CHECK(write_rows(parts, out.data()) <= out.size());

        const auto codes = vocabulary.encode(lines);
        for (std::size_t row = 0; row < lines.size(); ++row)
            CHECK(vocabulary.values()[codes[row]] == trimmed(lines[row]));
    }
}
