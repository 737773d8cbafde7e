// The loops that take sixteen letters at once, against twins that take one.
#include <algorithm>
#include <random>

#include "annotation/alignment.hpp"
#include "core/bases.hpp"
#include "tests/check.hpp"

using namespace clonelink;

namespace {

std::mt19937 random_bits(1);

std::size_t below(std::size_t bound) { return random_bits() % bound; }

std::string scattered(std::string text, std::size_t changes, std::string_view alphabet) {
    for (; changes > 0 && !text.empty(); --changes) text[below(text.size())] = alphabet[below(alphabet.size())];
    return text;
}

Agreement plain_agreement(std::string_view read, std::string_view germline) {
    Agreement found;
    int score = 0;
    for (std::size_t site = 0; site < std::min(read.size(), germline.size()) && !found.broken; ++site) {
        if (is_base(read[site]) && is_base(germline[site])) score += read[site] == germline[site] ? 1 : -2;
        if (score > found.score) found.score = score, found.length = site + 1;
        found.broken = found.score - score >= 16;
    }
    return found;
}

PackedFlank::Difference plain_difference(std::string_view read, std::string_view germline) {
    PackedFlank::Difference found;
    for (std::size_t site = 0; site < std::min({read.size(), germline.size(), PackedFlank::kSites}); ++site) {
        if (is_base(read[site]) && is_base(germline[site]))
            ++found.sites, found.mismatches += read[site] != germline[site];
    }
    return found;
}

std::string plain_bases(std::string_view text) {
    std::string bases;
    for (const unsigned char letter : text) {
        const auto upper = static_cast<char>(std::toupper(letter));
        if (letter > ' ' && letter != '.' && letter != '-') bases += is_base(upper) ? upper : upper == 'U' ? 'T' : 'N';
    }
    return bases;
}

}  // namespace

int main() {
    for (int round = 0; round < 3000; ++round) {
        const std::string gene = scattered(scattered(std::string(below(350), 'A'), 900, "ACGT"), below(3), "N");
        std::string read = scattered(gene, below(40), "ACGTN").substr(0, below(400));
        if (below(4) == 0) read.erase(below(read.size() + 1), 3);

        const Agreement fast = agreement_of(read, gene), slow = plain_agreement(read, gene);
        CHECK(fast.length == slow.length && fast.score == slow.score && fast.broken == slow.broken);
        const auto packed = PackedFlank(read).difference(PackedFlank(gene)), plain = plain_difference(read, gene);
        CHECK(packed.mismatches == plain.mismatches && packed.sites == plain.sites);
        CHECK(reversed(read) == std::string(read.rbegin(), read.rend()));

        const std::string untidy =
            std::string(kFewestSites, 'a') + scattered(read, below(20), "acgtunR.- \t*\xC1") + "TGT";
        CHECK(Read::find(untidy, "TGT")->bases == plain_bases(untidy));
    }
}
