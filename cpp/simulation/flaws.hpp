// What makes real data harder than a clean simulation: indels, the subject's own alleles, wrong gene calls and unknown
// bases. Each draws from a stream of its own, so turning one on changes nothing else.
#pragma once

#include <map>
#include <string>

#include "simulation/chain.hpp"
#include "simulation/random.hpp"
#include "simulation/recombine.hpp"

namespace clonelink::simulation {

struct Flaws {
    double junction_indels = 0, v_indels = 0;  // for each mutation of the heavy chain
    double own_alleles = 0;                    // the share of a subject's V genes that have one
    double miscalls = 0;                       // the chance of a row's V call, and of its J call
    double unknown_bases = 0;                  // the chance of each base
};

// Adds or removes one to three codons inside the junction, if it is long enough.
void add_junction_indel(Chain& chain, Random random);

// The same in the V gene. It is only noted in `chain.v_indels`, so the bases keep their places.
void add_v_indel(Chain& chain, Random random);

// `subject` decides which genes have an allele of the subject's own and what it is; `clone` whether this chain is from
// the chromosome that carries it.
void add_own_allele(Chain& chain, double share, const Random& subject, Random clone);

void add_unknown_bases(Chain& chain, double chance, Random random);

// For each gene, the one that an aligner would most easily take it for.
class Miscaller {
public:
    Miscaller() = default;
    explicit Miscaller(const Locus& locus);

    // Changes the calls, and `germline` to that of the genes now called. It has the chain's flanks.
    void miscall(Chain& chain, std::string& germline, double chance, Random random) const;

private:
    struct Neighbour {
        std::string name, flank;  // its bases outside the junction
    };
    void add(const GenePool& pool, bool is_v);

    std::map<std::string, Neighbour, std::less<>> neighbours_;
};

}  // namespace clonelink::simulation
