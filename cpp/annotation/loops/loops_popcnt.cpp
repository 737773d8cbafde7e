#include "annotation/loops/body.hpp"

namespace clonelink {

const AlignmentLoops kPopcntAlignmentLoops = kTheseLoops;

}  // namespace clonelink
