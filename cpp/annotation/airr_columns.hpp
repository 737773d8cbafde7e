// An annotation as the columns of an AIRR Rearrangement, under IgBLAST's names.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/annotation.hpp"

namespace clonelink {

// One read's texts. It is used for read after read, and each view that it gives is valid until the next is asked for.
class AirrRow {
public:
    struct Column {
        std::string name;
        std::function<std::string_view(AirrRow&)> text;
    };
    static const std::vector<Column>& columns();

    // `given_c` stands for the constant gene if the read shows none. All three must outlive the views.
    void load(const Annotation& annotation, std::string_view text, std::string_view given_c);

private:
    struct Stretch {
        int begin = 0, end = 0;

        bool empty() const { return begin >= end; }
    };
    enum Kind : std::uint8_t { kV, kD, kJ, kC, kKinds };
    enum Side : std::uint8_t { kRead, kGermline };

    static void add_chain_columns(std::vector<Column>& columns);
    static void add_gene_columns(std::vector<Column>& columns, Kind kind);
    static void add_region_columns(std::vector<Column>& columns);

    const Call& call(Kind kind) const;
    void lay_out();
    void lay_v();
    Stretch region(std::size_t number) const;
    Stretch inserted(std::size_t number) const;

    std::string_view bases(Stretch stretch) const;
    std::string_view aligned(Side side, Stretch columns) const;
    std::string_view translated(int begin, int end);
    std::string_view residues(Side side, Kind first, Kind last);
    std::string_view number(int value);
    std::string_view fraction(float value);
    std::string_view names(Kind kind);
    std::string_view cigar(Kind kind);

    const Annotation* found_ = nullptr;
    std::string_view given_c_;
    std::string read_, scratch_;
    std::array<std::string, kCodon> frames_;  // the read's translations; empty until they are needed
    std::string germline_;                    // the aligned parts of the genes, with N between them and no gaps
    std::array<Stretch, kKinds> in_germline_;
    std::array<std::string, 2> alignments_;  // by Side: V to J with IMGT's gaps, and after them the constant gene
    std::array<Stretch, kKinds> columns_;    // of each gene there
    std::array<Stretch, 8> regions_;         // in the read: FWR1 to FWR4, and the junction
    std::array<char, 12> digits_{};
};

}  // namespace clonelink
