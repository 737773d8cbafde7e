#pragma once

#include "annotation/flanks.hpp"
#include "bindings/common.hpp"

namespace clonelink::bindings {

// Lets a kernel call a Python function from (read, germline) to the two with gaps. `align` must outlive the result.
GapAligner as_gap_aligner(py::handle align);

}  // namespace clonelink::bindings
