// What changes of bases mean for the protein, by region and in IMGT's numbering.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/numbering.hpp"

namespace clonelink::ancestry {

// Substitutions outside the junction. Each is judged alone, in the germline's codon.
struct Substitutions {
    std::int32_t cdr_replacing = 0, cdr_silent = 0, framework_replacing = 0, framework_silent = 0;

    // Both flanks are read outwards, and a read has one letter for each site. A V flank has a `layout` as in
    // annotation/numbering.hpp; without one, all of it counts as framework.
    void add_v(std::string_view read, std::string_view germline, std::string_view layout);
    void add_j(std::string_view read, std::string_view germline);
};

// IMGT's name for each codon of a chain, such as 31 or 112.1, from the V gene's first whole one.
class Numbering {
public:
    Numbering() = default;
    Numbering(std::string_view layout, std::size_t v_sites, std::size_t junction_sites, std::size_t j_sites);

    // As S31N,A57del. Both strings have one letter for each site. Codons with an unknown base are passed over.
    std::string changes(std::string_view before, std::string_view after) const;

private:
    std::vector<ImgtNumber> codons_;  // none if the V gene resembles no numbered one
    std::size_t first_site_ = 0;
};

}  // namespace clonelink::ancestry
