// The vector loops against twins that take one letter at a time, and the annotator on damaged reads and odd genes.
#include <algorithm>
#include <random>

#include "annotation/airr_columns.hpp"
#include "annotation/annotator.hpp"
#include "annotation/headers.hpp"
#include "annotation/read.hpp"
#include "core/simd.hpp"
#include "tests/check.hpp"

using namespace clonelink;

namespace {

std::mt19937 random_bits(1);

int below(std::size_t bound) { return static_cast<int>(random_bits() % bound); }

std::string letters(std::size_t count, std::string_view alphabet = "ACGT") {
    std::string text(count, ' ');
    for (char& letter : text) letter = alphabet[below(alphabet.size())];
    return text;
}

std::string damaged(std::string text, int percent) {
    for (char& letter : text) letter = below(100) < percent ? letters(1, "ACGTACGTN")[0] : letter;
    for (int indels = below(3) * below(2); indels > 0; --indels) {
        const int at = below(text.size() + 1), length = 1 + below(1 + below(40));
        below(2) == 0 ? text.erase(at, length) : text.insert(at, letters(length));
    }
    return text;
}

void check_stretches() {
    const std::string gene = letters(below(90) + 1), read = letters(below(99)) + damaged(gene, 20) + letters(below(99));
    const int first = below(400) - 250;
    std::array<std::uint8_t, kStretchLanes> best{};
    raise_stretches(read, gene, first, best.data());
    for (int lane = 0; lane < kStretchLanes; ++lane) {
        int running = 0, peak = 0;
        for (std::size_t site = 0; site < gene.size(); ++site) {
            const std::size_t at = site + first + lane;
            running =
                std::max(running + (at < read.size() && read[at] == gene[site] ? kMatchScore : -kMismatchCost), 0);
            peak = std::max(peak, running);
        }
        CHECK(std::min<int>(best[lane], 240) == std::min(peak, 240));
    }
}

void check_table() {
    const std::string read = damaged(letters(below(350)), 2);
    std::vector<PackedFlank> packed;
    GenePlaces among;
    std::vector<int> scores;
    for (int place = 0, count = below(40) + 1; place < count; ++place) {
        const std::string flank = damaged(read, below(50)).substr(0, below(400));
        packed.emplace_back(flank);
        if (below(4) > 0) among.push_back(place);
        std::array<int, kFlankWords> words{};
        for (std::size_t site = 0; site < std::min({read.size(), flank.size(), PackedFlank::kSites}); ++site) {
            if (is_base(read[site]) && is_base(flank[site])) words[site / 64] += read[site] == flank[site] ? 1 : -1;
        }
        scores.push_back(0);
        for (const int word : words) scores.back() += std::max(word, 0);
    }
    const auto hits = FlankTable(packed).best(PackedFlank(read), among, 1000);
    const std::size_t above_0 = std::count_if(among.begin(), among.end(), [&](int place) { return scores[place] > 0; });
    CHECK(hits.size() == (among.empty() ? 0 : std::max<std::size_t>(above_0, 1)));
    for (const FlankTable::Hit hit : hits) CHECK(hit.score == scores[hit.place] && hit.score <= hits[0].score);
}

void check_row(const Annotation& found, const std::string& text) {
    AirrRow row;
    row.load(found, text, "");
    std::map<std::string, std::string> values;
    for (const AirrRow::Column& column : AirrRow::columns()) values[column.name] = column.text(row);
    const std::string read = found.is_reversed ? other_strand(bases_of(text)) : bases_of(text);
    CHECK(values["sequence_alignment"].size() == values["germline_alignment"].size());
    CHECK(values["junction"].empty() == (found.note != Note::none));
    int done = 0;
    for (const Call* call : {&found.v, &found.d, &found.j, &found.c}) {
        if (!*call) continue;
        CHECK(!call->path.empty() && call->path.begin >= 0 &&
              call->path.end <= static_cast<int>(call->genes[0]->bases.size()));
        CHECK(call->path.read_begin() >= done);
        done = call->path.read_end();
    }
    CHECK(done <= static_cast<int>(read.size()));
    if (found.v)
        CHECK(bases_of(values["sequence_alignment"]) ==
              read.substr(found.v.path.read_begin(), found.read_end() - found.v.path.read_begin()));
}

// Returns how many reads got a junction.
int annotate_damaged_reads() {
    const std::string gapped = letters(27) + "..." + letters(60) + std::string(12, '.') + letters(207);
    std::vector<ReferenceGene> genes{{"V", gapped + "TGTGCGAGAGA", gapped.size(), true, 1, 1}};
    for (int copy = 0; copy < 6; ++copy) {  // without gaps, and perhaps with a leader or cut short
        const std::string flank =
            letters(below(2) * 60) + damaged(genes[0].bases.substr(0, 294), 10).substr(below(2) * below(150));
        genes.emplace_back("V", flank + "TGT" + letters(below(30)), flank.size(), true, 0, 1);
    }
    for (int copy = 0; copy < 3; ++copy) {
        const std::string inside = letters(below(35)), flank = letters(below(60));
        genes.emplace_back("J", inside + flank, inside.size(), false, 0, 1);
    }
    const Reference reference(genes);
    const Lengths lengths({1, 1, 0.5});
    LocusGenes locus{{}, {}, {}, {{}, 0.1, lengths, lengths, {}}, {{"C", letters(below(200) + 1)}}};
    for (const ReferenceGene& gene : reference.genes()) (gene.is_v ? locus.v : locus.j).emplace_back(gene, 1, lengths);
    for (int count = below(4); count > 0; --count) {
        locus.model.d_genes.push_back({letters(below(40) + 1), 1, lengths, lengths, {1, 1, 1}});
        locus.d_names.emplace_back("D");
    }
    const std::string d = locus.d_names.empty() ? "" : locus.model.d_genes[0].bases;
    Annotator annotator(reference, {locus}, std::vector<double>(4 * kContexts, 0.3));

    int whole = 0;
    for (int count = 0; count < 150; ++count) {
        const int percent = below(45);
        std::string read = letters(below(2) * below(99)) + damaged(genes[below(7)].bases, percent) + letters(below(12));
        read += damaged(d + letters(below(12)) + genes[7 + below(3)].bases + locus.constant[0].bases, percent);
        read = read.substr(below(2) * below(read.size()));
        read.resize(read.size() - below(2) * below(read.size() + 1));
        if (below(3) == 0) read = other_strand(read);
        const auto found = annotator.annotate(read);
        check_row(*found, read);
        CHECK(annotator.annotate(read) == found);
        whole += found->note == Note::none ? 1 : 0;
    }
    return whole;
}

}  // namespace

int main() {
    for (const std::string& level : simd_supported()) {
        use_simd(level);
        for (int round = 0; round < 100; ++round) check_stretches(), check_table();
    }
    const char* more = std::getenv("CLONELINK_FUZZ_ROUNDS");
    const int rounds = more != nullptr ? std::stoi(more) : 12;
    int whole = 0;
    for (int round = 0; round < rounds; ++round) whole += annotate_damaged_reads();
    CHECK(whole > 30 * rounds);
    for (int round = 0; round < 5000; ++round) {
        const std::string text = letters(below(30), "aB1_|;= \t");
        const Header header(text);
        std::size_t kept = header.id.size() + header.description.size();
        for (const Header::Field& field : header.fields) kept += field.whole.size();
        CHECK(kept <= text.size());
    }
}
