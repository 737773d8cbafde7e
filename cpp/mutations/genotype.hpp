// Which V alleles a subject has, and which of them each row comes from.
//
// A mutated read often fits several alleles about equally. The subject's little-mutated lineages say which of those it
// has, and they may reveal alleles that no reference lists. Without such lineages the closest allele stands.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "mutations/alleles.hpp"
#include "mutations/profiles.hpp"

namespace clonelink {

// The V germline that rows were aligned to.
struct GivenGermline {
    std::string gapped;  // outwards
    bool is_stand_in;    // a packaged gene that was chosen by likeness alone, since the call names none of its species
};

// Each vector has a value for each profile. All but the hashes are numbers from 0.
struct GenotypeRows {
    const Profiles& profiles;
    std::vector<std::int32_t> germlines;  // among the given ones
    std::vector<std::int32_t> scopes;     // nothing passes from one to another
    std::vector<std::int32_t> clones;     // within a scope
    std::vector<std::int32_t> shapes;     // see Founder
    std::vector<std::int32_t> calls;      // the V gene's name
    std::vector<std::uint64_t> hashes;    // of the junction and the calls
};

struct Genotype {
    std::vector<Allele> alleles;  // those that some row has; an allele may recur for each scope
    std::vector<double> odds;     // by which its scope's lineages favour each, over an allele that none of them has
    // The rest are for each row.
    Profiles mutations;                   // against its allele; borrows from the given profiles
    std::vector<std::int32_t> of_rows;    // among `alleles`; -1 without an alignment
    std::vector<float> doubts;            // how many of the allele's bases we expect not to be the row's germline's
    std::vector<std::uint8_t> is_orphan;  // its allele is a stand-in that no row of its call vouches for
};

// Unless it `learns`, each row is judged alone.
Genotype find_genotype(const Reference& reference, const std::vector<GivenGermline>& given, const GenotypeRows& rows,
                       bool learns, const Workers& workers);

}  // namespace clonelink
