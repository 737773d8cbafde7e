// Junctions and CDR3s as amino acids.
#pragma once

#include <vector>

#include "clones/alphabet.hpp"
#include "core/strings.hpp"
#include "core/workers.hpp"

namespace clonelink {

struct ResidueSource {
    Strings texts;
    Reading reading;  // of residues or of codons
};

// For each row, the upper-case residues from the first source that has some: a text that is not missing, holds no
// foreign letter and, if it is bases, is in frame. A residue that is not certain becomes X.
OwnedStrings read_residues(const std::vector<ResidueSource>& sources, const Workers& workers);

}  // namespace clonelink
