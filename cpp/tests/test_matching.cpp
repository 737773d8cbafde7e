// The search kernels on awkward texts, for the sanitizers. tests/describe has their slow twins.
#include <random>
#include <string>

#include "matching/centres.hpp"
#include "matching/close_pairs.hpp"
#include "matching/residues.hpp"
#include "tables/texts.hpp"
#include "tests/check.hpp"

using namespace clonelink;

int main() {
    std::mt19937 random(1);
    const Workers workers(2);
    const std::string letters = "ACGTTGCAXN.- \xff";
    std::vector<std::string> owned(5000);
    for (std::string& text : owned) {
        text.resize(random() % 22);
        const std::size_t alphabet = random() % 4 == 0 ? letters.size() : 4;
        for (char& letter : text) letter = letters[random() % alphabet];
    }
    const Strings texts(owned.begin(), owned.end());
    CHECK(first_without_gaps({texts, texts}).offsets.size() == texts.size() + 1);
    const OwnedStrings picked = texts_at(texts, {7, -1, 0});
    CHECK(picked[0] == texts[7] && picked[1].empty() && picked[2] == texts[0]);

    const OwnedStrings residues = read_residues(texts, {Alphabet::residues, 1}, workers);
    CHECK(read_residues(texts, {Alphabet::codons, 3}, workers).bytes.size() < residues.bytes.size());
    GroupedTexts cdr3s;
    std::vector<std::int32_t> subjects, candidates;
    for (std::int32_t row = 0; row < static_cast<std::int32_t>(texts.size()); ++row) {
        cdr3s.texts.push_back(residues[row]);
        cdr3s.groups.push_back(row % 5);
        subjects.push_back(row % 3);
        candidates.push_back(row);
    }
    const ClosePairs pairs = find_close_pairs(cdr3s, cdr3s, 0.6, texts.size() * texts.size(), workers);
    CHECK(pairs.queries.size() > texts.size());
    const auto centres =
        gather_around_centres(texts.size(), candidates, pairs.queries, pairs.targets, {candidates, subjects});
    CHECK(differences_of("DLV", "ARDIV") == "L116I");
    for (std::size_t row = 0; row < centres.size(); ++row) {
        CHECK(centres[row] < 0 || cdr3s.texts[centres[row]].size() == cdr3s.texts[row].size());
    }
}
