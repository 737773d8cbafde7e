// From a read's V flank to the rest of its chain: the junction, and the J, D and constant genes.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "annotation/annotation.hpp"
#include "annotation/joint.hpp"

namespace clonelink {

struct LocusGenes {
    std::vector<Segment> v, j;  // V genes in the reference's order
    std::vector<std::string> d_names;
    Recombination model;
    std::vector<Gene> constant;
};

// What one subject's other reads say of the V genes: log odds for each gene of the reference, or none at all.
class AlleleOdds {
public:
    AlleleOdds() = default;
    AlleleOdds(const Reference& reference, const std::vector<double>& odds);

    double log_odds(const ReferenceGene* gene) const { return logs_.empty() ? 0 : logs_[gene - first_]; }
    bool suits(const Reference& reference) const { return logs_.empty() || first_ == reference.genes().data(); }
    std::uint64_t hash() const { return hash_; }

private:
    const ReferenceGene* first_ = nullptr;
    std::vector<double> logs_;
    std::uint64_t hash_ = 0;
};

class Locus {
public:
    // `mutation` must outlive this.
    Locus(LocusGenes genes, const MutationOdds& mutation);

    // `candidates` are those of the match's genes that are of this locus. The read is on the strand of its genes.
    // Also gives the log odds that it has a J gene.
    std::pair<Annotation, double> annotate(std::string_view read, const VMatch& match,
                                           const std::vector<const ReferenceGene*>& candidates,
                                           const AlleleOdds& alleles) const;

private:
    struct Candidate {
        const Segment* segment;
        double log_odds;
    };
    struct JMatch {
        std::vector<Candidate> genes;  // the likeliest first; none if there is no J gene
        Path path;                     // of the flank, along the bases from the cysteine on
    };

    std::vector<Candidate> weigh_v_flanks(const VMatch& match, const std::vector<const ReferenceGene*>& candidates,
                                          const AlleleOdds& alleles, std::size_t level) const;
    std::vector<int> junction_lengths(std::string_view bases) const;
    JMatch weigh_j(std::string_view bases, const Path& path, const Joint& joint, const Weights& v_ends,
                   std::size_t level) const;
    JMatch match_j(std::string_view bases, const Joint& joint, const Weights& v_ends, std::size_t level) const;
    Call call_constant(std::string_view read, int j_end) const;

    LocusGenes genes_;
    const MutationOdds& mutation_;
    DGenes d_genes_;
    Lengths between_;  // the bases from the V gene's last to the J gene's first
};

}  // namespace clonelink
