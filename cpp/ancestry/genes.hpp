// What the reference genes add to a clone's own germline: their untrimmed ends, their species and their IMGT gaps.
//
// Genes are recognised by their sequence, never by their name. Where the reference has no such gene, the aligner's
// guess at the junction stands in for it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "ancestry/descendants.hpp"
#include "ancestry/junction.hpp"
#include "annotation/reference.hpp"

namespace clonelink::ancestry {

constexpr int kUnknownSet = -1;

class GeneKnowledge {
public:
    // `trims` follows the reference's genes. `models` are by set and locus, and cover kUnknownSet.
    GeneKnowledge(const Reference& reference, std::vector<Lengths> trims,
                  std::map<std::pair<int, int>, Recombination> models);

    NaiveJunction naive_junction(const Frame& frame, int locus, const Evidence& evidence) const;

    struct KnownV {
        GenePlaces genes;  // those that it may be
        int set = kUnknownSet;
        // Outwards: a dot for an IMGT gap or for padding, and any other letter for a site. A leader has no columns.
        // Their number is whole codons.
        std::string columns;
        std::string layout;  // as in annotation/numbering.hpp
    };
    const KnownV& recognise(const std::string& gapped_v) const;

    struct WholeJ {
        std::string flank;
        double doubt;  // the expected number of wrong bases
    };
    // The frame's J flank, with any end that the reads lack taken from the likeliest gene.
    WholeJ complete_j(const Frame& frame, std::string_view naive_junction) const;

private:
    KnownV look_up(const std::string& gapped_v) const;
    GenePlaces j_genes_of(const KnownV& v) const;
    std::vector<GeneEnd> ends_of(const GenePlaces& genes, const std::string& guess) const;

    const Reference& reference_;
    std::vector<Lengths> trims_;
    std::map<std::pair<int, int>, Recombination> models_;
    mutable std::unordered_map<std::string, KnownV> known_;  // a repertoire has few distinct germlines
    mutable std::mutex lock_;
};

}  // namespace clonelink::ancestry
