// Aligning a read's flanks to their germline, anchored at the junction.
//
// A flank is read outwards from the junction, so the V flank runs backwards. Both strings then start in step, and
// unless the read has an indel they stay so. That case needs no aligner, and it is nearly every read.
#pragma once

#include <string>
#include <string_view>

#include "annotation/aligner.hpp"

namespace clonelink {

// Two strings of one length, in capitals, with - where one has no base.
struct AlignedFlank {
    std::string read, germline;
};

// How far two strings agree without a gap.
struct Agreement {
    std::size_t length = 0;  // of the start that scores best
    int score = 0;           // of that start
    bool broken = false;     // a long stretch after it is out of step
};

Agreement agreement_of(std::string_view read, std::string_view germline);

// The whole germline is kept, and the read has dots where it has ended or no longer resembles it.
AlignedFlank align_flank(std::string_view read, std::string_view germline);

// The same for a path that is known.
AlignedFlank written_out(std::string_view read, std::string_view germline, const Path& path);

std::string reversed(std::string_view text);

}  // namespace clonelink
