// From a read to its genes.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "annotation/locator.hpp"
#include "annotation/locus.hpp"

namespace clonelink {

class Annotator {
public:
    // The reference, of which the loci name some genes, must outlive this.
    Annotator(const Reference& reference, std::vector<LocusGenes> loci, const std::vector<double>& mutation_rates);

    // The text may have small letters, U, gaps and spaces. Safe from any thread. A text that was seen lately is not
    // aligned again.
    std::shared_ptr<const Annotation> annotate(std::string_view text, const AlleleOdds& alleles = {});

    const Reference& reference() const { return reference_; }

private:
    struct Placed {
        VMatch match;
        bool is_reversed = false;
        int score = 0;
    };
    Placed place_v(std::string_view bases) const;
    Annotation annotate_anew(std::string_view text, const AlleleOdds& alleles) const;

    // A text and its subject are known by two independent hashes, which two of them share once in 10^38 pairs.
    struct Remembered {
        std::pair<std::uint64_t, std::uint64_t> hashes;
        std::shared_ptr<const Annotation> annotation;
    };

    const Reference& reference_;
    MutationOdds mutation_;
    GenePlaces v_genes_;
    Locator locator_;
    std::map<int, Locus> loci_;
    std::vector<Remembered> remembered_;
    std::array<std::mutex, 64> locks_;
};

}  // namespace clonelink
