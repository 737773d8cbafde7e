// Where in a read a V gene might lie, before any alignment. The read runs outwards, which for a V gene is backwards.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/reference.hpp"

namespace clonelink {

class Locator {
public:
    Locator(const Reference& reference, const GenePlaces& v_genes);

    // The junction's edge that most of the read's words agree on. This finds nearly every V gene, at little cost.
    std::optional<int> edge_by_words(std::string_view read) const;

    // The edges at which the read is most like one of the gene families, for a read too mutated to have words left.
    std::vector<int> edges_by_families(std::string_view read) const;

private:
    std::vector<std::uint16_t> word_ends_;  // for each word, the flank's site after it in most genes that have it; or 0
    std::vector<std::string> families_;     // the start of one flank of each
};

}  // namespace clonelink
