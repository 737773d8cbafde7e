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

    // The V flank's columns, outwards: a dot for an IMGT gap or for padding, and any other letter for a site. A leader
    // has no columns. Their number is whole codons.
    const std::string& v_columns(const std::string& called_v) const { return recognise(called_v).columns; }

private:
    struct KnownV {
        GenePlaces genes;  // those that it may be
        int set = kUnknownSet;
        std::string columns;
    };

    const KnownV& recognise(const std::string& called_v) const;
    KnownV look_up(const std::string& called_v) const;
    std::vector<GeneEnd> ends_of(const GenePlaces& genes, const std::string& guess) const;

    const Reference& reference_;
    std::vector<Lengths> trims_;
    std::map<std::pair<int, int>, Recombination> models_;
    mutable std::unordered_map<std::string, KnownV> known_;  // a repertoire has few distinct germlines
    mutable std::mutex lock_;
};

}  // namespace clonelink::ancestry
