#include "ancestry/row_texts.hpp"

#include "core/bases.hpp"

namespace clonelink::ancestry {

std::string sequence_alignment(const RowResult& row) { return Alignment::unpack_sequence(row.alignment); }

std::string naive_alignment(const RowResult& row) { return Alignment::unpack_germline(row.alignment); }

std::string masked_germline(const RowResult& row) {
    std::string germline = naive_alignment(row);
    const Span masked = Alignment::unpack_span(row.alignment);
    std::fill(germline.data() + masked.begin, germline.data() + masked.end, 'N');
    return germline;
}

std::string plain_sequence(const RowResult& row) {
    std::string bases = sequence_alignment(row);
    bases.erase(std::remove_if(bases.begin(), bases.end(), [](char letter) { return letter < 'A'; }), bases.end());
    return bases;
}

std::string productive_flag(const RowResult& row) {
    return row.in_frame && !has_stop(sequence_alignment(row)) ? "T" : "F";  // its first column starts a codon
}

std::int32_t start_in(const RowResult& row, std::string_view sequence) {
    if (sequence.empty() || row.alignment.empty()) return 1;
    const std::string bases = plain_sequence(row);
    const auto same = [](char given, char own) { return (given & ~0x20) == own || own == 'N'; };  // in either case
    for (const std::size_t probe : {24, 9}) {  // the short one, if an insertion has been left out of the long one
        const auto length = static_cast<std::ptrdiff_t>(std::min(probe, bases.size()));
        const auto* found = std::search(sequence.data(), sequence.data() + sequence.size(), bases.begin(),
                                        bases.begin() + length, same);
        if (found != sequence.data() + sequence.size()) return static_cast<std::int32_t>(found - sequence.data()) + 1;
    }
    return 1;
}

}  // namespace clonelink::ancestry
