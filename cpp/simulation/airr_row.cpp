#include "simulation/airr_row.hpp"

#include <algorithm>
#include <charconv>

namespace clonelink::simulation {
namespace {

void append_number(std::string_view prefix, std::uint64_t number, std::string& text) {
    std::array<char, 20> digits{};
    text.append(prefix).append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

// `absent` stands for each base that this side lacks: deleted ones in the read, inserted ones in the germline.
struct Side {
    std::string_view bases;
    bool is_read;
    std::string_view absent;
};

void append_bases(const Side& side, std::size_t begin, std::size_t end, const std::vector<Indel>& indels,
                  std::string& text) {
    if (indels.empty()) return static_cast<void>(text.append(side.bases.substr(begin, end - begin)));
    for (std::size_t at = begin; at < end; ++at) {
        bool deleted = false;
        for (const Indel& indel : indels) {
            deleted |= !indel.inserts && at - indel.start < indel.length;
            if (!indel.inserts || at != indel.start) continue;
            for (const char base : side.bases.substr(at, indel.length)) {
                text.append(side.is_read ? std::string_view(&base, 1) : side.absent);
            }
        }
        text.append(deleted && side.is_read ? side.absent : side.bases.substr(at, 1));
    }
}

void append_gapped(const Side& side, const Chain& chain, std::string& text) {
    text += '\t';
    std::size_t done = 0;
    for (const auto& gap : chain.sequence.gaps) {
        const std::size_t before = std::min(gap.before, side.bases.size());
        append_bases(side, done, before, chain.v_indels, text);
        text.append(gap.length, '.');
        done = before;
    }
    append_bases(side, done, side.bases.size(), chain.v_indels, text);
}

void append_cigar(const GeneMatch& match, std::size_t chain_length, std::string& text) {
    text += '\t';
    if (match.length == 0) return;
    const std::array<std::size_t, 4> counts{match.start, match.trimmed, match.length,
                                            chain_length - match.start - match.length};
    for (std::size_t operation = 0; operation < counts.size(); ++operation) {
        if (counts[operation] == 0) continue;
        append_number({}, counts[operation], text);
        text += "SNMS"[operation];
    }
}

void append_sequences(const Chain& chain, std::string_view germline, std::string& text) {
    const std::string& bases = chain.sequence.bases;
    text.append("\tF\t");
    append_bases({bases, true, ""}, 0, bases.size(), chain.v_indels, text);
    append_gapped({bases, true, "-"}, chain, text);
    append_gapped({germline, false, "-"}, chain, text);
    for (const GeneMatch* match : {&chain.v, &chain.d, &chain.j}) append_cigar(*match, bases.size(), text);
}

}  // namespace

std::string airr_header(Columns columns) {
    std::string header = "sequence_id\tsubject_id\tsample_id";
    if (columns.cells) header += "\tcell_id";
    header += "\tlocus\tproductive\tv_call\td_call\tj_call\tjunction\tjunction_aa\tjunction_length\tduplicate_count";
    if (columns.sequences) {
        header += "\trev_comp\tsequence\tsequence_alignment\tgermline_alignment\tv_cigar\td_cigar\tj_cigar";
    }
    return header + "\ttrue_clone\ttrue_naive_junction\n";
}

void append_airr_row(const Chain& chain, const Origin& origin, const RowLabels& labels, Columns columns,
                     std::string& text) {
    append_number("seq", labels.row + 1, text);
    append_number("\tS", labels.subject + 1, text);
    append_number("\tS", labels.subject + 1, text);
    append_number("_", labels.sample + 1, text);
    if (columns.cells) append_number("\tcell", labels.cell + 1, text);
    const auto junction = std::string_view(chain.sequence.bases).substr(chain.junction_start, chain.junction_length);
    for (const auto value : {chain.locus, std::string_view("T"), chain.v.call, chain.d.call, chain.j.call, junction}) {
        (text += '\t') += value;
    }
    text += '\t';
    for (std::size_t offset = 0; offset + 3 <= junction.size(); offset += 3) text += amino_acid(&junction[offset]);
    append_number("\t", junction.size(), text);
    append_number("\t", labels.extra_copies + 1, text);
    if (columns.sequences) append_sequences(chain, origin.germline, text);
    append_number("\t", labels.clone + 1, text);
    ((text += '\t') += origin.naive_junction) += '\n';
}

}  // namespace clonelink::simulation
