#include "simulation/flaws.hpp"

#include <algorithm>

#include "core/codes.hpp"

namespace clonelink::simulation {
namespace {

constexpr std::size_t shortest_junction = 18;
constexpr std::size_t v_window = 240;  // indels and alleles lie within this many bases of the junction
constexpr std::size_t v_margin = 30;   // and no closer than this

// One codon in four cases of seven, two in two, and three in one.
std::size_t indel_length(Random& random) {
    const std::uint32_t draw = random.below(7);
    return draw < 4 ? 3 : draw < 6 ? 6 : 9;
}

// The first base of a codon in the V gene, or 0 if the gene is too short to hold any flaw.
std::size_t codon_in_v(const Chain& chain, Random& random) {
    const std::size_t distance = v_margin + std::size_t{3} * random.below((v_window - v_margin) / 3);
    return distance + v_margin <= chain.junction_start ? chain.junction_start - distance : 0;
}

std::string_view gene_of(std::string_view allele) { return allele.substr(0, allele.find('*')); }

}  // namespace

// An insertion repeats the codons before it, as most real ones do. So no stop can arise.
void add_junction_indel(Chain& chain, Random random) {
    const std::size_t length = indel_length(random);
    const bool inserts = random.below(2) == 0;
    if (chain.junction_length < shortest_junction + (inserts ? 0 : length)) return;
    const auto places = static_cast<std::uint32_t>((chain.junction_length - length) / 3 - 1);
    const std::size_t start = chain.junction_start + std::size_t{3} * (1 + random.below(places));
    std::string& bases = chain.sequence.bases;
    if (inserts) {
        bases.insert(start, bases.substr(start, length));
        chain.junction_length += length;
    } else {
        bases.erase(start, length);
        chain.junction_length -= length;
    }
    chain.v.length = chain.d.length = chain.j.length = 0;
}

void add_v_indel(Chain& chain, Random random) {
    const Indel indel{codon_in_v(chain, random), indel_length(random), random.below(2) == 0};
    const auto overlaps = [&](const Indel& other) {
        return indel.start < other.start + other.length && other.start < indel.start + indel.length;
    };
    if (indel.start == 0 || std::any_of(chain.v_indels.begin(), chain.v_indels.end(), overlaps)) return;
    chain.v_indels.push_back(indel);
    chain.v.length = chain.d.length = chain.j.length = 0;
}

void add_own_allele(Chain& chain, double share, const Random& subject, Random clone) {
    Random allele = subject.stream(hash_bytes(chain.v.call.data(), chain.v.call.size()));
    if (allele.uniform() >= share || clone.below(2) == 0) return;
    for (std::uint32_t changes = 1 + allele.below(3); changes > 0; --changes) {
        const std::size_t codon = codon_in_v(chain, allele);
        char& base = chain.sequence.bases[codon + allele.below(3)];
        const char original = base;
        const std::uint32_t step = 1 + allele.below(3);
        if (codon == 0 || code_of(original) > 3) continue;
        base = "ACGT"[(code_of(original) + step) % 4];
        if (amino_acid(&chain.sequence.bases[codon]) == '*') base = original;
    }
}

void add_unknown_bases(Chain& chain, double chance, Random random) {
    for (char& base : chain.sequence.bases) {
        if (random.uniform() < chance) base = 'N';
    }
}

Miscaller::Miscaller(const Locus& locus) {
    add(locus.v, true);
    add(locus.j, false);
}

// Only a gene whose flank is as long can be a neighbour, so that the alignment keeps its columns.
void Miscaller::add(const GenePool& pool, bool is_v) {
    const auto flank = [&](const Gene& gene) {
        const std::string& bases = gene.sequence.bases;
        return is_v ? bases.substr(0, gene.anchor) : bases.substr(std::min(gene.anchor + 3, bases.size()));
    };
    for (const Gene& gene : pool.genes) {
        const std::string own = flank(gene);
        std::size_t fewest = own.size() + 1;
        for (const Gene& other : pool.genes) {
            const std::string theirs = flank(other);
            if (theirs.size() != own.size() || gene_of(other.name) == gene_of(gene.name)) continue;
            std::size_t differences = 0;
            for (std::size_t at = 0; at < own.size(); ++at) differences += own[at] != theirs[at];
            if (differences < fewest) fewest = differences, neighbours_[gene.name] = {other.name, theirs};
        }
    }
}

void Miscaller::miscall(Chain& chain, std::string& germline, double chance, Random random) const {
    for (GeneMatch* match : {&chain.v, &chain.j}) {
        const auto found = neighbours_.find(match->call);
        if (random.uniform() >= chance || found == neighbours_.end()) continue;
        const auto& [name, flank] = found->second;
        match->call = name;
        const std::size_t after_junction = chain.junction_start + chain.junction_length;
        const std::size_t start = match == &chain.v ? 0 : after_junction;
        const std::size_t length = match == &chain.v ? chain.junction_start : germline.size() - after_junction;
        if (length <= flank.size()) germline.replace(start, length, flank, 0, length);
    }
}

}  // namespace clonelink::simulation
