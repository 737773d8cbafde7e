#include "annotation/airr_columns.hpp"

#include <charconv>
#include <cmath>

#include "annotation/read.hpp"
#include "core/bases.hpp"

namespace clonelink {
namespace {

constexpr std::array<std::string_view, 8> kLoci{"", "IGH", "IGK", "IGL", "TRA", "TRB", "TRD", "TRG"};
constexpr std::array<std::string_view, 8> kRegions{"fwr1", "cdr1", "fwr2", "cdr2", "fwr3", "cdr3", "fwr4", "junction"};
enum Region : std::uint8_t { kFwr3 = 4, kCdr3, kFwr4, kJunction };

std::string_view truth(bool holds) { return holds ? "T" : "F"; }

int up_to_codon(int bases) { return (bases % kCodon + kCodon) % kCodon; }

void translate(std::string_view bases, std::string& residues) {
    residues.resize(bases.size() / kCodon);
    char* const out = residues.data();
    for (std::size_t codon = 0; codon < bases.size() / kCodon; ++codon) out[codon] = amino_acid(&bases[kCodon * codon]);
}

void append_number(std::string& text, int value) {
    std::array<char, 12> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data());
}

}  // namespace

const Call& AirrRow::call(Kind kind) const {
    return kind == kV ? found_->v : kind == kD ? found_->d : kind == kJ ? found_->j : found_->c;
}

void AirrRow::load(const Annotation& annotation, std::string_view text, std::string_view given_c) {
    found_ = &annotation, given_c_ = given_c, columns_ = {}, regions_ = {};
    if (!annotation.v) return;
    read_ = annotation.is_reversed ? other_strand(bases_of(text)) : bases_of(text);
    for (std::string& frame : frames_) frame.clear();
    lay_out();
    for (std::size_t number = 0; number < regions_.size(); ++number) regions_[number] = region(number);
}

// The germline starts at its gene's first base even if the read does not, so that columns are IMGT's.
void AirrRow::lay_v() {
    const ReferenceGene& gene = *found_->v_gene;
    const Path& path = found_->v.path;
    auto& [of_read, of_germline] = alignments_;
    const int first = std::min(gene.v_edge() - static_cast<int>(gene.flank.size()), path.begin);  // after any leader
    of_read.assign(path.begin - first, '.');
    of_germline.assign(gene.bases, first, path.begin - first);
    append_columns(read_, gene.bases, path, of_read, of_germline);
    columns_[kV].begin = path.begin - first;
    for (const Gap& spacer : gene.spacers) {  // the last first, which moves no other
        if (spacer.at >= path.end) continue;
        int column = spacer.at - first;
        for (const Gap& gap : path.gaps) column += gap.at <= spacer.at ? std::max(gap.length, 0) : 0;
        for (std::string& text : alignments_) text.insert(column, spacer.length, '.');
        if (spacer.at <= path.begin) columns_[kV].begin += spacer.length;
    }
    columns_[kV].end = static_cast<int>(of_read.size());
}

void AirrRow::lay_out() {
    lay_v();
    auto& [of_read, of_germline] = alignments_;
    int done = found_->v.path.read_end();
    for (const Kind kind : {kD, kJ, kC}) {
        if (!call(kind)) continue;
        const Path& path = call(kind).path;
        of_read += bases({done, path.read_begin()});
        of_germline.resize(of_read.size(), 'N');
        columns_[kind].begin = static_cast<int>(of_read.size());
        append_columns(read_, call(kind).genes[0]->bases, path, of_read, of_germline);
        columns_[kind].end = static_cast<int>(of_read.size());
        done = path.read_end();
    }
    germline_.clear();
    done = found_->v.path.read_begin();
    for (const Kind kind : {kV, kD, kJ, kC}) {
        if (!call(kind)) continue;
        const Path& path = call(kind).path;
        germline_.append(path.read_begin() - done, 'N');
        in_germline_[kind].begin = static_cast<int>(germline_.size());
        germline_.append(call(kind).genes[0]->bases, path.begin, path.end - path.begin);
        in_germline_[kind].end = static_cast<int>(germline_.size());
        done = path.read_end();
    }
}

// The part of it that the read has. As in IgBLAST, FWR3 ends with the cysteine and FWR4 is whole codons.
AirrRow::Stretch AirrRow::region(std::size_t number) const {
    const Annotation& found = *found_;
    if (number > kFwr3) {
        if (!found.has_junction()) return {};
        const int last_codon = found.junction_end - kCodon, end = found.read_end();
        if (number == kFwr4) return {last_codon, end - up_to_codon(end - last_codon)};
        return number == kCdr3 ? Stretch{found.junction_begin + kCodon, last_codon}
                               : Stretch{found.junction_begin, found.junction_end};
    }
    if (found.v_gene->layout.empty()) return {};
    const Path& path = found.v.path;
    const auto place = [&](std::size_t edge) {
        return path.read_at(std::clamp(found.v_gene->region_starts[edge], path.begin, path.end));
    };
    return {place(number), number == kFwr3 && found.j ? found.junction_begin + kCodon : place(number + 1)};
}

// Between V and the next gene, or between D and J.
AirrRow::Stretch AirrRow::inserted(std::size_t number) const {
    const Call &before = number == 1 ? found_->v : found_->d, &after = number == 1 && found_->d ? found_->d : found_->j;
    return before && after ? Stretch{before.path.read_end(), after.path.read_begin()} : Stretch{0, -1};
}

std::string_view AirrRow::bases(Stretch stretch) const {
    return stretch.empty() ? "" : std::string_view(read_).substr(stretch.begin, stretch.end - stretch.begin);
}

std::string_view AirrRow::aligned(Side side, Stretch columns) const {
    return columns.empty() ? ""
                           : std::string_view(alignments_[side]).substr(columns.begin, columns.end - columns.begin);
}

// The whole codons from `begin` on. Most columns are in one frame, so each frame of the read is translated only once.
std::string_view AirrRow::translated(int begin, int end) {
    if (end - begin < kCodon) return "";
    std::string& frame = frames_[begin % kCodon];
    if (frame.empty()) translate(std::string_view(read_).substr(begin % kCodon), frame);
    return std::string_view(frame).substr(begin / kCodon, (end - begin) / kCodon);
}

// From one gene's start to another's end, without gaps. V and D are read in the V gene's frame, J and C in the J
// gene's.
std::string_view AirrRow::residues(Side side, Kind first, Kind last) {
    if (!call(first)) return "";
    const Stretch stretch{call(first).path.read_begin(), call(last).path.read_end()};
    const int codon = first == kV ? found_->first_codon() : first == kD ? found_->junction_begin : found_->junction_end;
    const int skipped = up_to_codon(codon - stretch.begin);
    if (side == kRead) return translated(stretch.begin + skipped, stretch.end);
    const Stretch own{in_germline_[first].begin + skipped, in_germline_[last].end};
    if (own.empty()) return "";
    translate(std::string_view(germline_).substr(own.begin, own.end - own.begin), scratch_);
    return scratch_;
}

std::string_view AirrRow::number(int value) {
    return {digits_.data(),
            static_cast<std::size_t>(std::to_chars(digits_.data(), digits_.data() + digits_.size(), value).ptr -
                                     digits_.data())};
}

std::string_view AirrRow::fraction(float value) {
    constexpr int kUnit = 100'000;
    const int parts = static_cast<int>(std::lround(value * kUnit));
    if (parts >= kUnit) return "1";
    const std::size_t size = number(10 * kUnit + parts).size();  // the leading 10 makes room for "0."
    digits_[0] = '0', digits_[1] = '.';
    return {digits_.data(), size};
}

std::string_view AirrRow::names(Kind kind) {
    if (!call(kind)) return kind == kC ? given_c_ : "";
    scratch_.clear();
    for (const Gene* gene : call(kind).genes) scratch_.append(scratch_.empty() ? "" : ",").append(gene->name);
    return scratch_;
}

std::string_view AirrRow::cigar(Kind kind) {
    const Path& path = call(kind).path;
    scratch_.clear();
    const auto add = [&](int count, char operation) {
        if (count > 0) append_number(scratch_, count), scratch_ += operation;
    };
    add(path.read_begin(), 'S'), add(path.begin, 'N');
    int at = path.read_begin(), site = path.begin;
    path.for_each_block([&](Block block) {
        add(block.read - at, 'I'), add(block.gene - site, 'D'), add(block.length, 'M');
        at = block.read + block.length, site = block.gene + block.length;
    });
    add(static_cast<int>(read_.size()) - at, 'S'), add(static_cast<int>(call(kind).genes[0]->bases.size()) - site, 'N');
    return scratch_;
}

void AirrRow::add_chain_columns(std::vector<Column>& columns) {
    const auto add = [&](const char* name, Kind needed, auto text) {
        columns.push_back(
            {name, [=](AirrRow& row) { return row.call(needed) ? text(row, *row.found_) : std::string_view{}; }});
    };
    using Found = const Annotation&;
    const auto last = [](Found found) { return found.j ? kJ : kV; };
    add("sequence_aa", kV, [](AirrRow& row, Found found) {
        return row.translated(found.first_codon(), static_cast<int>(row.read_.size()));
    });
    add("locus", kV, [](AirrRow&, Found found) { return kLoci[found.v_gene->locus]; });
    add("stop_codon", kV, [](AirrRow&, Found found) { return truth(found.has_stop_codon); });
    add("vj_in_frame", kJ,
        [](AirrRow&, Found found) { return found.has_junction() ? truth(found.is_in_frame()) : ""; });
    add("v_frameshift", kV, [](AirrRow&, Found found) { return truth(found.v.shifts_frame()); });
    add("j_frameshift", kJ, [](AirrRow&, Found found) { return truth(found.j.shifts_frame()); });
    add("productive", kJ,
        [](AirrRow&, Found found) { return found.has_junction() ? truth(found.is_productive()) : ""; });
    add("rev_comp", kV, [](AirrRow&, Found found) { return truth(found.is_reversed); });
    add("complete_vdj", kV, [](AirrRow&, Found found) { return truth(found.is_complete()); });
    for (const Kind kind : {kV, kD, kJ, kC})
        columns.push_back({"vdjc"[kind] + std::string("_call"), [=](AirrRow& row) { return row.names(kind); }});
    add("sequence_alignment", kV,
        [=](AirrRow& row, Found found) { return row.aligned(kRead, {0, row.columns_[last(found)].end}); });
    add("germline_alignment", kV,
        [=](AirrRow& row, Found found) { return row.aligned(kGermline, {0, row.columns_[last(found)].end}); });
    add("sequence_alignment_aa", kV, [=](AirrRow& row, Found found) { return row.residues(kRead, kV, last(found)); });
    add("germline_alignment_aa", kV,
        [=](AirrRow& row, Found found) { return row.residues(kGermline, kV, last(found)); });
    add("d_frame", kD, [](AirrRow& row, Found found) {
        return row.number(up_to_codon(found.junction_begin - found.d.path.diagonal) + 1);
    });
}

void AirrRow::add_gene_columns(std::vector<Column>& columns, Kind kind) {
    const auto add = [&](const char* name, auto text) {
        columns.push_back({"vdjc"[kind] + std::string(name), [=](AirrRow& row) {
                               return row.call(kind) ? text(row, row.call(kind)) : std::string_view{};
                           }});
    };
    using Called = const Call&;
    add("_score", [](AirrRow& row, Called call) { return row.number(call.score); });
    add("_identity", [](AirrRow& row, Called call) { return row.fraction(call.identity); });
    add("_cigar", [=](AirrRow& row, Called) { return row.cigar(kind); });
    add("_sequence_start", [](AirrRow& row, Called call) { return row.number(call.path.read_begin() + 1); });
    add("_sequence_end", [](AirrRow& row, Called call) { return row.number(call.path.read_end()); });
    add("_germline_start", [](AirrRow& row, Called call) { return row.number(call.path.begin + 1); });
    add("_germline_end", [](AirrRow& row, Called call) { return row.number(call.path.end); });
    if (kind != kC) {  // sequence_alignment ends with the J gene
        add("_alignment_start", [=](AirrRow& row, Called) { return row.number(row.columns_[kind].begin + 1); });
        add("_alignment_end", [=](AirrRow& row, Called) { return row.number(row.columns_[kind].end); });
    }
    add("_sequence_alignment", [=](AirrRow& row, Called) { return row.aligned(kRead, row.columns_[kind]); });
    add("_sequence_alignment_aa", [=](AirrRow& row, Called) { return row.residues(kRead, kind, kind); });
    add("_germline_alignment", [=](AirrRow& row, Called) { return row.aligned(kGermline, row.columns_[kind]); });
    add("_germline_alignment_aa", [=](AirrRow& row, Called) { return row.residues(kGermline, kind, kind); });
}

void AirrRow::add_region_columns(std::vector<Column>& columns) {
    for (std::size_t number = 0; number < kRegions.size(); ++number) {
        const auto add = [&](const char* ending, auto text) {
            columns.push_back({std::string(kRegions[number]) + ending, [=](AirrRow& row) {
                                   const Stretch stretch = row.regions_[number];
                                   return stretch.empty() ? std::string_view{} : text(row, stretch);
                               }});
        };
        add("", [](AirrRow& row, Stretch stretch) { return row.bases(stretch); });
        add("_aa",
            [](AirrRow& row, Stretch stretch) {  // only the region that the read starts in may start inside a codon
                return row.translated(std::max(row.found_->first_codon(), stretch.begin), stretch.end);
            });
        if (number == kJunction) {
            add("_length", [](AirrRow& row, Stretch stretch) { return row.number(stretch.end - stretch.begin); });
            add("_aa_length",
                [](AirrRow& row, Stretch stretch) { return row.number((stretch.end - stretch.begin) / kCodon); });
        } else {
            add("_start", [](AirrRow& row, Stretch stretch) { return row.number(stretch.begin + 1); });
            add("_end", [](AirrRow& row, Stretch stretch) { return row.number(stretch.end); });
        }
    }
    for (const std::size_t number : {1, 2}) {
        const std::string name = "np" + std::to_string(number);
        columns.push_back({name, [=](AirrRow& row) { return row.bases(row.inserted(number)); }});
        columns.push_back({name + "_length", [=](AirrRow& row) {
                               const Stretch stretch = row.inserted(number);
                               return stretch.end < 0 ? std::string_view{} : row.number(stretch.end - stretch.begin);
                           }});
    }
}

const std::vector<AirrRow::Column>& AirrRow::columns() {
    static const std::vector<Column> all = [] {
        std::vector<Column> columns;
        add_chain_columns(columns);
        add_region_columns(columns);
        for (const Kind kind : {kV, kD, kJ, kC}) add_gene_columns(columns, kind);
        columns.push_back(
            {"annotation_note", [](AirrRow& row) { return kNoteNames[static_cast<std::size_t>(row.found_->note)]; }});
        return columns;
    }();
    return all;
}

}  // namespace clonelink
