#include "clones/likelihood/links.hpp"

#include <atomic>
#include <mutex>
#include <tuple>

#include "clones/connect.hpp"
#include "clones/neighbourhoods.hpp"
#include "core/codes.hpp"
#include "core/places.hpp"

namespace clonelink::likelihood {

namespace {

constexpr std::size_t kQueriesPerTask = 64, kPairsPerTask = 1 << 16;

// The pairs of one class that are worth scoring: those whose junctions alone could reach the lowest odds and, for a
// distant reach, those further apart, up to the class's limit, that share a few mutations. Two cells with light chains
// are scored up to that limit in any case. Items count over all classes.
class Candidates {
public:
    Candidates(const PairModel& model, const Reach& reach, std::size_t index)
        : model_(model),
          sequences_(model.heavy.sequences),
          group_(sequences_.junctions().classes[index]),
          by_mutations_(reach.distant && sequences_.has_mutations()),
          near_(reach.limits[index]),
          far_(near_) {
        narrow(reach.lowest[index]);
    }

    std::int32_t limit() const { return by_mutations_ || model_.light.chain != nullptr ? far_ : near_; }

    // For a pair within that limit.
    bool has(std::size_t a, std::size_t b, std::int32_t mismatches) const {
        if (mismatches <= near_ || (has_light(a) && has_light(b))) return true;
        if (!by_mutations_) return false;
        if (sketches_[a - group_.first_item].most_shared(sketches_[b - group_.first_item]) < kFewestShared)
            return false;
        const Profile &x = *sequences_.profile(a), &y = *sequences_.profile(b);
        int shared = 0;
        for (std::size_t word = 0; word < kWords; ++word) shared += count_bits(x.shared(y, word));
        return shared >= kFewestShared;
    }

    // Before `has`.
    void make_sketches() {
        if (!by_mutations_ || near_ == far_) return;
        sketches_.resize(group_.size);
        for_each_mutated([&](std::size_t item, const Profile& profile) { sketches_[item] = Sketch(profile); });
    }

    std::int32_t near() const { return near_; }

    // The pairs beyond near(), for a large class.
    template <class Run>
    void for_each_distant_sweep(Run&& run) const {
        if (near_ == far_) return;
        run(Sweep{items_where(group_, [&](std::size_t item) { return has_light(group_.first_item + item); }), near_ + 1,
                  far_});
        if (!by_mutations_) return;
        Sweep sharing{{}, near_ + 1, far_, {}, kFewestShared};
        for_each_mutated([&](std::size_t item, const Profile& profile) {
            sharing.items.push_back(static_cast<std::int32_t>(item));
            profile.for_each_change(
                [&](std::size_t change) { sharing.marks.values.push_back(static_cast<std::uint16_t>(1 + change)); });
            sharing.marks.end_list();
        });
        run(sharing);
    }

private:
    static constexpr int kFewestShared = 4;  // hot spots make fewer common among strangers
    static constexpr std::size_t kAhead = 6;

    // Which can make up for any junction.
    bool has_light(std::size_t item) const { return model_.light.chain != nullptr && model_.light.items[item] >= 0; }

    // Calls visit(item within the class, profile) for those that have enough mutations to share.
    template <class Visit>
    void for_each_mutated(Visit&& visit) const {
        for (std::size_t item = 0; item < group_.size; ++item) {
            // A class's rows lie all over the file, so each profile is a cache miss.
            const Profile* coming = sequences_.profile(group_.first_item + std::min(item + kAhead, group_.size - 1));
            if (coming != nullptr) coming->prefetch();
            const Profile* profile = sequences_.profile(group_.first_item + item);
            if (profile != nullptr && profile->mutations >= kFewestShared) visit(item, *profile);
        }
    }

    void narrow(double lowest) {
        double prior = 0, copies = 0;
        std::vector<std::int32_t> pools;  // one, unless an ambiguous J call has joined classes
        for (std::size_t item = group_.first_item; item < group_.first_item + group_.size; ++item) {
            prior = std::max<double>(prior, model_.priors[item]);
            copies = std::max<double>(copies, model_.extra_copies[item]);
            const std::int32_t pool = sequences_.traits(item).pool;
            if (std::find(pools.begin(), pools.end(), pool) == pools.end()) pools.push_back(pool);
        }
        const auto can_reach = [&](std::int32_t pool) {
            const double copy_gain = 1 + copies * model_.copy_weights[near_];
            return prior * prior * copy_gain * model_.heavy.best_junction_ratio(pool, near_) >= lowest;
        };
        while (near_ > 0 && std::none_of(pools.begin(), pools.end(), can_reach)) --near_;
    }

    const PairModel& model_;
    const Sequences& sequences_;
    const JunctionClass& group_;
    bool by_mutations_;
    std::int32_t near_, far_;
    std::vector<Sketch> sketches_;
};

struct Linking {
    const PairModel& model;
    const Sure& sure;
    const Reach& reach;
    const std::vector<std::uint64_t>& order;
    const LinkTuning& tuning;
    const Workers& workers;
    DisjointSets& cores;
};

// Joins one class's sure links, and notes the doubtful ones on the way. Which pairs inside a core are scored depends on
// timing, but every pair between two cores is.
class ClassLinker {
public:
    ClassLinker(const Linking& job, std::size_t index)
        : job_(job),
          index_(index),
          group_(job.model.heavy.sequences.junctions().classes[index]),
          first_(static_cast<std::int32_t>(group_.first_item)),
          candidates_(job.model, job.reach, index),
          in_doubt_(group_.size) {}

    // Returns the doubtful links.
    std::vector<Link> run() {
        connect();
        std::vector<std::int32_t> cores(group_.size + kScanPadding);
        for (std::size_t item = 0; item < group_.size; ++item) cores[item] = job_.cores.find(first_ + item);
        return too_many_to_note_ ? search_again(cores) : best_of_noted(cores);
    }

private:
    void connect() {
        const auto is_sure = [&](std::size_t a, std::size_t b, std::int32_t mismatches) {
            return weigh(first_ + a, first_ + b, mismatches);
        };
        if (group_.size >= job_.tuning.sweep.smallest_swept) {
            connect_near(is_sure);
            return candidates_.for_each_distant_sweep(
                [&](const Sweep& wanted) { run_sweep(wanted, is_sure, job_.cores); });
        }
        candidates_.make_sketches();
        const auto links = [&](std::size_t a, std::size_t b, std::int32_t mismatches) {
            return candidates_.has(first_ + a, first_ + b, mismatches) && is_sure(a, b, mismatches);
        };
        connect_small(group_, candidates_.limit(), links, [](std::size_t) { return false; }, job_.cores, job_.workers);
    }

    void run_sweep(const Sweep& wanted, const Links& links, DisjointSets& sets) const {
        sweep(group_, wanted, links, sets, meter(), job_.workers, job_.tuning.sweep);
    }

    PairMeter& meter() const { return job_.model.heavy.sequences.junctions().meter; }

    void connect_near(const Links& is_sure) {
        const std::int32_t near = candidates_.near();
        Sweep wanted{all_places(group_.size), 0, near};
        if (are_of_few_clones(group_, wanted.items, near)) {
            // Close pairs connect a clone at little cost, and then the others, which are seldom sure, are skipped.
            const std::int32_t close = std::clamp(job_.sure.close[index_], 0, near);
            run_sweep({wanted.items, 0, close}, is_sure, job_.cores);
            wanted.fewest = close + 1;
        } else if (group_.size >= job_.tuning.smallest_listed) {
            ListedPairs& listed = job_.model.heavy.sequences.listed_pairs(index_);
            if (listed.limit >= near) return connect_listed(listed, is_sure);
            listed = connect_and_list(wanted, is_sure);
            return;
        }
        run_sweep(wanted, is_sure, job_.cores);
    }

    // Whether the two are connected afterwards.
    bool connect_pair(std::int32_t a, std::int32_t b, std::int32_t mismatches, const Links& is_sure) const {
        if (job_.cores.find(first_ + a) == job_.cores.find(first_ + b)) return true;
        if (!is_sure(a, b, mismatches)) return false;
        job_.cores.join(first_ + a, first_ + b);
        return true;
    }

    // Lists nothing if the pairs are too many.
    ListedPairs connect_and_list(const Sweep& wanted, const Links& is_sure) const {
        const std::size_t most = job_.tuning.listed_per_item * group_.size;
        ListedPairs listed{wanted.most, {}};
        listed.pairs.reserve(most);  // which takes no memory until it is used, and spares a copy
        std::mutex adding;
        std::atomic<bool> too_many{false};
        // The list needs connected pairs too, so the sweep learns of no connection while there is room.
        DisjointSets skippable(group_.first_item + group_.size);
        const auto visit = [&](std::size_t a, std::size_t b, std::int32_t mismatches) {
            const bool connected = connect_pair(a, b, mismatches, is_sure);
            if (too_many) return connected;
            const std::scoped_lock lock(adding);
            if (listed.pairs.size() < most) {
                listed.pairs.emplace_back(a, b);
            } else {
                too_many = true;
            }
            return false;
        };
        run_sweep(wanted, visit, skippable);
        if (too_many) return {};
        return listed;
    }

    void connect_listed(const ListedPairs& listed, const Links& is_sure) const {
        job_.workers.for_each(listed.pairs.size(), kPairsPerTask, [&](std::size_t at) {
            const auto [a, b] = listed.pairs[at];
            const std::int32_t mismatches = count_mismatches(group_.planes(), a, b);
            if (mismatches <= candidates_.near()) connect_pair(a, b, mismatches, is_sure);
        });
    }

    // Whether the link is sure.
    bool weigh(std::int32_t a, std::int32_t b, std::int32_t mismatches) {
        const double odds = job_.model.odds(a, b, mismatches);
        const bool may_be_sure =
            odds >= job_.sure.at(index_, mismatches) && job_.sure.unclear[a] == job_.sure.unclear[b];
        if (may_be_sure && !job_.model.is_misfit(a, b, mismatches)) return true;
        if (odds >= job_.reach.lowest[index_]) note({a, b, odds});
        return false;
    }

    void note(const Link& link) {
        in_doubt_[link.item - first_].store(true, std::memory_order_relaxed);
        in_doubt_[link.other - first_].store(true, std::memory_order_relaxed);
        if (too_many_to_note_) return;
        const std::scoped_lock lock(noting_);
        noted_.push_back(link);
        if (noted_.size() > job_.tuning.most_noted + group_.size) too_many_to_note_ = true;
    }

    bool may_link(std::int32_t item, std::int32_t other) const {
        return job_.sure.unclear[other] <= job_.sure.unclear[item];
    }

    // Adds the best of one item's links to `kept`. A link may be there twice.
    void keep_best(std::vector<Link>& links, std::vector<Link>& kept) const {
        const auto rank = [&](const Link& link) {
            return std::tuple(job_.sure.unclear[link.other], -link.odds, job_.order[link.other], link.other);
        };
        const auto is_worse = [&](const Link& a, const Link& b) { return rank(b) < rank(a); };
        const std::size_t before = kept.size();
        std::make_heap(links.begin(), links.end(), is_worse);
        for (; !links.empty() && kept.size() - before < job_.reach.most; links.pop_back()) {
            std::pop_heap(links.begin(), links.end(), is_worse);
            if (kept.size() == before || kept.back().other != links.back().other) kept.push_back(links.back());
        }
        links.clear();
    }

    std::vector<Link> best_of_noted(const std::vector<std::int32_t>& cores) const {
        std::vector<Link> offers, own, kept;
        std::vector<std::int32_t> owners;
        for (const Link& link : noted_) {
            if (cores[link.item - first_] == cores[link.other - first_]) continue;
            for (const Link& offer : {link, Link{link.other, link.item, link.odds}}) {
                if (may_link(offer.item, offer.other)) offers.push_back(offer), owners.push_back(offer.item - first_);
            }
        }
        const Groups by_item(owners, group_.size);
        for (std::size_t item = 0; item < group_.size; ++item) {
            std::for_each(by_item.begin(item), by_item.end(item), [&](std::int32_t at) { own.push_back(offers[at]); });
            keep_best(own, kept);
        }
        return kept;
    }

    std::vector<Link> search_again(const std::vector<std::int32_t>& cores) {
        noted_ = std::vector<Link>();
        candidates_.make_sketches();
        const auto queries = items_where(group_, [&](std::size_t item) { return in_doubt_[item].load(); });
        meter().planned += queries.size() * group_.size;
        std::vector<std::vector<Link>> found(queries.size() / kQueriesPerTask + 1);
        job_.workers.for_ranges(queries.size(), kQueriesPerTask, [&](std::size_t begin, std::size_t end) {
            std::vector<Link> own;
            for (std::size_t at = begin; at < end; ++at) {
                job_.workers.check();
                const std::int32_t query = first_ + queries[at];
                const auto offer = [&](std::int32_t other, std::int32_t mismatches) {
                    if (!in_doubt_[other - first_] || !may_link(query, other)) return;
                    if (!candidates_.has(query, other, mismatches)) return;
                    const double odds = job_.model.odds(query, other, mismatches);
                    if (odds >= job_.reach.lowest[index_]) own.push_back({query, other, odds});
                };
                for_each_classmate(group_, query, candidates_.limit(), cores.data(), offer);
                keep_best(own, found[begin / kQueriesPerTask]);
            }
            meter().done += (end - begin) * group_.size;
        });
        return joined(found);
    }

    const Linking& job_;
    std::size_t index_;
    const JunctionClass& group_;
    std::int32_t first_;
    Candidates candidates_;
    std::vector<std::atomic<bool>> in_doubt_;
    std::mutex noting_;
    std::vector<Link> noted_;
    std::atomic<bool> too_many_to_note_{false};
};

}  // namespace

std::vector<Link> joined(const std::vector<std::vector<Link>>& pieces) {
    std::size_t count = 0;
    for (const auto& piece : pieces) count += piece.size();
    std::vector<Link> links;
    links.reserve(count);
    for (const auto& piece : pieces) links.insert(links.end(), piece.begin(), piece.end());
    return links;
}

std::vector<Link> best_link(const PairModel& model, const std::vector<std::int32_t>& queries,
                            const std::vector<std::int32_t>& limits, double enough, const Workers& workers) {
    const Sequences& sequences = model.heavy.sequences;
    const auto own_labels = all_places(sequences.junctions().items + kScanPadding);
    std::vector<std::vector<Link>> found(queries.size());  // none or one for each
    workers.for_each(queries.size(), [&](std::size_t at) {
        const std::int32_t query = queries[at];
        const std::size_t index = sequences.class_of(query);
        const JunctionClass& group = sequences.junctions().classes[index];
        if (group.size < 2) return;
        const auto offer = [&](std::int32_t other, std::int32_t mismatches) {
            if (!found[at].empty() && found[at].front().odds >= enough) return;
            const double odds = model.odds(query, other, mismatches);
            if (found[at].empty() || odds > found[at].front().odds) found[at] = {{query, other, odds}};
        };
        for_each_classmate(group, query, limits[index], &own_labels[group.first_item], offer);
    });
    return joined(found);
}

Linked link(const PairModel& model, const Sure& sure, const Reach& reach, const std::vector<std::uint64_t>& order,
            const Workers& workers, const LinkTuning& tuning) {
    const Junctions& junctions = model.heavy.sequences.junctions();
    DisjointSets cores(junctions.items);
    const Linking job{model, sure, reach, order, tuning, workers, cores};
    std::vector<std::size_t> sizes(junctions.classes.size());
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (reach.limits[index] >= 0) sizes[index] = junctions.classes[index].size;
    }
    std::vector<std::vector<Link>> doubtful(sizes.size());
    largest_first(sizes, workers, [&](std::size_t index) { doubtful[index] = ClassLinker(job, index).run(); });
    return {cores.roots(), joined(doubtful)};
}

}  // namespace clonelink::likelihood
