#include "annotation/loops/body.hpp"

namespace clonelink {

const AlignmentLoops kAvx512AlignmentLoops = kTheseLoops;

}  // namespace clonelink
