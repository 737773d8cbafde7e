#include "annotation/loops/body.hpp"

namespace clonelink {

const AlignmentLoops kAvx2AlignmentLoops = kTheseLoops;

}  // namespace clonelink
