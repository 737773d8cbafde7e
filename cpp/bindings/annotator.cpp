#include "annotation/annotator.hpp"

#include <set>

#include "annotation/airr_columns.hpp"
#include "annotation/headers.hpp"
#include "bindings/germline.hpp"
#include "tables/format.hpp"

namespace clonelink::bindings {
namespace {

using Columns = std::vector<py::object>;
using GivenSegment =
    std::tuple<std::size_t, double, Weights>;  // its place in the reference, its chance and its trimming
using GivenGene = std::pair<std::string, std::string>;
using GivenLocus = std::tuple<std::vector<GivenSegment>, std::vector<GivenSegment>, std::vector<std::string>,
                              Recombination, std::vector<GivenGene>>;

std::vector<Segment> make_segments(const Reference& reference, const std::vector<GivenSegment>& given, bool is_v) {
    std::vector<Segment> segments;
    segments.reserve(given.size());
    for (const auto& [place, chance, trim] : given) {
        require(place < reference.genes().size() && reference.genes()[place].is_v == is_v, "no such gene");
        const ReferenceGene& gene = reference.genes()[place];
        require(segments.empty() || segments.back().gene < &gene, "genes must ascend");
        require_positive(Weights{chance});
        segments.emplace_back(gene, chance, lengths_of(trim));
    }
    return segments;
}

std::unique_ptr<Annotator> make_annotator(const Reference& reference, const std::vector<GivenLocus>& given,
                                          const Array<double>& rates) {
    std::vector<LocusGenes> loci;
    std::set<int> numbers;
    for (const auto& [v, j, d_names, model, constant] : given) {
        LocusGenes genes{make_segments(reference, v, true), make_segments(reference, j, false), d_names, model, {}};
        require(!v.empty() && numbers.insert(genes.v[0].gene->locus).second, "each locus needs V genes of its own");
        for (const Segment& segment : genes.v)
            require(segment.gene->locus == genes.v[0].gene->locus, "the V genes are of two loci");
        require(d_names.size() == model.d_genes.size(), "each D gene needs a name");
        for (const auto& [name, bases] : constant) genes.constant.push_back({name, bases});
        loci.push_back(std::move(genes));
    }
    require(!loci.empty(), "expected a locus");
    return std::make_unique<Annotator>(reference, std::move(loci), checked_rates(rates));
}

AlleleOdds make_allele_odds(const Reference& reference, const Weights& odds) {
    require(odds.size() == reference.genes().size(), "expected odds for each gene");
    require_positive(odds);
    return {reference, odds};
}

// The annotations of some reads. They do not hold the reads, so whoever asks for text must bring those again.
class Annotations {
public:
    // `subjects` has a place among `alleles` for each read, unless both are empty.
    Annotations(Annotator& annotator, const py::object& sequences, const std::vector<const AlleleOdds*>& alleles,
                const Indices& subjects) {
        const Strings texts = view_strings(sequences);
        const auto of_reads = checked_indices(subjects, alleles.empty() ? 0 : texts.size(), alleles.size());
        for (const AlleleOdds* own : alleles)
            require(own != nullptr && own->suits(annotator.reference()), "these are another reference's alleles");
        const AlleleOdds unknown;
        without_gil([&] {
            for (std::size_t read = 0; read < texts.size(); ++read) {
                found_.push_back(annotator.annotate(texts[read], alleles.empty() ? unknown : *alleles[of_reads[read]]));
                sizes_.push_back(texts[read].size());
            }
        });
    }

    py::dict outcomes() const {
        std::vector<std::int32_t> notes, loci, productive;
        std::vector<double> identities;
        for (const auto& found : found_) {
            notes.push_back(static_cast<std::int32_t>(found->note));
            loci.push_back(found->v ? found->v_gene->locus : 0);
            productive.push_back(found->is_productive() ? 1 : 0);
            identities.push_back(found->v.identity);
        }
        using namespace pybind11::literals;  // NOLINT(*-using-namespace)
        return py::dict("notes"_a = to_array(std::move(notes)), "loci"_a = to_array(std::move(loci)),
                        "productive"_a = to_array(std::move(productive)),
                        "identities"_a = to_array(std::move(identities)));
    }

    py::list columns(const py::object& sequences, const py::object& given_c,
                     const std::vector<std::size_t>& positions) const {
        const Strings texts = view_reads(sequences), constants = view_rows(given_c, found_.size());
        const auto& all = AirrRow::columns();
        for (const std::size_t position : positions) require(position < all.size(), "no such column");
        std::vector<OwnedStrings> made(positions.size());
        without_gil([&] {
            AirrRow row;
            for (std::size_t read = 0; read < found_.size(); ++read) {
                row.load(*found_[read], texts[read], constants[read]);
                for (std::size_t at = 0; at < positions.size(); ++at) made[at].push_back(all[positions[at]].text(row));
            }
        });
        py::list arrays;
        for (OwnedStrings& column : made) arrays.append(to_arrow(std::move(column)));
        return arrays;
    }

    // Rows of TSV: the id, the read, all its columns and those `after`. With two outputs, the second gets the rows with
    // a note.
    py::list lines(const py::object& id_column, const py::object& sequences, const py::object& given_c,
                   const Columns& after, std::size_t outputs) const {
        require(outputs == 1 || outputs == 2, "expected one output or two");
        const Strings ids = view_rows(id_column, found_.size()), texts = view_reads(sequences),
                      constants = view_rows(given_c, found_.size());
        const std::vector<Strings> others = view_all(after, found_.size());
        std::vector<Lines> made(outputs);
        without_gil([&] {
            constexpr std::size_t kUsualRowBytes = 4'500;
            made[0].reserve(kUsualRowBytes * found_.size());
            AirrRow row;
            for (std::size_t read = 0; read < found_.size(); ++read) {
                Lines& out = found_[read]->note == Note::none ? made.front() : made.back();
                row.load(*found_[read], texts[read], constants[read]);
                out.add_value(ids[read]), out.add_value(texts[read]);
                for (const AirrRow::Column& column : AirrRow::columns()) out.add_plain(column.text(row));
                for (const Strings& column : others) out.add_value(column[read]);
                out.end_row();
            }
        });
        py::list buffers;
        for (Lines& out : made) buffers.append(to_bytes(std::move(out)));
        return buffers;
    }

private:
    static py::array_t<std::uint8_t> to_bytes(Lines lines) {
        auto owned = std::make_unique<Lines>(std::move(lines));
        const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<Lines*>(pointer); });
        const std::string_view text = owned.release()->text();
        return py::array_t<std::uint8_t>(static_cast<py::ssize_t>(text.size()),
                                         reinterpret_cast<const std::uint8_t*>(text.data()), owner);
    }

    Strings view_reads(const py::object& sequences) const {
        Strings texts = view_rows(sequences, found_.size());
        for (std::size_t read = 0; read < texts.size(); ++read)
            require(texts[read].size() == sizes_[read], "these are other reads");
        return texts;
    }

    std::vector<std::shared_ptr<const Annotation>> found_;
    std::vector<std::size_t> sizes_;
};

// The ids, the barcodes, the descriptions, and a column for each key. Also the other keys, whose fields stay in the
// description, as does a field that repeats a key.
std::pair<py::list, std::vector<std::string>> parse_headers(const py::object& column,
                                                            const std::vector<std::string>& keys) {
    const Strings texts = view_strings(column);
    std::vector<OwnedStrings> made(3 + keys.size());
    std::vector<std::string> others;
    without_gil([&] {
        std::set<std::string> seen;
        Strings values;
        for (const std::string_view text : texts) {
            Header header(text);
            values.assign(keys.size(), {});
            for (const Header::Field& field : header.fields) {
                const std::size_t at = std::find(keys.begin(), keys.end(), field.key) - keys.begin();
                if (at == keys.size() && seen.insert(field.key).second) others.push_back(field.key);
                if (at < keys.size() && values[at].empty()) {
                    values[at] = field.value;
                } else {
                    header.description += field.whole;
                }
            }
            made[0].push_back(header.id), made[1].push_back(header.barcode()), made[2].push_back(header.description);
            for (std::size_t at = 0; at < keys.size(); ++at) made[3 + at].push_back(values[at]);
        }
    });
    py::list arrays;
    for (OwnedStrings& one : made) arrays.append(to_arrow(std::move(one)));
    return {arrays, others};
}

// The aligner alone: the two strings from the path's start to its end with their gaps, and where each starts.
py::tuple align_pair(const std::string& read, const std::string& gene, int diagonal, int trimmable) {
    require(std::max(read.size(), gene.size()) <= kLongestRead && std::abs(diagonal) <= static_cast<int>(kLongestRead),
            "too long");
    require(trimmable >= kAnchored, "trimmable is out of range");
    const Path path = align(read, gene, diagonal, trimmable);
    std::string of_read, of_gene;
    append_columns(read, gene, path, of_read, of_gene);
    return py::make_tuple(of_read, of_gene, path.read_begin(), path.begin);
}

}  // namespace

void bind_annotator(py::module_ module) {
    using namespace pybind11::literals;  // NOLINT(*-using-namespace)
    py::list names, notes;
    for (const AirrRow::Column& column : AirrRow::columns()) names.append(column.name);
    for (const std::string_view note : kNoteNames) notes.append(note);
    module.attr("COLUMNS") = py::tuple(names);
    module.attr("NOTES") = py::tuple(notes);
    module.attr("LONGEST_READ") = kLongestRead;
    py::class_<Annotator>(module, "Annotator")
        .def(py::init(&make_annotator), "reference"_a, "loci"_a, "rates"_a, py::keep_alive<1, 2>());
    py::class_<AlleleOdds>(module, "AlleleOdds")
        .def(py::init<>())
        .def(py::init(&make_allele_odds), "reference"_a, "odds"_a, py::keep_alive<1, 2>());
    py::class_<Annotations>(module, "Annotations")
        .def(py::init<Annotator&, const py::object&, const std::vector<const AlleleOdds*>&, const Indices&>(),
             "annotator"_a, "sequences"_a, "alleles"_a = py::tuple(), "subjects"_a = py::tuple(),
             py::keep_alive<1, 2>())
        .def("outcomes", &Annotations::outcomes)
        .def("columns", &Annotations::columns, "sequences"_a, "given_c"_a, "positions"_a)
        .def("lines", &Annotations::lines, "ids"_a, "sequences"_a, "given_c"_a, "after"_a, "outputs"_a);
    module.def("parse_headers", &parse_headers, "headers"_a, "keys"_a);
    module.def("align", &align_pair, "read"_a, "gene"_a, "diagonal"_a, "trimmable"_a);
}

}  // namespace clonelink::bindings
