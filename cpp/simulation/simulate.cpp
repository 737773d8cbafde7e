#include "simulation/simulate.hpp"

#include <algorithm>
#include <map>

namespace clonelink::simulation {
namespace {

enum Stream : std::uint8_t {
    sizes,
    cell_order,
    pool_order,
    tree_order,
    heavy_roots,
    light_roots,
    trees,
    heavy_branches,
    light_branches,
    labels,
    indels,
    own_alleles,
    chromosomes,
    miscalls,
    unknown_bases,
};

// An aligner cannot know the unmutated junction, so a method under test must not see it.
void mask_junction(const Chain& chain, std::size_t naive_length, std::string& germline) {
    germline.replace(chain.junction_start, naive_length, chain.junction_length, 'N');
}

}  // namespace

Simulator::Simulator(Design design, Mutator mutator, const Workers& workers)
    : design_(std::move(design)), mutator_(std::move(mutator)), random_(design_.seed) {
    if (design_.flaws.miscalls > 0) miscaller_ = Miscaller(design_.heavy);
    std::uint64_t trees_used = 0;
    for (std::uint32_t subject = 0; subject < design_.subjects; ++subject) plan_subject(subject, trees_used, workers);
    if (!design_.naive_pool.empty() && clones_ > design_.naive_pool.size()) {
        throw TooLarge(std::to_string(clones_) + " clones need a root each, but there are only " +
                       std::to_string(design_.naive_pool.size()) + " usable naive sequences");
    }
}

// Only the number of clones of each shape is kept. Given trees are dealt out in rounds, each once in a round.
void Simulator::plan_subject(std::uint32_t subject, std::uint64_t& trees_used, const Workers& workers) {
    std::uint64_t cell = first_cell(subject);
    const std::uint64_t end = first_cell(subject + 1);
    const auto naive_before = [&](std::uint64_t cells) { return cells * design_.naive_cells / design_.cells; };
    const std::uint64_t naive = naive_before(end) - naive_before(cell);
    const auto add = [&](std::uint32_t size, std::uint32_t tree, bool is_naive, std::uint64_t count) {
        if (count > 0) runs_.push_back({cell, clones_, size, tree, is_naive});
        cell += count * size;
        clones_ += count;
    };
    add(1, 0, true, naive);

    const std::uint32_t tree_count = design_.forest.trees();
    Random random = random_.stream(sizes).stream(subject);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts;
    for (std::uint64_t left = end - cell; left > 0;) {
        workers.check();
        std::uint32_t tree = 0;
        if (tree_count > 0) {
            const Random round = random_.stream(tree_order).stream(trees_used / tree_count);
            tree = static_cast<std::uint32_t>(shuffled(trees_used++ % tree_count, tree_count, round));
        }
        const std::uint32_t whole = tree_count > 0 ? design_.forest.members(tree) : design_.extra_members(random) + 1;
        const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(whole, left));
        ++counts[{size, tree}];
        left -= size;
    }
    for (const auto& [shape, count] : counts) add(shape.first, shape.second, false, count);
}

Simulator::Member Simulator::member_at(std::uint64_t cell) const {
    const auto subject = static_cast<std::uint32_t>(((cell + 1) * design_.subjects - 1) / design_.cells);
    const std::uint64_t first = first_cell(subject);
    const Random order = random_.stream(cell_order).stream(subject);
    const std::uint64_t place = first + shuffled(cell - first, first_cell(subject + 1) - first, order);
    const Run& run = *std::prev(
        std::partition_point(runs_.begin(), runs_.end(), [&](const Run& other) { return other.first_cell <= place; }));
    const std::uint64_t offset = place - run.first_cell;
    return {&run, run.first_clone + offset / run.size, static_cast<std::uint32_t>(offset % run.size), subject};
}

void Simulator::make_heavy_root(std::uint64_t clone, Chain& chain) const {
    const auto& pool = design_.naive_pool;
    if (pool.empty()) return recombine(design_.heavy, random_.stream(heavy_roots).stream(clone), chain);
    const NaiveChain& root = pool[shuffled(clone, pool.size(), random_.stream(pool_order))];
    chain = {design_.heavy.name,  root.sequence,
             root.junction_start, root.junction_length,
             {root.v_call},       {},
             {root.j_call},       {}};
}

void Simulator::trace(const Member& member, std::size_t bases, Path& path) const {
    path.clear();
    if (member.run->naive) return;
    if (design_.forest.trees() > 0) return design_.forest.trace(member.run->tree, member.number, path);
    trace_random_tree(random_.stream(trees).stream(member.clone), member.number,
                      design_.mutation_load * static_cast<double>(bases), design_.divergence, path);
}

void Simulator::mutate_along(const Path& path, const Random& branches, double share, Chain& chain) const {
    for (auto step = path.rbegin(); step != path.rend(); ++step) {
        Random random = branches.stream(step->branch);
        for (std::uint32_t done = 0; done < step->mutations; ++done) {
            if (random.uniform() < share) mutator_.mutate(chain, random);
        }
    }
}

// Indels are inherited like the mutations that they go with, but are placed after them all.
void Simulator::add_indels(const Path& path, std::uint64_t clone, Chain& chain) const {
    const Flaws& flaws = design_.flaws;
    if (flaws.junction_indels + flaws.v_indels == 0) return;
    for (auto step = path.rbegin(); step != path.rend(); ++step) {
        const Random branch = random_.stream(indels).stream(clone).stream(step->branch);
        for (std::uint32_t done = 0; done < step->mutations; ++done) {
            Random random = branch.stream(done);
            if (random.uniform() < flaws.junction_indels) add_junction_indel(chain, random.stream(0));
            if (random.uniform() < flaws.v_indels) add_v_indel(chain, random.stream(1));
        }
    }
}

std::string Simulator::rows(std::uint64_t begin, std::uint64_t end, const Workers& workers) const {
    const Columns columns = design_.columns;
    const std::uint64_t chains = columns.cells ? 2 : 1;
    std::string text;
    text.reserve((end - begin) * chains * (columns.sequences ? 1450 : 230));
    Chain chain;
    Origin origin;
    const Flaws& flaws = design_.flaws;
    Path path;
    for (std::uint64_t cell = begin; cell < end; ++cell) {
        workers.check();
        const Member member = member_at(cell);
        Random random = random_.stream(labels).stream(cell);
        RowLabels row{cell * chains, cell, member.clone, member.subject, random.below(design_.samples), 0};
        const auto finish = [&](Stream branches, double share) {
            const bool is_heavy = branches == heavy_branches;
            origin.germline = chain.sequence.bases;
            origin.naive_junction.assign(origin.germline, chain.junction_start, chain.junction_length);
            chain.v_indels.clear();
            if (flaws.own_alleles > 0) {
                add_own_allele(chain, flaws.own_alleles, random_.stream(own_alleles).stream(member.subject),
                               random_.stream(chromosomes).stream(2 * member.clone + is_heavy));
            }
            mutate_along(path, random_.stream(branches).stream(member.clone), share, chain);
            if (is_heavy) add_indels(path, member.clone, chain);
            mask_junction(chain, origin.naive_junction.size(), origin.germline);
            if (is_heavy && flaws.miscalls > 0) {
                miscaller_.miscall(chain, origin.germline, flaws.miscalls, random_.stream(miscalls).stream(cell));
            }
            if (flaws.unknown_bases > 0) {
                add_unknown_bases(chain, flaws.unknown_bases, random_.stream(unknown_bases).stream(row.row));
            }
            row.extra_copies = design_.extra_copies(random);
            append_airr_row(chain, origin, row, columns, text);
            ++row.row;
        };
        make_heavy_root(member.clone, chain);
        trace(member, chain.sequence.bases.size(), path);
        finish(heavy_branches, 1);
        if (!columns.cells) continue;
        Random light = random_.stream(light_roots).stream(member.clone);
        const Locus& locus = design_.light[design_.light_usage(light)];
        recombine(locus, light, chain);
        finish(light_branches, design_.light_mutation_share);
    }
    return text;
}

}  // namespace clonelink::simulation
