#include "matching/residues.hpp"

#include <algorithm>
#include <numeric>

namespace clonelink {
namespace {

constexpr std::size_t kRowsPerTask = 1 << 14;

std::size_t usable_residues(std::string_view text, Reading reading) {
    const Inspection found = inspect(text, reading);
    const bool in_frame = reading.alphabet == Alphabet::residues || found.length % 3 == 0;
    return found.length > 0 && found.ambiguous >= 0 && in_frame ? symbol_count(text, reading) : 0;
}

}  // namespace

OwnedStrings read_residues(const std::vector<ResidueSource>& sources, const Workers& workers) {
    const std::size_t rows = sources.front().texts.size();
    OwnedStrings residues;
    residues.offsets.resize(rows + 1);
    std::vector<const ResidueSource*> chosen(rows);
    workers.for_each(rows, kRowsPerTask, [&](std::size_t row) {
        for (const ResidueSource& source : sources) {
            const std::size_t count = usable_residues(source.texts[row], source.reading);
            if (count == 0) continue;
            chosen[row] = &source;
            residues.offsets[row + 1] = static_cast<std::int64_t>(count);
            break;
        }
    });
    std::partial_sum(residues.offsets.begin(), residues.offsets.end(), residues.offsets.begin());
    residues.bytes.resize(residues.offsets.back());
    workers.for_ranges(rows, kRowsPerTask, [&](std::size_t begin, std::size_t end) {
        std::uint8_t* bytes = residues.bytes.data();
        for (std::size_t row = begin; row < end; ++row) {
            const ResidueSource* source = chosen[row];
            if (source != nullptr) encode(source->texts[row], source->reading, bytes + residues.offsets[row]);
        }
        std::uint8_t* first = bytes + residues.offsets[begin];
        std::transform(first, bytes + residues.offsets[end], first, residue_letter);
    });
    return residues;
}

}  // namespace clonelink
