#include "clones/scan/scan_loop.hpp"

namespace clonelink {
namespace {

struct ScalarLanes {
    using Vector = std::int32_t;
    static Vector count_bits(Vector word) { return __builtin_popcount(static_cast<unsigned>(word)); }
    static unsigned at_most(Vector a, Vector b) { return a <= b; }
};

}  // namespace

std::size_t scan_popcnt(const Scan& scan, Hit* hits) { return scan_with<ScalarLanes>(scan, hits); }

}  // namespace clonelink
