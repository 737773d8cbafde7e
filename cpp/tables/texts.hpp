// Columns of text that are picked from others.
#pragma once

#include <cstdint>
#include <vector>

#include "core/strings.hpp"

namespace clonelink {

// For each row, the text of the first column that has one, without the gaps of an alignment.
OwnedStrings first_without_gaps(const std::vector<Strings>& columns);

// The texts at these places; empty at a place of -1.
OwnedStrings texts_at(const Strings& column, const std::vector<std::int32_t>& places);

}  // namespace clonelink
