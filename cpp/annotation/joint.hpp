// The bases from a read's cysteine on, and how well each way of joining genes explains them.
//
// All weights are odds against the same bases being random.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/reference.hpp"
#include "germline/mutation_odds.hpp"
#include "germline/recombination.hpp"

namespace clonelink {

// A gene that has this share of the likeliest one's probability is listed beside it.
constexpr double kTied = 0.25;

// A V or J gene, with what is known of its part in recombination.
struct Segment {
    Segment(const ReferenceGene& gene, double chance, Lengths trim);

    const ReferenceGene* gene;
    double chance;
    Lengths trim;
    Contexts flank, inside;  // in the order of the gene's own
};

class Joint {
public:
    // Past the last of the bases lie N.
    Joint(std::string_view bases, std::size_t size, const MutationOdds::Table& odds);

    std::size_t size() const { return codes_.size(); }
    std::string_view bases() const { return bases_; }
    // Of the base at this place, if it comes from a germline base of this context.
    double odds(std::size_t context, std::size_t at) const { return odds_[context][codes_[at]]; }

    // By the number of bases that the gene gives: a V gene to the start, and a J gene up to `length`.
    void weigh_v(const Segment& v, Weights& weights) const;
    void weigh_j(const Segment& j, std::size_t length, Weights& weights) const;

private:
    template <class Place>
    void weigh_end(const Segment& segment, std::size_t most, Place&& place, Weights& weights) const;

    std::string_view bases_;
    std::vector<std::uint8_t> codes_;
    const MutationOdds::Table& odds_;
};

// The D genes of a locus, end to end, so that one vector loop finds the few placements that are worth weighing.
class DGenes {
public:
    // `names` follow the model's D genes.
    DGenes(const std::vector<std::string>& names, const Recombination& model);

    struct Match {
        std::vector<const Gene*> genes;  // the likeliest, and those that are about as likely
        Path path;                       // along the junction
    };
    // `before` and `after` weigh all that precedes each boundary of the junction, and all that follows it.
    Match match(const Joint& joint, const Weights& before, const Weights& after) const;

private:
    struct Placement {
        std::size_t gene;
        Path path;                 // the likeliest on its diagonal
        double weight, likeliest;  // of all paths there, and of that one
    };
    Placement place(std::size_t gene, int diagonal, const Joint& joint, const Weights& before,
                    const Weights& after) const;

    std::vector<Gene> genes_;
    std::vector<DGene> models_;
    std::vector<Contexts> contexts_;
    std::string all_bases_;    // with spaces between the genes
    std::vector<int> starts_;  // of each gene there
};

}  // namespace clonelink
