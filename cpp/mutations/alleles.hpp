// The V alleles that a row may come from: the reference's, the file's own, and those that the rows reveal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/reference.hpp"

namespace clonelink {

// What vouches for an allele that the reference lacks.
enum class Witness : std::uint8_t { reference, file, unmutated_rows, mutated_rows };

// A V gene up to its cysteine, read outwards.
struct Allele {
    Allele(std::string gapped, std::int32_t gene, Witness witness);

    // The same with these changes, each of which is 4 x site + new base.
    Allele with(const std::vector<std::size_t>& changes, Witness evidence) const;

    std::string gapped, flank;  // with and without IMGT's gaps
    PackedFlank packed;
    std::int32_t gene;  // in the reference: the allele itself or its closest relative; -1 if it has none
    Witness witness;
};

// One of the reference's V genes. If it lacks its start, its closest whole relative lends one.
Allele allele_of(const Reference& reference, std::int32_t gene);

// A germline as a file gave it, outwards: the reference's allele that it is part of or, failing that, an allele of its
// own, which a close relative completes.
Allele allele_of(const Reference& reference, std::string_view gapped);

// The packaged set of an allele's species; kUsersSet if it resembles none.
int species_of(const Reference& reference, const Allele& allele);

// The V genes of that species, and the user's, that are close enough to be taken for the allele.
GenePlaces rivals_of(const Reference& reference, const Allele& allele, int species);

}  // namespace clonelink
