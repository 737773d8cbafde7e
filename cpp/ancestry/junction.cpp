#include "ancestry/junction.hpp"

#include <numeric>

#include "ancestry/diagonals.hpp"
#include "core/bases.hpp"

namespace clonelink::ancestry {
namespace {

constexpr double kOtherAllele =
    0.001;  // the chance of each other base where the subject's allele is not the listed one
// A D gene at a shift that has a smaller share of the probability counts as inserted bases.
constexpr double kNegligible = 1e-4;

using Chances = std::array<double, 4>;

unsigned likeliest(const Chances& chances) {
    return std::max_element(chances.begin(), chances.end()) - chances.begin();
}

// The weight of an insertion and all that follows it, from each boundary that one of these genes can reach.
Weights insert_before(const Weights& after, const Lengths& insertion, const std::vector<GeneEnd>& genes) {
    std::size_t reach = 0;
    for (const GeneEnd& gene : genes) reach = std::max(reach, gene.bases.size());
    Weights before(after.size());
    for (std::size_t length = 0; length < after.size(); ++length) {
        const std::size_t starts = std::min(reach + 1, after.size() - length);
        const double chance = insertion[length];
        for (std::size_t start = 0; start < starts; ++start) before[start] += chance * after[start + length];
    }
    return before;
}

Weights padded(const Weights& weights) {
    Weights longer(weights.size() + 2 * kLanes);
    std::copy(weights.begin(), weights.end(), longer.begin() + kLanes);
    return longer;
}

// All weights are odds against the same bases being inserted, so an inserted base has weight 1.
class Inference {
public:
    Inference(const Evidence& evidence, const Recombination& model)
        : evidence_(evidence), size_(evidence.size()), if_inserted_(size_), templated_(size_) {
        for (auto& odds : odds_) odds.assign(size_ + 2 * kLanes, 0);
        std::fill_n(&odds_[kUnknown][kLanes], size_, 1);
        for (std::size_t at = 0; at < size_; ++at) {
            const Chances& prior = model.base_after[at == 0 ? 0 : likeliest(evidence[at - 1])];
            const double any = std::accumulate(evidence[at].begin(), evidence[at].end(), 0.0);
            const double inserted = std::inner_product(prior.begin(), prior.end(), evidence[at].begin(), 0.0);
            for (std::size_t base = 0; base < 4; ++base) {
                const double as_listed = (1 - 4 * kOtherAllele) * evidence[at][base];
                odds_[base][kLanes + at] = (as_listed + kOtherAllele * any) / inserted;
                if_inserted_[at][base] = prior[base] * evidence[at][base] / inserted;
            }
        }
    }

    // By the number of bases that the gene gives.
    Weights ends(const std::vector<GeneEnd>& genes, bool is_v) const {
        Weights weights(size_ + 1);
        for (const GeneEnd& gene : genes) {
            const Weights own = end_weights(gene, is_v);
            for (std::size_t kept = 0; kept < own.size(); ++kept) weights[kept] += own[kept];
        }
        return weights;
    }

    // `rest` weighs all that follows each number of kept bases. Returns how many bases are more likely than not the
    // gene's.
    std::size_t credit_ends(const std::vector<GeneEnd>& genes, bool is_v, const Weights& rest, double total) {
        Weights from_gene(size_);
        for (const GeneEnd& gene : genes) {
            const Weights own = end_weights(gene, is_v);
            double reaching = 0;
            for (std::size_t kept = own.size() - 1; kept > 0; --kept) {
                reaching += own[kept] * rest[kept] / total;
                from_gene[kept - 1] += reaching;
                templated_[is_v ? kept - 1 : size_ - kept][code_of(gene.bases[kept - 1])] += reaching;
            }
        }
        return std::find_if(from_gene.begin(), from_gene.end(), [](double p) { return p < 0.5; }) - from_gene.begin();
    }

    // Appends the weight of all stories that have this gene, for each shift from 1 - its size. Returns their sum.
    double weigh_d(const DGene& gene, const Weights& padded_before, const Weights& padded_after,
                   Weights& weights) const {
        std::array<const double*, 5> odds{};
        for (std::size_t base = 0; base < odds.size(); ++base) odds[base] = &odds_[base][kLanes];
        const auto size = static_cast<std::ptrdiff_t>(size_), length = static_cast<std::ptrdiff_t>(gene.codes.size());
        const std::size_t first = weights.size(), shifts = size + length - 1;
        weights.resize(first + shifts + kLanes);  // the spare ones stay 0
        weigh_diagonals({size, length, &padded_before[kLanes], &padded_after[kLanes + 1], odds.data(),
                         gene.codes.data(), gene.enter.data(), gene.leave.data()},
                        &weights[first]);
        const std::array<double, 3> passing{gene.passing(1 - length), gene.passing(2 - length),
                                            gene.passing(3 - length)};
        std::array<double, 3> sums{};
        for (std::size_t at = first; at < first + shifts; at += 3) {
            for (std::size_t phase = 0; phase < 3; ++phase) sums[phase] += weights[at + phase] *= passing[phase];
        }
        weights.resize(first + shifts);
        return sums[0] + sums[1] + sums[2];
    }

    // Forwards and backwards along one gene at one shift. Adds to the weights of all that precedes a D gene's end at
    // each boundary, and of all that follows its start.
    void credit_d(const DGene& gene, std::ptrdiff_t shift, const Weights& before, const Weights& after, double total,
                  Weights& to_end, Weights& from_start) {
        const auto length = static_cast<std::ptrdiff_t>(gene.codes.size());
        const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(0, -shift);
        const std::ptrdiff_t end = std::min(length, static_cast<std::ptrdiff_t>(size_) - shift);
        const double passing = gene.passing(shift), scale = 1 / total;
        forward_.resize(length);
        double inside = 0;
        for (std::ptrdiff_t used = begin; used < end; ++used) {
            const std::size_t at = shift + used;
            forward_[used] = inside = (inside + before[at] * gene.enter[used] * passing) * odds(gene.codes[used], at);
            to_end[at + 1] += inside * gene.leave[used];
        }
        double later = 0;
        for (std::ptrdiff_t used = end - 1; used >= begin; --used) {
            const std::size_t at = shift + used;
            const double rest = later + gene.leave[used] * after[at + 1];
            templated_[at][gene.codes[used]] += forward_[used] * rest * scale;
            later = rest * odds(gene.codes[used], at);
            from_start[at] += later * gene.enter[used] * passing;
        }
    }

    Chances posterior(std::size_t at) const {
        const auto& templated = templated_[at];
        const double inserted = std::max(0.0, 1 - std::accumulate(templated.begin(), templated.begin() + 4, 0.0));
        Chances chances{};
        const Chances& evidence = evidence_[at];
        const double any = std::accumulate(evidence.begin(), evidence.end(), 0.0);
        double other_allele = 0;
        for (std::size_t base = 0; base < 4; ++base) {
            const double as_listed = (1 - 4 * kOtherAllele) * evidence[base];
            const double share = templated[base] / (as_listed + kOtherAllele * any);
            chances[base] = share * as_listed + inserted * if_inserted_[at][base];
            other_allele += share * kOtherAllele;
        }
        for (std::size_t base = 0; base < 4; ++base) chances[base] += other_allele * evidence[base];
        return chances;
    }

private:
    double odds(std::size_t base, std::size_t at) const { return odds_[base][kLanes + at]; }

    Weights end_weights(const GeneEnd& gene, bool is_v) const {
        Weights weights(std::min(gene.bases.size(), size_) + 1);
        double product = gene.chance;
        for (std::size_t kept = 0; kept < weights.size(); ++kept) {
            if (kept > 0) product *= odds(code_of(gene.bases[kept - 1]), is_v ? kept - 1 : size_ - kept);
            weights[kept] = product * (*gene.trim)[gene.bases.size() - kept];
        }
        return weights;
    }

    const Evidence& evidence_;
    std::size_t size_;
    std::array<Weights, 5> odds_;  // of each base, or N, at each place; padded
    std::vector<Chances> if_inserted_;
    std::vector<std::array<double, 5>> templated_;  // the probability that a gene gave each base, or N
    Weights forward_;
};

double dot(const Weights& a, const Weights& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

// A naive cell made a receptor, so a stop that the descendants do not have gives way to the next likeliest codon.
void avoid_stops(std::string& bases, const std::vector<Chances>& posteriors, const Evidence& evidence) {
    for (std::size_t start = 0; start + 3 <= bases.size(); start += 3) {
        std::array<char, 3> codon{};
        for (std::size_t at = 0; at < 3; ++at) codon[at] = "ACGT"[likeliest(evidence[start + at])];
        if (amino_acid(&bases[start]) != '*' || amino_acid(codon.data()) == '*') continue;
        double best = -1;
        for (std::size_t code = 0; code < 64; ++code) {
            codon = {"ACGT"[code / 16], "ACGT"[code / 4 % 4], "ACGT"[code % 4]};
            const double chance =
                posteriors[start][code / 16] * posteriors[start + 1][code / 4 % 4] * posteriors[start + 2][code % 4];
            if (chance <= best || amino_acid(codon.data()) == '*') continue;
            best = chance;
            bases.replace(start, 3, codon.data(), 3);
        }
    }
}

}  // namespace

NaiveJunction infer_junction(const Evidence& evidence, const std::vector<GeneEnd>& v, const std::vector<GeneEnd>& j,
                             const std::vector<DGene>& extra_d, const Recombination& model) {
    Inference inference(evidence, model);
    const Weights before_d = insert_after(inference.ends(v, true), model.insertion1);
    const Weights after_d = flipped(insert_after(inference.ends(j, false), model.insertion2));

    std::vector<const DGene*> d_genes;
    for (const auto* genes : {&model.d_genes, &extra_d}) {
        for (const DGene& gene : *genes) d_genes.push_back(&gene);
    }
    const Weights padded_before = padded(before_d), padded_after = padded(after_d);
    Weights d_weights;
    d_weights.reserve(d_genes.size() * (evidence.size() + 3 * kLanes));
    Weights of_genes;
    of_genes.reserve(d_genes.size());
    for (const DGene* gene : d_genes)
        of_genes.push_back(inference.weigh_d(*gene, padded_before, padded_after, d_weights));
    const double total = std::accumulate(of_genes.begin(), of_genes.end(), model.without_d * dot(before_d, after_d));

    Weights to_d_end = before_d, from_d_start = after_d;
    for (double& weight : to_d_end) weight *= model.without_d;
    for (double& weight : from_d_start) weight *= model.without_d;
    const double* weights = d_weights.data();
    const auto size = static_cast<std::ptrdiff_t>(evidence.size());
    for (std::size_t index = 0; index < d_genes.size(); ++index) {
        const auto first = 1 - static_cast<std::ptrdiff_t>(d_genes[index]->codes.size());
        for (auto shift = first; shift < size && of_genes[index] >= kNegligible * total; ++shift) {
            if (weights[shift - first] < kNegligible * total) continue;
            inference.credit_d(*d_genes[index], shift, before_d, after_d, total, to_d_end, from_d_start);
        }
        weights += size - first;
    }

    NaiveJunction naive;
    const Weights after_v = insert_before(from_d_start, model.insertion1, v);
    const Weights before_j = insert_before(flipped(to_d_end), model.insertion2, j);
    naive.from_v = inference.credit_ends(v, true, after_v, dot(before_d, from_d_start));
    naive.from_j = inference.credit_ends(j, false, before_j, dot(to_d_end, after_d));
    naive.from_j = std::min(naive.from_j, evidence.size() - naive.from_v);

    std::vector<Chances> posteriors;
    posteriors.reserve(evidence.size());
    naive.certainty.reserve(evidence.size());
    for (std::size_t at = 0; at < evidence.size(); ++at) {
        posteriors.push_back(inference.posterior(at));
        naive.bases += "ACGT"[likeliest(posteriors.back())];
    }
    if (evidence.size() % 3 == 0) avoid_stops(naive.bases, posteriors, evidence);
    for (std::size_t at = 0; at < evidence.size(); ++at) {
        naive.certainty.push_back(std::min(1.0, posteriors[at][code_of(naive.bases[at])]));
    }
    return naive;
}

}  // namespace clonelink::ancestry
