// Junctions and CDR3s as amino acids.
#pragma once

#include "clones/alphabet.hpp"
#include "core/strings.hpp"
#include "core/workers.hpp"

namespace clonelink {

// The upper-case residues of each text that is not missing, holds no foreign letter and, if it is bases, is in frame.
// A residue that is not certain becomes X. The reading is of residues or of codons.
OwnedStrings read_residues(const Strings& texts, Reading reading, const Workers& workers);

}  // namespace clonelink
