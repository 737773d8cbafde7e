// What a row's result says, as the text of AIRR columns. The row must have an alignment.
#pragma once

#include <string>
#include <string_view>

#include "ancestry/clones.hpp"

namespace clonelink::ancestry {

std::string sequence_alignment(const RowResult& row);
std::string naive_alignment(const RowResult& row);
std::string masked_germline(const RowResult& row);  // with N for all but the V and J genes
std::string plain_sequence(const RowResult& row);
std::string productive_flag(const RowResult& row);  // T if it is in frame and has no stop
inline std::string node_name(const RowResult& row) { return row.node_name; }
inline std::string residue_changes(const RowResult& row) { return row.residue_changes; }

// Where in the whole read the row's alignment starts, from 1. That is 1 if the read does not show it.
std::int32_t start_in(const RowResult& row, std::string_view sequence);

}  // namespace clonelink::ancestry
