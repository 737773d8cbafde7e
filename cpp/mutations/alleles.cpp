#include "mutations/alleles.hpp"

#include <algorithm>

#include "core/bases.hpp"

namespace clonelink {
namespace {

// Shares of differing bases. Alleles of one gene differ at up to 3%, and the genes of a family at up to 20%.
constexpr double kMostUnlikeLender = 0.05, kMostUnlikeRival = 0.12;

bool is_whole(const ReferenceGene& gene) { return !gene.layout.empty() && gene.layout.back() != '.'; }

template <class Test>
GenePlaces v_genes_that(const Reference& reference, Test&& passes) {
    GenePlaces places;
    std::copy_if(reference.v_genes().begin(), reference.v_genes().end(), std::back_inserter(places),
                 [&](std::int32_t place) { return passes(reference.genes()[place]); });
    return places;
}

// The lender's columns, with the flank's bases wherever it has one.
std::string completed(const Reference& reference, const std::string& gapped) {
    const std::string flank = without_dots(gapped);
    const GenePlaces lenders = reference.closest(flank, v_genes_that(reference, is_whole), kMostUnlikeLender);
    if (lenders.empty()) return gapped;
    std::string columns = reference.genes()[lenders[0]].gapped;
    for (std::size_t column = 0, site = 0; column < columns.size() && site < flank.size(); ++column) {
        if (columns[column] == '.') continue;
        if (is_base(flank[site])) columns[column] = flank[site];
        ++site;
    }
    return columns;
}

}  // namespace

Allele::Allele(std::string gapped, std::int32_t gene, Witness witness)
    : gapped(std::move(gapped)), flank(without_dots(this->gapped)), packed(flank), gene(gene), witness(witness) {}

Allele Allele::with(const std::vector<std::size_t>& changes, Witness evidence) const {
    std::string bases = flank, columns = gapped;
    for (const std::size_t change : changes) bases[change / 4] = "ACGT"[change % 4];
    std::size_t site = 0;
    for (char& letter : columns) letter = letter == '.' ? letter : bases[site++];
    return {std::move(columns), gene, evidence};
}

Allele allele_of(const Reference& reference, std::int32_t gene) {
    const ReferenceGene& own = reference.genes()[gene];
    return {is_whole(own) ? own.gapped : completed(reference, own.gapped), gene, Witness::reference};
}

Allele allele_of(const Reference& reference, std::string_view gapped) {
    const std::string flank = without_dots(std::string(gapped));
    const GenePlaces closest = reference.closest(flank, reference.v_genes(), kMostUnlikeRival);
    if (closest.empty()) return {std::string(gapped), -1, Witness::file};
    Allele known = allele_of(reference, closest[0]);
    const bool lacks_bases = !is_whole(reference.genes()[known.gene]) && known.flank.size() < flank.size();
    if (known.packed.difference(PackedFlank(flank)).mismatches == 0 && !lacks_bases) return known;
    return {completed(reference, std::string(gapped)), known.gene, Witness::file};
}

int species_of(const Reference& reference, const Allele& allele) {
    if (allele.gene < 0) return kUsersSet;
    if (const int set = reference.genes()[allele.gene].set; set != kUsersSet) return set;
    const GenePlaces packaged =
        v_genes_that(reference, [](const ReferenceGene& gene) { return gene.set != kUsersSet; });
    const GenePlaces closest = reference.closest(allele.flank, packaged, kMostUnlikeLender);
    return closest.empty() ? kUsersSet : reference.genes()[closest[0]].set;
}

GenePlaces rivals_of(const Reference& reference, const Allele& allele, int species) {
    return v_genes_that(reference, [&](const ReferenceGene& gene) {
        if (gene.set != species && gene.set != kUsersSet) return false;
        const PackedFlank::Difference difference = allele.packed.difference(gene.packed);
        return difference.mismatches <= kMostUnlikeRival * difference.sites;
    });
}

}  // namespace clonelink
