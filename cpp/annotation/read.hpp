// From a sequence as people write it to plain bases.
#pragma once

#include <string>
#include <string_view>

namespace clonelink {

// Whether it has only IUPAC's letters for bases, gaps and spaces.
bool is_dna(std::string_view text);

// In capitals and without gaps or spaces. U is T, and any other letter is N.
std::string bases_of(std::string_view text);

// These two take the letters ACGTN.
std::string complemented(std::string_view bases);
std::string other_strand(std::string_view bases);

}  // namespace clonelink
