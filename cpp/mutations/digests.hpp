// What is kept of each row's alignment as a file is read.
#pragma once

#include <string_view>

#include "core/strings.hpp"
#include "mutations/genotype.hpp"

namespace clonelink {

struct Digesting {
    const Reference& reference;
    bool whole;                        // the packed alignment, and not only its profile
    std::size_t mask_start, mask_end;  // so many bases at each end of a read count as unread
};

// Whose germline an alignment has.
enum class Source : char { file = 'F', reference = 'R', stand_in = 'S' };

// Two columns, which are empty for a row without a usable alignment.
struct Digests {
    OwnedStrings alignments;
    OwnedStrings germlines;  // the Source, and then the germline up to the junction

    // Returns false, and adds nothing, unless the two strings are in step.
    bool add(std::string_view sequence, std::string_view germline, Span junction, Source source, const Digesting& how);
    void add(std::string_view alignment, std::string_view germline) {
        alignments.push_back(alignment), germlines.push_back(germline);
    }
};

GivenGermline read_given_germline(std::string_view digest);

}  // namespace clonelink
