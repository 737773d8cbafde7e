// Reference V and J genes, and which of them a read comes from.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/aligner.hpp"
#include "annotation/flank_table.hpp"

namespace clonelink {

std::string without_dots(std::string text);

struct Gene {
    std::string name, bases;
};

struct ReferenceGene : Gene {
    // `sequence` may have IMGT gaps. `edge` is the column at which a V gene's junction starts, or a J gene's ends.
    ReferenceGene(std::string name, std::string_view sequence, std::size_t edge, bool is_v, int set, int locus);

    // These two take a read that runs outwards too. The first says whether its flank, from `edge` on, needs no aligner.
    bool is_in_step(std::string_view read, int edge, const PackedFlank& read_flank) const;
    // The path of the gene's flank, if the junction's edge is at `edge` give or take an indel.
    Path align_near(std::string_view read, int edge) const;

    // Where a V gene's cysteine starts in `bases`.
    int v_edge() const { return static_cast<int>(bases.size() - inside.size()); }

    bool is_v;
    int set;             // one species, or kUsersSet
    int locus;           // 0 if neither its name nor a related gene says
    std::string gapped;  // the flank, outwards
    std::string flank;   // the same without gaps
    std::string inside;  // what the untrimmed gene gives to the junction, from the junction's edge inwards
    std::string layout;  // of a V gene's flank, as in numbering.hpp; empty if it resembles no numbered gene
    PackedFlank packed;
    // These count along a V gene's `bases`: its runs of IMGT gaps, the last first; and where FWR1 to FWR3 start and
    // end.
    std::vector<Gap> spacers;
    std::array<int, 6> region_starts{};
};

constexpr int kUsersSet = 0;

// A read's V flank, and the genes that it may come from.
struct VMatch {
    GenePlaces genes;  // the closest first
    Path path;         // for any of their flanks, once it is cut to that one's length
    std::string view;  // the read in step with them
    PackedFlank packed;
    PackedFlank::Difference difference;  // from the closest
    int table_score = 0;                 // and its score in the FlankTable

    int score() const { return difference.score() - path.gaps_cost(); }
};

// Whether a gene with this lead in the aligner's scores, and so many mismatches, displaces one that was called.
bool is_far_closer(double lead, double sites, int mismatches);

class Reference {
public:
    // A V gene without IMGT's gaps gets those of its closest relative that has them. Likewise for a gene's locus.
    explicit Reference(std::vector<ReferenceGene> genes);

    const std::vector<ReferenceGene>& genes() const { return genes_; }

    const GenePlaces& v_genes() const { return v_genes_; }
    // Those that one chain could have together with this V gene.
    GenePlaces j_genes_for(const ReferenceGene& v) const;

    // Of these genes, all that fit the flank best; none if they differ from it in over this share of the bases.
    GenePlaces closest(std::string_view flank, const GenePlaces& among, double most_unlike = 1) const;

    // IMGT's layout for a V flank, from its closest whole relative; empty if it has none.
    std::string layout_of(std::string_view flank) const;

    // For a read that runs outwards, with its cysteine just before `edge`: there for certain if it `is_anchored`, and
    // else give or take an indel. `among` is not empty.
    VMatch match_v(std::string_view read, int edge, bool is_anchored, const GenePlaces& among) const;

    // `called` are the places of the genes that have the names in the row's call. A name is trusted unless another gene
    // is far closer, as when two species use one name. Any other gene must be close, or the match has no genes.
    VMatch find_v(std::string_view flank, const GenePlaces& called) const;

    // Only a gene of the V gene's species and locus. `inside` is the junction, backwards.
    const ReferenceGene* find_j(std::string_view flank, std::string_view inside, const GenePlaces& called,
                                const ReferenceGene& v) const;

private:
    VMatch match_along(std::string_view read, const Path& path, const GenePlaces& among) const;
    VMatch numbered_relative(std::string_view flank) const;
    void index();
    void learn_from_relatives();

    std::vector<ReferenceGene> genes_;
    GenePlaces v_genes_, j_genes_;
    GenePlaces numbered_v_;           // the whole ones that came with IMGT's gaps
    FlankTable by_site_, by_column_;  // the flanks as they are, and in IMGT's columns
};

}  // namespace clonelink
