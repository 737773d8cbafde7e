#include "annotation/aligner.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "annotation/loops/loops.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kMostDiagonals = 8;
constexpr int kCheapestGap = gap_cost(3);
// The scores would clip an end in which half of the bases are mutated. With this share of matches it is kept.
constexpr double kLeastOfMutatedEnd = 0.47;
constexpr int kCrowdMargin = 20;  // bases; the crowding shows only some way past its indel
constexpr int kNever = -1'000'000;

int size_of(std::string_view text) { return static_cast<int>(text.size()); }

// Calls visit(begin, end) for each part of the gene in which mismatches crowd on this diagonal, with a margin.
template <class Visit>
void for_each_crowd(std::string_view read, std::string_view gene, int diagonal, Visit&& visit) {
    const int last = std::min(size_of(gene), size_of(read) - diagonal);
    int crowding = 0, begin = 0, end = 0;
    for (int site = std::max(-diagonal, 0); site < last; ++site) {
        crowding = std::max(crowding + (read[site + diagonal] == gene[site] ? -kCrowdingMatch : kCrowdingMismatch), 0);
        if (crowding < kCrowding) continue;
        crowding = kCrowding;
        if (site - kCrowdMargin > end) {
            if (begin < end) visit(begin, end);
            begin = site - kCrowdMargin;
        }
        end = site + kCrowdMargin;
    }
    if (begin < end) visit(begin, end);
}

// The given diagonal, and then the most promising ones around it.
std::vector<int> worthwhile_diagonals(std::string_view read, std::string_view gene, int diagonal) {
    const int first = diagonal - kStretchLanes / 2;
    std::array<std::uint8_t, kStretchLanes> best{};
    for_each_crowd(read, gene, diagonal, [&](int begin, int end) {  // no gap can pay elsewhere
        raise_stretches(read, gene.substr(begin, end - begin), first + begin, best.data());
    });
    std::vector<int> found;
    found.reserve(kMostDiagonals);
    found.push_back(diagonal);
    for (int lane = 1; lane < kStretchLanes; ++lane) {
        if (best[lane] >= kCheapestGap && first + lane != diagonal) found.push_back(first + lane);
    }
    if (found.size() > kMostDiagonals) {
        std::stable_sort(found.begin() + 1, found.end(),
                         [&](int a, int b) { return best[a - first] > best[b - first]; });
        found.resize(kMostDiagonals);
    }
    return found;
}

// A cell is a diagonal, once some bases of the gene are used.
class Cells {
public:
    Cells(std::string_view read, std::string_view gene, std::vector<int> diagonals, int trimmable)
        : read_(read),
          gene_(gene),
          diagonals_(std::move(diagonals)),
          trimmable_(trimmable),
          cells_((gene.size() + 1) * diagonals_.size(), {kNever, kStarted}) {}

    Path best_path() {
        if (trimmable_ == kAnchored) cell(0, 0).score = 0;
        for (int site = 0; site < size_of(gene_); ++site) {
            if (diagonals_.size() > 1 && site >= trimmable_) open_gaps(site);
            for (std::size_t lane = 0; lane < diagonals_.size(); ++lane) step(site, lane);
        }
        return traced();
    }

private:
    static constexpr int kStarted = -1, kStepped = -2;
    struct Cell {
        int score;
        int source;  // one of the two above, or the lane that a gap came from
    };

    Cell& cell(int site, std::size_t lane) { return cells_[site * diagonals_.size() + lane]; }

    // A gap is never worse for coming a base later, so it need only open where a run of matches ends. Nor can it pay on
    // a lane that is a whole gap behind another.
    void open_gaps(int site) {
        int leading = kNever;
        for (std::size_t lane = 0; lane < diagonals_.size(); ++lane)
            leading = std::max(leading, cell(site, lane).score);
        for (std::size_t lane = 0; lane < diagonals_.size(); ++lane) {
            const int score = cell(site, lane).score, at = site + diagonals_[lane];
            if (score + kCheapestGap <= leading || score == kNever || at >= size_of(read_) || read_[at] == gene_[site])
                continue;
            for (std::size_t other = 0; other < diagonals_.size(); ++other) {
                const int length = diagonals_[other] - diagonals_[lane], resumed = site + std::max(-length, 0);
                if (length == 0 || resumed >= size_of(gene_)) continue;
                const int after = score - gap_cost(std::abs(length));
                if (after > cell(resumed, other).score) cell(resumed, other) = {after, static_cast<int>(lane)};
            }
        }
    }

    // Pairs the gene's base with the read's. The path may start before that pair, and end after it.
    void step(int site, std::size_t lane) {
        const int at = site + diagonals_[lane];
        if (at < 0 || at >= size_of(read_)) return;
        Cell& before = cell(site, lane);
        const int fresh = trimmable_ == kAnchored ? kNever : site <= trimmable_ || at == 0 ? 0 : -kClipCost;
        if (fresh > before.score) before = {fresh, kStarted};
        if (before.score == kNever) return;
        const char own = read_[at], original = gene_[site];
        const int score = before.score + (own == 'N' || original == 'N' ? 0
                                          : own == original             ? kMatchScore
                                                                        : -kMismatchCost);
        Cell& after = cell(site + 1, lane);
        if (score < after.score) return;
        after = {score, kStepped};
        const int ended = score - (site + 1 == size_of(gene_) || at + 1 == size_of(read_) ? 0 : kClipCost);
        if (ended >= best_) best_ = ended, end_ = site + 1, end_lane_ = lane;
    }

    Path traced() {
        Path path{0, end_, end_, {}};
        std::size_t lane = end_lane_;
        for (int source = 0; (source = cell(path.begin, lane).source) != kStarted;) {
            if (source == kStepped) {
                --path.begin;
                continue;
            }
            const int length = diagonals_[lane] - diagonals_[source];
            path.begin -= std::max(-length, 0), lane = source;
            path.gaps.insert(path.gaps.begin(), {path.begin, length});
        }
        path.diagonal = diagonals_[lane];
        return path;
    }

    std::string_view read_, gene_;
    std::vector<int> diagonals_;
    int trimmable_;
    std::vector<Cell> cells_;
    int best_ = -kClipCost, end_ = 0;
    std::size_t end_lane_ = 0;
};

}  // namespace

int Path::read_at(int site) const {
    int shift = diagonal;
    for (const Gap& gap : gaps) {
        if (site >= gap.at) shift += std::max(gap.length, gap.at - site);
    }
    return site + shift;
}

int Path::gaps_cost() const {
    int cost = 0;
    for (const Gap& gap : gaps) cost += gap_cost(std::abs(gap.length));
    return cost;
}

Path Path::within(std::size_t gene_size, std::size_t read_size) const {
    Path kept{diagonal, std::max(begin, -diagonal), std::min(end, static_cast<int>(gene_size)), {}};
    int shift = diagonal;
    for (const Gap& gap : gaps) {
        const int resumed = gap.at + std::max(-gap.length, 0);
        if (resumed >= kept.end) {
            kept.end = std::min(kept.end, gap.at);
            break;
        }
        kept.gaps.push_back(gap), shift += gap.length;
    }
    kept.end = std::max(kept.begin, std::min(kept.end, static_cast<int>(read_size) - shift));
    return kept;
}

Path Path::from(int site) const {
    Path rest{diagonal + site, std::max(begin - site, 0), std::max(end - site, 0), gaps};
    for (Gap& gap : rest.gaps) gap.at -= site;
    return rest;
}

Path Path::mirrored(std::size_t gene_size, std::size_t read_size) const {
    const auto genes = static_cast<int>(gene_size), reads = static_cast<int>(read_size);
    Path turned{(reads - read_end()) - (genes - end), genes - end, genes - begin, {gaps.rbegin(), gaps.rend()}};
    for (Gap& gap : turned.gaps) gap.at = genes - gap.at - std::max(-gap.length, 0);
    return turned;
}

Path align(std::string_view read, std::string_view gene, int diagonal, int trimmable) {
    Path path = Cells(read, gene, worthwhile_diagonals(read, gene, diagonal), trimmable).best_path();
    if (path.empty()) return path;
    const std::string_view own = read.substr(path.read_end()), original = gene.substr(path.end);
    const int rest = std::min(size_of(own), size_of(original));
    const int matches =
        std::inner_product(own.begin(), own.begin() + rest, original.begin(), 0, std::plus<>(), std::equal_to<>());
    if (matches >= kLeastOfMutatedEnd * rest) path.end += rest;
    return path;
}

std::string in_step(std::string_view read, const Path& path) {
    std::string letters(path.end, 'N');
    if (path.empty()) return letters;
    path.for_each_block([&](Block block) { read.copy(letters.data() + block.gene, block.length, block.read); });
    return letters;
}

void append_columns(std::string_view read, std::string_view gene, const Path& path, std::string& of_read,
                    std::string& of_gene) {
    if (path.empty()) return;
    int at = path.read_begin(), site = path.begin;
    path.for_each_block([&](Block block) {
        of_read.append(block.gene - site, '-').append(read.substr(at, block.read + block.length - at));
        of_gene.append(block.read - at, '-').append(gene.substr(site, block.gene + block.length - site));
        at = block.read + block.length, site = block.gene + block.length;
    });
}

void raise_stretches(std::string_view read, std::string_view gene, int first, std::uint8_t* best, int match,
                     int mismatch) {
    // Only these bases of the gene face the read on any of the diagonals.
    const int begin = std::max(1 - first - kStretchLanes, 0), end = std::min(size_of(gene), size_of(read) - first);
    if (begin >= end) return;
    thread_local std::string window;  // the read's bases that they face, with nothing that can match around them
    window.assign(end - begin + kStretchLanes, '\0');
    const int start = first + begin, skipped = std::max(-start, 0);
    read.copy(&window[skipped], window.size() - skipped, start + skipped);
    alignment_loops().best_stretches(&gene[begin], end - begin, window.data(), match, mismatch, best);
}

}  // namespace clonelink
