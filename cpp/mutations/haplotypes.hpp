// Whether some changes that many lineages of one allele share were inherited.
//
// Hot spots and selection give one change to many lineages too. But they give it only to cells that have mutated, and
// they give each change on its own.
#pragma once

#include <optional>
#include <vector>

#include "mutations/alleles.hpp"

namespace clonelink {

// A lineage with at most so many changes is as good as unmutated, since reads have errors.
constexpr int kMostOfUnmutated = 1;

// One lineage, by its least mutated read.
struct Founder {
    PackedFlank read;
    std::int32_t shape;  // its J gene and junction length, in which the pieces of one clone agree
};

struct NewAllele {
    Allele allele;
    std::vector<std::size_t> changes;  // each 4 x site + new base
    std::size_t explained;             // changes of all lineages
};

// The best supported new allele among these lineages, which are all closest to `allele`, and in no telling order.
std::optional<NewAllele> find_new_allele(const Allele& allele, const std::vector<const Founder*>& founders);

}  // namespace clonelink
