// The inner loops: one junction against many. They are compiled once for each instruction set, so this
// header holds plain data only.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clonelink {

// Every array that a scan reads or writes has this many spare elements at its end.
constexpr std::size_t kScanPadding = 16;

// Bit b of plane p in word w of an item is bit p of its symbol 32 w + b, at data[(w * planes + p) * stride + item].
struct Planes {
    const std::uint32_t* data;
    std::size_t stride, words;
    std::size_t bits;  // planes that hold the symbol: 2 for bases, 5 for residues
    bool masked;       // one more plane marks the unambiguous places; only those can mismatch
};

struct Hit {
    std::int32_t column, mismatches;
};

// Compares the item `query` with the items first + column, for the columns from `begin` to `end`. A column is a hit if
// its label differs from the query's, and its mismatches are within the query's limit or its own.
struct Scan {
    Planes planes;
    std::size_t query, first, begin, end;
    std::int32_t limit, label;
    const std::int32_t* limits;
    const std::int32_t* labels;
};

constexpr std::size_t kSliceColumns = 512, kSliceWords = kSliceColumns / 64;
constexpr std::size_t kSieveStep = 8;
constexpr std::int32_t kLargestSieveLimit = 63;

// One bit for each of many columns.
struct alignas(64) Slice {
    std::uint64_t words[kSliceWords];  // NOLINT(*-c-arrays): std::array would be shared with baseline code
};

// Each row picks some slices, and for each column it is counted how many of those have its bit. That takes a few
// instructions for a whole slice, but tells only on which side of the limit a count lies.
struct Sieve {
    const Slice* slices;
    const std::uint16_t* picks;  // row r has those from starts[r] up to starts[r + 1]: a multiple of kSieveStep
    const std::size_t* starts;
    std::int32_t limit;  // from 0 to kLargestSieveLimit
    bool keep_above;     // the columns whose count is above the limit pass, instead of the others
};

constexpr std::size_t kCostBlock = 64;
constexpr std::uint8_t kUnknownBase = 128;

struct CostPlace {
    std::uint32_t costs;  // a byte for becoming A, C, G and T
    std::uint8_t base;
};

// Sums byte costs, in both directions, between one junction and blocks of columns. For each place, a block has five
// runs of kCostBlock bytes: the four costs, then the bases. A run's even bytes are the first half of its columns.
struct CostScan {
    const CostPlace* query;
    std::size_t length;
    const std::uint8_t* columns;
    std::size_t blocks;
    bool cheaper_direction;  // count that one twice
};

struct ScanLoops {
    // Returns the number of hits, which come in column order.
    std::size_t (*scan)(const Scan& scan, Hit* hits);
    // Each of `count` rows has a slice of its open columns. Closes those that do not pass, moves the rows that still
    // have one to the front, and returns their number.
    std::size_t (*sieve)(const Sieve& sieve, std::int32_t* rows, Slice* open, std::size_t count);
    void (*cost_scan)(const CostScan& scan, std::int16_t* sums);
};

// The loops for simd_level().
const ScanLoops& scan_loops();

extern const ScanLoops kAvx2ScanLoops, kAvx512ScanLoops;
std::size_t scan_popcnt(const Scan& scan, Hit* hits);  // the other two loops count no bits

}  // namespace clonelink
