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

OwnedStrings read_residues(const Strings& texts, Reading reading, const Workers& workers) {
    OwnedStrings residues;
    std::vector<std::int64_t>& offsets = residues.offsets;
    offsets.resize(texts.size() + 1);
    workers.for_each(texts.size(), kRowsPerTask, [&](std::size_t row) {
        offsets[row + 1] = static_cast<std::int64_t>(usable_residues(texts[row], reading));
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    residues.bytes.resize(offsets.back());
    workers.for_ranges(texts.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
        std::uint8_t* bytes = residues.bytes.data();
        for (std::size_t row = begin; row < end; ++row) {
            if (offsets[row + 1] > offsets[row]) encode(texts[row], reading, bytes + offsets[row]);
        }
        std::transform(bytes + offsets[begin], bytes + offsets[end], bytes + offsets[begin], residue_letter);
    });
    return residues;
}

}  // namespace clonelink
