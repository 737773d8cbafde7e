// A simulated repertoire in which every cell is a function of the seed and its own number. So any range of rows can be
// made alone, on any thread, and memory does not grow with the repertoire.
#pragma once

#include <string>
#include <vector>

#include "core/workers.hpp"
#include "simulation/airr_row.hpp"
#include "simulation/flaws.hpp"
#include "simulation/lineage.hpp"
#include "simulation/mutate.hpp"
#include "simulation/recombine.hpp"

namespace clonelink::simulation {

// An observed heavy chain to use as the root of a clone.
struct NaiveChain {
    std::string v_call, j_call;
    GappedSequence sequence;
    std::size_t junction_start, junction_length;
};

struct Design {
    std::uint64_t seed = 0;
    std::uint32_t subjects = 1;
    std::uint32_t samples = 1;
    std::uint64_t cells = 0;        // in all subjects
    std::uint64_t naive_cells = 0;  // of those, unmutated cells with no relatives
    Columns columns;
    Discrete extra_copies;

    Locus heavy;
    std::vector<NaiveChain> naive_pool;  // replaces `heavy` if not empty
    std::vector<Locus> light;            // used if columns.cells
    Discrete light_usage;
    double light_mutation_share = 0;  // light-chain mutations for each one in the heavy chain

    Discrete extra_members;    // a clone's size, less one
    double mutation_load = 0;  // expected mutations for each base
    double divergence = 0;
    Forest forest;  // replaces the three above if not empty

    Flaws flaws;
};

class Simulator {
public:
    Simulator(Design design, Mutator mutator, const Workers& workers);

    std::uint64_t cells() const { return design_.cells; }
    std::uint64_t clones() const { return clones_; }
    std::string header() const { return airr_header(design_.columns); }

    // The table's lines for cells [begin, end): one for each cell, or two with light chains.
    std::string rows(std::uint64_t begin, std::uint64_t end, const Workers& workers) const;

private:
    // Clones of one subject, size and tree, side by side in the order before shuffling.
    struct Run {
        std::uint64_t first_cell, first_clone;
        std::uint32_t size, tree;
        bool naive;
    };
    struct Member {
        const Run* run;
        std::uint64_t clone;
        std::uint32_t number, subject;
    };

    void plan_subject(std::uint32_t subject, std::uint64_t& trees_used, const Workers& workers);
    std::uint64_t first_cell(std::uint32_t subject) const { return design_.cells * subject / design_.subjects; }
    Member member_at(std::uint64_t cell) const;
    void make_heavy_root(std::uint64_t clone, Chain& chain) const;
    void trace(const Member& member, std::size_t bases, Path& path) const;
    void mutate_along(const Path& path, const Random& branches, double share, Chain& chain) const;
    void add_indels(const Path& path, std::uint64_t clone, Chain& chain) const;

    Design design_;
    Mutator mutator_;
    Miscaller miscaller_;
    Random random_;
    std::vector<Run> runs_;
    std::uint64_t clones_ = 0;
};

}  // namespace clonelink::simulation
