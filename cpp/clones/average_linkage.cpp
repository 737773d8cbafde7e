#include "clones/average_linkage.hpp"

#include <algorithm>
#include <array>

#include "core/linkage/merge_closest.hpp"

namespace clonelink {
namespace {

constexpr std::size_t kSymbols = kAnyResidue + 1;

// A symbol that is not the commonest at its place.
struct Variant {
    std::uint8_t symbol, commonest;
    std::int32_t first_of_place, last_of_place;  // the variants at the same place, itself too
};

struct Tally {
    std::int32_t variant, members;
};

struct Cluster {
    std::int64_t size = 1;
    std::vector<Tally> tallies;
};

class VariantCounts {
public:
    VariantCounts(const JunctionClass& group, const std::vector<std::int32_t>& items)
        : group_(group), clusters_(items.size()) {
        std::vector<std::array<std::int32_t, kSymbols>> counts(group.length);
        for (const std::int32_t item : items) {
            for (std::size_t place = 0; place < group.length; ++place) ++counts[place][group.item(item)[place]];
        }
        for (auto& of_place : counts) number_variants(of_place);
        for (std::size_t at = 0; at < items.size(); ++at) {
            for (std::size_t place = 0; place < group.length; ++place) {
                const std::int32_t variant = counts[place][group.item(items[at])[place]];
                if (variant >= 0) clusters_[at].tallies.push_back({variant, 1});
            }
        }
    }

    // Starts from the mismatches against so many junctions of the commonest letters, and adds what each variant
    // changes.
    auto distances_from(std::int32_t cluster) const {
        const Cluster& own = clusters_[cluster];
        std::int64_t to_commonest = 0;
        std::vector<std::int64_t> changes(variants_.size());
        for (std::size_t at = 0; at < changes.size(); ++at) changes[at] = own.size * cost(variants_[at]);
        for (const Tally& tally : own.tallies) {
            const Variant& ours = variants_[tally.variant];
            to_commonest += tally.members * cost(ours);
            for (std::int32_t at = ours.first_of_place; at <= ours.last_of_place; ++at) {
                const std::int64_t between = mismatch(ours.symbol, variants_[at].symbol, group_.residues) ? 1 : 0;
                changes[at] += tally.members * (between - cost(ours) - cost(variants_[at]));
            }
        }
        return [this, size = own.size, to_commonest, changes = std::move(changes)](std::int32_t later) {
            const Cluster& other = clusters_[later];
            std::int64_t total = other.size * to_commonest;
            for (const Tally& tally : other.tallies) total += tally.members * changes[tally.variant];
            return static_cast<double>(total) / static_cast<double>(size * other.size);
        };
    }

    // An exact mean is never below both of the two that it is made of, so there is nothing to report.
    template <class Report>
    void join(std::int32_t first, std::int32_t second, const Alive&, Report&&) {
        Cluster &kept = clusters_[first], gone = std::move(clusters_[second]);
        kept.size += gone.size;
        for (const Tally& tally : gone.tallies) {
            const auto same = std::find_if(kept.tallies.begin(), kept.tallies.end(),
                                           [&](const Tally& own) { return own.variant == tally.variant; });
            if (same == kept.tallies.end()) {
                kept.tallies.push_back(tally);
            } else {
                same->members += tally.members;
            }
        }
    }

private:
    std::int64_t cost(const Variant& variant) const {
        return mismatch(variant.symbol, variant.commonest, group_.residues) ? 1 : 0;
    }

    // Replaces each symbol's count by the number of its variant, or by -1.
    void number_variants(std::array<std::int32_t, kSymbols>& counts) {
        const auto commonest =
            static_cast<std::uint8_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
        const auto first = static_cast<std::int32_t>(variants_.size());
        for (std::size_t symbol = 0; symbol < kSymbols; ++symbol) {
            const bool is_variant = counts[symbol] > 0 && symbol != commonest;
            counts[symbol] = is_variant ? static_cast<std::int32_t>(variants_.size()) : -1;
            if (is_variant) variants_.push_back({static_cast<std::uint8_t>(symbol), commonest, first, 0});
        }
        for (std::size_t at = first; at < variants_.size(); ++at)
            variants_[at].last_of_place = static_cast<std::int32_t>(variants_.size()) - 1;
    }

    const JunctionClass& group_;
    std::vector<Variant> variants_;
    std::vector<Cluster> clusters_;
};

}  // namespace

std::vector<Merge> merge_by_mean_mismatches(const JunctionClass& group, const std::vector<std::int32_t>& items,
                                            double max_height, PairMeter& meter, const Workers& workers) {
    VariantCounts clusters(group, items);
    return merge_closest(clusters, items.size(), workers, max_height, meter);
}

}  // namespace clonelink
