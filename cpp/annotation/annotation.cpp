#include "annotation/annotation.hpp"

namespace clonelink {
namespace {

void score(Call& call, std::string_view read) {
    if (!call) return;
    const std::string_view gene = call.genes[0]->bases;
    int matches = 0, compared = 0, gap_columns = 0;
    call.path.for_each_block([&](Block block) {
        const char *own = read.data() + block.read, *original = gene.data() + block.gene;
        for (int at = 0; at < block.length; ++at) {
            const int is_known = static_cast<int>(own[at] != 'N') & static_cast<int>(original[at] != 'N');
            compared += is_known, matches += is_known & static_cast<int>(own[at] == original[at]);
        }
    });
    for (const Gap& gap : call.path.gaps) gap_columns += std::abs(gap.length);
    call.score = kMatchScore * matches - kMismatchCost * (compared - matches) - call.path.gaps_cost();
    call.identity = static_cast<float>(matches) / static_cast<float>(std::max(compared + gap_columns, 1));
}

}  // namespace

bool Call::shifts_frame() const { return (path.read_end() - path.end - path.diagonal) % kCodon != 0; }

int Annotation::first_codon() const {
    const int to_cysteine = v_gene->v_edge() - v.path.begin;
    return v.path.read_begin() + (to_cysteine % kCodon + kCodon) % kCodon;
}

bool Annotation::is_productive() const {
    return has_junction() && is_in_frame() && !has_stop_codon && !v.shifts_frame() && !j.shifts_frame();
}

bool Annotation::is_complete() const {
    if (!j || v.path.begin > v_gene->v_edge() - static_cast<int>(v_gene->flank.size())) return false;
    return j.path.end >= static_cast<int>(j_gene->bases.size() - j_gene->flank.size() % kCodon);
}

void Annotation::judge(std::string_view read) {
    for (Call* call : {&v, &d, &j, &c}) score(*call, read);
    const int begin = std::min(first_codon(), read_end());
    has_stop_codon = has_stop(read.substr(begin, read_end() - begin));
}

}  // namespace clonelink
