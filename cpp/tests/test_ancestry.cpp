// Damaged and unrelated alignments through every step of building lineages, for the sanitizers to watch.
#include <random>

#include "ancestry/row_texts.hpp"
#include "core/places.hpp"
#include "mutations/digests.hpp"
#include "tests/check.hpp"

using namespace clonelink;
using namespace clonelink::ancestry;

namespace {

std::mt19937 random_bits(1);

std::size_t below(std::size_t bound) { return random_bits() % bound; }

std::string letters(std::size_t count, std::string_view alphabet = "ACGT") {
    std::string text(count, ' ');
    for (char& letter : text) letter = alphabet[below(alphabet.size())];
    return text;
}

std::string damaged(std::string text) {
    for (std::size_t changes = below(12); changes > 0 && !text.empty(); --changes) {
        const std::size_t at = below(text.size());
        const std::size_t kind = below(12);
        if (kind == 0) text.erase(at, below(20));
        if (kind == 1) text.insert(at, letters(below(10)));
        if (kind > 1) text[at] = letters(1, "ACGTACGTN")[0];
    }
    return text;
}

void build_damaged_clones() {
    const std::string v = letters(150) + "..." + letters(120), j = letters(30), junction = letters(below(60) + 1);
    const Reference reference({{"V", v + "TGTGCGAGA", v.size(), true, 1, 1}, {"J", "ACTACTGG" + j, 8, false, 1, 1}});
    const Lengths lengths({1, 1, 0.5});
    Recombination model{{{letters(20), 1, lengths, lengths, {1, 1, 1}}}, 0.1, lengths, lengths, {}};
    for (auto& chances : model.base_after) chances.fill(0.25);
    const GeneKnowledge genes(reference, {lengths, lengths}, {{{1, 1}, model}, {{kUnknownSet, 1}, model}});
    const S5FModel mutation(std::vector<double>(4 * kContexts, 0.3));

    std::vector<std::string> packed;
    std::vector<Profile> profiles;
    std::vector<GivenGermline> given;
    for (std::size_t tries = below(40) + 1; tries > 0; --tries) {
        const std::string own_junction = damaged(junction);
        const auto read = Read::find(damaged(v).substr(below(100)) + own_junction + damaged(j), own_junction);
        if (!read) continue;
        bool is_stand_in = false;
        auto aligned = below(2) == 0 ? align_to_reference(*read, reference, {0}, {1}, is_stand_in)
                                     : align_to_own(*read, letters(below(50)) + damaged(v) + j, reference, {0});
        if (!aligned) continue;
        CHECK(aligned->sequence.size() == aligned->germline.size());
        for (std::size_t gaps = below(4) * below(4); gaps > 0; --gaps) {
            std::string& either = below(2) == 0 ? aligned->sequence : aligned->germline;
            either[below(either.size())] = letters(1, ".-")[0];
        }
        Digests digests;
        const Digesting how{reference, true, below(2) * below(30), below(2) * below(30)};
        if (!digests.add(aligned->sequence, aligned->germline, aligned->junction, Source::file, how)) continue;
        const Alignment kept = Alignment::unpack(packed.emplace_back(digests.alignments[0]));
        profiles.push_back(read_profile(kept.sequence, kept.germline, kept.junction));
        given.push_back(read_given_germline(digests.germlines[0]));
    }

    // One clone, in which every other row is the light chain of the row before it.
    const std::size_t count = packed.size();
    const Profiles held(profiles);
    const std::vector<std::int32_t> each = all_places(count), zeros(count);
    const GenotypeRows of_rows{held, each, zeros, each, each, zeros, std::vector<std::uint64_t>(count)};
    const Genotype genotype = find_genotype(reference, given, of_rows, true, Workers(1));
    Rows rows{
        {packed.begin(), packed.end()}, genotype.mutations, genotype, each, {}, {}, std::vector<double>(count, 1), {}};
    for (std::size_t row = 0; row < count; ++row) {
        rows.chains.push_back(static_cast<std::int32_t>(row % 2));
        rows.partners.push_back(row % 2 == 0 && row + 1 < count ? static_cast<std::int32_t>(row + 1) : -1);
        rows.isotypes.push_back(static_cast<std::int32_t>(below(3)));
    }
    Clones clones(std::move(rows), {{0, 2}, {1, 1}, {"clone"}}, {genes, mutation});
    const CloneResult result = clones.build(0, 1, Workers(1))[0];
    for (const RowResult& row : clones.rows()) {
        if (row.alignment.empty()) continue;
        CHECK(masked_germline(row).size() == sequence_alignment(row).size());
        CHECK(start_in(row, plain_sequence(row)) == 1 && productive_flag(row).size() == 1);
        CHECK(row.node < static_cast<std::int32_t>(result.nodes.size()));
    }
    for (const ChainResult& chain : result.chains) {
        for (const double certainty : chain.junction.certainty) CHECK(certainty > 0 && certainty <= 1);
    }
}

}  // namespace

int main() {
    for (int round = 0; round < 150; ++round) build_damaged_clones();
}
