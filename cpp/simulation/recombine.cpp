#include "simulation/recombine.hpp"

namespace clonelink::simulation {
namespace {

constexpr int max_attempts = 500'000;

// The stretch of a gene that is left after trimming.
struct Piece {
    const Gene* gene = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
};

Piece draw_piece(const GenePool& pool, Random& random) {
    if (pool.genes.empty()) return {};
    const Gene& gene = pool.genes[pool.usage(random)];
    const std::size_t size = gene.sequence.bases.size();
    const std::size_t begin = std::min<std::size_t>(gene.trim5(random), size);
    return {&gene, begin, size - std::min<std::size_t>(gene.trim3(random), size - begin)};
}

GeneMatch append_piece(const Piece& piece, std::string& bases) {
    if (piece.size() == 0) return {};
    bases.append(piece.gene->sequence.bases, piece.begin, piece.size());
    return {piece.gene->name, bases.size() - piece.size(), piece.size(), piece.begin};
}

void append_insertion(const Locus& locus, std::size_t count, Random& random, std::string& bases) {
    for (; count > 0; --count) bases += "ACGT"[locus.base_after[code_of(bases.back()) % 4](random)];
}

bool try_recombine(const Locus& locus, Random& random, Chain& chain) {
    const Piece v = draw_piece(locus.v, random);
    const Piece d = draw_piece(locus.d, random);
    const Piece j = draw_piece(locus.j, random);
    if (v.begin > 0 || v.end < v.gene->anchor + 3 || j.begin > j.gene->anchor || j.end < j.gene->anchor + 3)
        return false;
    const std::size_t first_insertion = locus.insertion1(random);
    const std::size_t second_insertion = locus.insertion2(random);
    const std::size_t before_d = v.end - v.gene->anchor + first_insertion;
    const std::size_t length = before_d + d.size() + second_insertion + j.gene->anchor + 3 - j.begin;
    if (length % 3 != 0 || length / 3 >= locus.length_survival.size()) return false;
    const double frame_survival = d.size() > 0 ? d.gene->frame_survival[(before_d + 2 * d.begin) % 3] : 1;
    if (random.uniform() >= locus.length_survival[length / 3] * frame_survival) return false;

    std::string& bases = chain.sequence.bases;
    bases.clear();
    chain.v = append_piece(v, bases);
    append_insertion(locus, first_insertion, random, bases);
    chain.d = append_piece(d, bases);
    append_insertion(locus, second_insertion, random, bases);
    chain.j = append_piece(j, bases);
    chain.locus = locus.name;
    chain.sequence.gaps = v.gene->sequence.gaps;
    chain.junction_start = v.gene->anchor;
    chain.junction_length = length;
    return !has_stop(std::string_view(bases).substr(chain.junction_start, length));
}

}  // namespace

void recombine(const Locus& locus, Random random, Chain& chain) {
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        if (try_recombine(locus, random, chain)) return;
    }
    throw std::invalid_argument("these genes almost never give a productive junction of this length");
}

}  // namespace clonelink::simulation
