// Reference V and J genes, and which of them a read comes from.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clonelink {

// The first bases of a flank as bits, to compare one read with hundreds of genes.
class PackedFlank {
public:
    static constexpr std::size_t kSites = 320;

    explicit PackedFlank(std::string_view flank = {});

    struct Difference {
        int mismatches = 0, sites = 0;
    };
    // Over the first `length` sites. Stops early once there are more than `limit` mismatches.
    Difference difference(const PackedFlank& other, std::size_t length = kSites, int limit = kSites) const;

    // Matches less twice the mismatches, over the start that scores best. An indel thus costs only what lies beyond it.
    int best_start(const PackedFlank& other) const;

private:
    std::array<std::uint64_t, kSites / 64> low_{}, high_{}, known_{};
};

struct ReferenceGene {
    // `sequence` may have IMGT gaps. `edge` is the column at which a V gene's junction starts, or a J gene's ends.
    ReferenceGene(std::string_view sequence, std::size_t edge, bool is_v, int set, int locus);

    bool is_v;
    int set;             // one species, or kUsersSet
    int locus;           // 0 if its name does not say
    std::string gapped;  // the flank, outwards
    std::string flank;   // the same without gaps
    std::string inside;  // what the untrimmed gene gives to the junction, from the junction's edge inwards
    PackedFlank packed;
};

constexpr int kUsersSet = 0;

class Reference {
public:
    using Places = std::vector<std::int32_t>;  // of genes

    explicit Reference(std::vector<ReferenceGene> genes);

    const std::vector<ReferenceGene>& genes() const { return genes_; }

    const Places& v_genes() const { return v_genes_; }
    // Those that one chain could have together with this V gene.
    Places j_genes_for(const ReferenceGene& v) const;

    // Of these genes, all that fit the flank best; none if they differ from it in over this share of the bases.
    Places closest(std::string_view flank, const Places& among, double most_unlike = 1) const;

    // `called` are the places of the genes that have the names in the row's call. A name is trusted unless another gene
    // is far closer, as when two species use one name. Any other gene must be close. Null if there is none.
    const ReferenceGene* find_v(std::string_view flank, const Places& called) const;

    // Only a gene of the V gene's species and locus. `inside` is the junction, backwards.
    const ReferenceGene* find_j(std::string_view flank, std::string_view inside, const Places& called,
                                const ReferenceGene& v) const;

private:
    std::vector<ReferenceGene> genes_;
    Places v_genes_, j_genes_;
};

}  // namespace clonelink
