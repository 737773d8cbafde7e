#include <algorithm>
#include <mutex>
#include <optional>

#include "bindings/common.hpp"
#include "clones/alphabet.hpp"
#include "core/codes.hpp"
#include "core/disjoint_sets.hpp"
#include "core/missing.hpp"
#include "core/places.hpp"
#include "tables/blocks.hpp"
#include "tables/format.hpp"
#include "tables/texts.hpp"
#include "tables/values.hpp"
#include "tables/vocabulary.hpp"

namespace clonelink::bindings {
namespace {

py::buffer_info request_bytes(const py::buffer& buffer, bool writable) {
    py::buffer_info bytes = buffer.request(writable);
    require(bytes.ndim == 1 && bytes.itemsize == 1 && bytes.strides[0] == 1, "expected contiguous bytes");
    return bytes;
}

// Holds the views of the rows while some of them are written out.
class Formatter {
public:
    Formatter(const std::optional<py::buffer>& lines, const py::list& columns) {
        for (const auto column : columns) {
            const bool is_blank = py::getattr(column, "null_count", py::none()).equal(py::int_(py::len(column)));
            parts_.columns.push_back(is_blank ? Strings{} : view_strings(column));
        }
        if (lines) {
            bytes_ = request_bytes(*lines, false);
            const py::gil_scoped_release released;
            parts_.lines = split_lines({static_cast<const char*>(bytes_.ptr), static_cast<std::size_t>(bytes_.size)});
        }
        require(lines || !parts_.columns.empty(), "a row needs lines or columns");
        count_ = lines ? parts_.lines.size() : py::len(columns[0]);
        for (const auto column : columns) require(py::len(column) == count_, "columns differ in length");
    }

    std::size_t count() const { return count_; }

    py::array_t<std::uint8_t> text_of(std::vector<std::int32_t> rows) {
        parts_.rows = std::move(rows);
        py::array_t<std::uint8_t> text(static_cast<py::ssize_t>(room_for(parts_)));
        std::uint8_t* out = text.mutable_data();
        const auto size = without_gil([&] { return write_rows(parts_, reinterpret_cast<char*>(out)); });
        return py::array_t<std::uint8_t>(static_cast<py::ssize_t>(size), out, text);
    }

private:
    RowParts parts_;
    py::buffer_info bytes_;
    std::size_t count_ = 0;
};

py::array_t<std::uint8_t> format_rows(const std::optional<py::buffer>& lines, const py::list& columns,
                                      const std::optional<Indices>& rows) {
    Formatter formatter(lines, columns);
    const std::size_t count = formatter.count();
    return formatter.text_of(rows ? checked_indices(*rows, rows->size(), count) : all_places(count));
}

// A text for each of so many outputs. `routes` gives each row's output; a row with any other number is left out.
py::list format_routed(const std::optional<py::buffer>& lines, const py::list& columns, const Indices& routes,
                       std::uint32_t outputs) {
    Formatter formatter(lines, columns);
    std::vector<std::vector<std::int32_t>> rows(outputs);
    std::int32_t row = 0;
    for (const std::int32_t route : sized(routes, formatter.count())) {
        if (static_cast<std::uint32_t>(route) < outputs) rows[route].push_back(row);
        ++row;
    }
    py::list texts;
    for (auto& of_output : rows) texts.append(formatter.text_of(std::move(of_output)));
    return texts;
}

bool all_fit(const py::object& column, const std::string& kind) {
    require(kind == "boolean" || kind == "integer" || kind == "number", "unknown kind of value");
    const Strings texts = view_strings(column);
    const py::gil_scoped_release released;
    const auto fits = kind == "boolean" ? is_boolean : kind == "integer" ? is_integer : is_number;
    return std::all_of(texts.begin(), texts.end(), [&](std::string_view text) { return text.empty() || fits(text); });
}

py::array_t<std::int64_t> fingerprints(const py::object& column) {
    const Strings texts = view_strings(column);
    std::vector<std::int64_t> found(texts.size());
    without_gil([&] {
        std::transform(texts.begin(), texts.end(), found.begin(), [](std::string_view text) {
            text = trimmed(text);
            return is_missing(text) ? 0 : static_cast<std::int64_t>(fingerprint(text));
        });
    });
    return to_array(std::move(found));
}

// Hashes of sequences, whatever their letter case.
py::array_t<std::uint64_t> sequence_hashes(const py::object& column) {
    const Strings texts = view_strings(column);
    std::vector<std::uint64_t> found(texts.size());
    without_gil([&] {
        std::string lower;
        std::transform(texts.begin(), texts.end(), found.begin(), [&](std::string_view text) {
            lower = trimmed(text);
            for (char& letter : lower) letter |= 'a' ^ 'A';
            return hash_bytes(lower.data(), lower.size());
        });
    });
    return to_array(std::move(found));
}

py::array_t<std::int64_t> prefixed_fingerprints(const std::vector<std::string>& prefixes,
                                                const Array<std::int32_t>& codes, const Array<std::int64_t>& plain) {
    require(codes.size() == plain.size(), "each fingerprint needs a code");
    require_indices(codes, prefixes.size());
    std::vector<std::int64_t> found = to_vector(plain);
    for (std::size_t row = 0; row < found.size(); ++row) {
        found[row] =
            static_cast<std::int64_t>(fingerprint(prefixes[codes.data()[row]], static_cast<std::uint64_t>(found[row])));
    }
    return to_array(std::move(found));
}

std::string count_bases(std::string_view text) {
    text = trimmed(text);
    return text.empty() || is_missing(text) ? "" : std::to_string(text.size());
}

py::object rewritten(const py::object& column, std::string (*rewrite)(std::string_view)) {
    const Strings texts = view_strings(column);
    OwnedStrings results;
    without_gil([&] {
        for (const std::string_view text : texts) results.push_back(rewrite(text));
    });
    return to_arrow(std::move(results));
}

struct SharedVocabulary {
    explicit SharedVocabulary(std::vector<std::string> blanks) : vocabulary(std::move(blanks)) {}
    Vocabulary vocabulary;
    std::mutex lock;  // the GIL is released while encoding
};

py::object ungapped(const std::vector<py::object>& choices) {
    require(!choices.empty(), "there must be a column to read");
    std::vector<Strings> viewed;
    for (const py::object& column : choices) {
        viewed.push_back(view_strings(column));
        require(viewed.back().size() == viewed.front().size(), "columns differ in length");
    }
    return to_arrow(result_of(1, [&](const Workers&) { return first_without_gaps(viewed); }));
}

py::object gather(const py::object& column, const Indices& place_array) {
    const Strings texts = view_strings(column);
    const std::vector<std::int32_t> places = to_vector(place_array);
    require_indices(place_array, texts.size(), -1);
    return to_arrow(result_of(1, [&](const Workers&) { return texts_at(texts, places); }));
}

}  // namespace

void bind_rows(py::module_ module) {
    using py::literals::operator""_a;
    module.attr("MISSING_WORDS") = py::tuple(py::cast(kMissingWords));
    module.attr("PLACEHOLDERS") = py::tuple(py::cast(kPlaceholders));
    module.def("all_fit", &all_fit, "column"_a, "kind"_a);
    module.def("fingerprints", &fingerprints, "column"_a);
    module.def("sequence_hashes", &sequence_hashes, "column"_a);
    module.def("prefixed_fingerprints", &prefixed_fingerprints, "prefixes"_a, "codes"_a, "fingerprints"_a);
    module.def("translate", [](const py::object& column) { return rewritten(column, translate); }, "column"_a);
    module.def("count_bases", [](const py::object& column) { return rewritten(column, count_bases); }, "column"_a);
    py::class_<Block>(module, "Block")
        .def_readonly("consumed", &Block::consumed)
        .def_readonly("size", &Block::size)
        .def_property_readonly("rows", [](const Block& self) { return self.row_lines.size(); })
        .def_readonly("row_lines", &Block::row_lines)
        .def_readonly("lines", &Block::lines)
        .def_readonly("longest_row", &Block::longest_row)
        .def_readonly("quoted", &Block::quoted)
        .def_readonly("stray_line", &Block::stray_line)
        .def_readonly("header_line", &Block::header_line);
    module.def(
        "cut_block",
        [](const py::buffer& data, bool last, char delimiter, char newline, std::vector<std::string> header) {
            const py::buffer_info bytes = request_bytes(data, true);
            const py::gil_scoped_release released;
            return cut_block(static_cast<char*>(bytes.ptr), bytes.size, last, {delimiter, newline, std::move(header)});
        },
        "data"_a, py::kw_only(), "last"_a, "delimiter"_a, "newline"_a, "header"_a);
    module.def(
        "pad_rows",
        [](const py::buffer& data, std::size_t width, std::size_t may_lack) {
            const py::buffer_info bytes = request_bytes(data, false);
            const std::string_view block(static_cast<const char*>(bytes.ptr), bytes.size);
            return to_array(without_gil([&] { return pad_rows(block, width, may_lack); }));
        },
        "data"_a, "width"_a, "may_lack"_a);
    module.def("format_rows", &format_rows, "lines"_a = py::none(), "columns"_a = py::list(), "rows"_a = py::none());
    module.def("format_routed", &format_routed, "lines"_a, "columns"_a, "routes"_a, "outputs"_a);
    module.def(
        "format_ids", [](const Array<std::int32_t>& ids) { return to_arrow(format_ids(ids.data(), ids.size())); },
        "ids"_a);
    module.def(
        "take",
        [](const std::vector<std::string>& values, const Array<std::int32_t>& codes) {
            require_indices(codes, values.size());
            OwnedStrings taken;
            std::for_each_n(codes.data(), codes.size(), [&](std::int32_t code) { taken.push_back(values[code]); });
            return to_arrow(std::move(taken));
        },
        "values"_a, "codes"_a);

    module.def(
        "slices",
        [](const py::object& column, const Array<std::int32_t>& starts, const Array<std::int32_t>& lengths) {
            const Strings texts = view_strings(column);
            require(starts.size() == lengths.size() && texts.size() == static_cast<std::size_t>(starts.size()),
                    "each text needs a start and a length");
            OwnedStrings slices;
            for (std::size_t row = 0; row < texts.size(); ++row) {
                const std::int64_t start = starts.data()[row], length = lengths.data()[row];
                const bool inside =
                    start >= 0 && length >= 0 && static_cast<std::size_t>(start + length) <= texts[row].size();
                slices.push_back(inside ? texts[row].substr(start, length) : "");
            }
            return to_arrow(std::move(slices));
        },
        "column"_a, "starts"_a, "lengths"_a);

    py::class_<SharedVocabulary>(module, "Vocabulary")
        .def(py::init<std::vector<std::string>>(), "blanks"_a)
        .def(
            "encode",
            [](SharedVocabulary& self, const py::object& column) {
                const Strings texts = view_strings(column);
                return to_array(without_gil([&] {
                    const std::scoped_lock held(self.lock);
                    return self.vocabulary.encode(texts);
                }));
            },
            "column"_a)
        .def("values", [](SharedVocabulary& self) {
            std::unique_lock held(self.lock);
            OwnedStrings values = self.vocabulary.values();
            held.unlock();
            return to_arrow(std::move(values));
        });

    module.def("ungapped", &ungapped, "choices"_a);
    module.def("texts_at", &gather, "column"_a, "places"_a);
    module.def(
        "factorize",
        [](const Array<std::int64_t>& keys) {
            Factors factors = without_gil([&] { return factorize(keys.data(), keys.size()); });
            return py::make_tuple(to_array(std::move(factors.codes)), to_array(std::move(factors.firsts)));
        },
        "keys"_a);
    module.def(
        "components",
        [](std::int32_t count, const Array<std::int32_t>& a, const Array<std::int32_t>& b) {
            require(count >= 0 && a.size() == b.size(), "each edge needs two ends");
            require_indices(a, count);
            require_indices(b, count);
            DisjointSets sets(count);
            for (py::ssize_t edge = 0; edge < a.size(); ++edge) sets.join(a.data()[edge], b.data()[edge]);
            return to_array(sets.roots());
        },
        "count"_a, "a"_a, "b"_a);
}

}  // namespace clonelink::bindings
