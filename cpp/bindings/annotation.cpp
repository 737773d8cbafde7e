#include "annotation/alignment.hpp"
#include "bindings/mutations.hpp"
#include "core/codes.hpp"
#include "mutations/digests.hpp"

namespace clonelink::bindings {
namespace {

using Columns = std::vector<py::object>;
using CalledGenes = std::pair<Indices, std::vector<std::vector<std::int32_t>>>;  // each row's call; each call's genes

// A V flank is read backwards, which the processor does not foresee.
constexpr std::size_t kRowsAhead = 4;

using Masks = std::pair<std::size_t, std::size_t>;

py::tuple as_columns(Digests digests) {
    return py::make_tuple(to_arrow(std::move(digests.alignments)), to_arrow(std::move(digests.germlines)));
}

// A row takes the first of the germline columns that is aligned to its sequence. Also says whether any row with a
// junction is left without a digest, and whether any of those lacks that junction in `sequences`.
py::tuple read_aligned(const py::object& sequence_column, const Columns& germline_columns,
                       const py::object& junction_column, const Reference& reference, bool whole, Masks masks) {
    const Digesting how{reference, whole, masks.first, masks.second};
    const Strings sequences = view_strings(sequence_column), junctions = view_rows(junction_column, sequences.size());
    const std::vector<Strings> germlines = view_all(germline_columns, sequences.size());
    bool any_left = false, any_without_sequence = false;
    Digests digests = result_of(1, [&](const Workers& workers) {
        Digests found;
        if (!whole) found.alignments.bytes.reserve(sequences.size() * sizeof(Profile));
        found.germlines.bytes.reserve(sequences.size() * kVSites);
        workers.for_each(sequences.size(), [&](std::size_t row) {
            if (const std::size_t coming = row + kRowsAhead; coming < sequences.size()) {
                prefetch(sequences[coming]);
                for (const Strings& column : germlines) prefetch(column[coming]);
            }
            const std::string_view sequence = trimmed(sequences[row]), junction = trimmed(junctions[row]);
            const Span span = find_junction(sequence, junction);
            for (const Strings& column : germlines) {
                if (found.add(sequence, trimmed(column[row]), span, Source::file, how)) return;
            }
            found.add({}, {});
            any_left |= !junction.empty();
            any_without_sequence |= !junction.empty() && span.begin == span.end;
        });
        if (whole || any_left) found.alignments.bytes.shrink_to_fit();
        return found;
    });
    return py::make_tuple(as_columns(std::move(digests)), any_left, any_without_sequence);
}

std::vector<std::int32_t> checked_calls(const CalledGenes& called, std::size_t rows, const Reference& reference) {
    for (const auto& genes : called.second) {
        require(std::adjacent_find(genes.begin(), genes.end(), std::greater_equal<>()) == genes.end(),
                "genes must ascend");
        for (const auto gene : genes)
            require(static_cast<std::size_t>(gene) < reference.genes().size(), "no such gene");
    }
    return checked_indices(called.first, rows, called.second.size());
}

// The digests, with those added that need aligning. A row takes the first sequence that holds its junction.
py::tuple align_rest(const std::pair<py::object, py::object>& digest_columns, const Columns& sequence_columns,
                     const Columns& germline_columns, const py::object& junction_column, const Reference& reference,
                     const CalledGenes& called_v, const CalledGenes& called_j, bool whole, Masks masks) {
    const Digesting how{reference, whole, masks.first, masks.second};
    const Strings digests = view_strings(digest_columns.first),
                  of_germlines = view_rows(digest_columns.second, digests.size());
    const Strings junctions = view_rows(junction_column, digests.size());
    const auto sequences = view_all(sequence_columns, digests.size()),
               germlines = view_all(germline_columns, digests.size());
    const auto v_calls = checked_calls(called_v, digests.size(), reference);
    const auto j_calls = checked_calls(called_j, digests.size(), reference);
    return as_columns(result_of(1, [&](const Workers& workers) {
        Digests found;
        const auto append = [&](const std::optional<Alignment>& aligned, Source source) {
            return aligned && found.add(aligned->sequence, aligned->germline, aligned->junction, source, how);
        };
        const auto align_row = [&](std::size_t row) {
            std::optional<Read> read;
            for (const Strings& column : sequences) {
                if (!read) read = Read::find(column[row], junctions[row]);
            }
            if (!read) return false;
            const auto &v = called_v.second[v_calls[row]], &j = called_j.second[j_calls[row]];
            for (const Strings& column : germlines) {
                if (!column[row].empty() && append(align_to_own(*read, column[row], reference, v), Source::file))
                    return true;
            }
            bool is_stand_in = false;
            const std::optional<Alignment> aligned = align_to_reference(*read, reference, v, j, is_stand_in);
            return append(aligned, is_stand_in ? Source::stand_in : Source::reference);
        };
        workers.for_each(digests.size(), [&](std::size_t row) {
            if (!digests[row].empty() || !align_row(row)) found.add(digests[row], of_germlines[row]);
        });
        found.alignments.bytes.shrink_to_fit();
        return found;
    }));
}

// The mutations of these rows' whole alignments, and a hash of each one's bases.
py::tuple read_whole(const py::object& column, const Indices& row_array, int threads) {
    const Strings packed = view_strings(column);
    const auto rows = checked_indices(row_array, row_array.size(), packed.size());
    for (const auto row : rows) require(Alignment::is_packed(packed[row]), "expected whole alignments");
    std::vector<Profile> profiles(rows.size());
    std::vector<std::uint64_t> hashes(rows.size());
    run_kernel(threads, [&](const Workers& workers) {
        workers.for_ranges(rows.size(), 1 << 10, [&](std::size_t begin, std::size_t end) {
            for (std::size_t at = begin; at < end; ++at) {
                Alignment aligned = Alignment::unpack(packed[rows[at]]);
                profiles[at] = read_profile(aligned.sequence, aligned.germline, aligned.junction);
                std::string& bases = aligned.sequence;
                const auto last = std::remove_if(bases.begin(), bases.end(), [](char base) { return base < 'A'; });
                hashes[at] = hash_bytes(bases.data(), last - bases.begin());
            }
        });
    });
    return py::make_tuple(Mutations{Profiles(std::move(profiles)), py::none(), threads}, to_array(std::move(hashes)));
}

}  // namespace

void bind_annotation(py::module_ module) {
    module.def("read_aligned", &read_aligned, py::arg("sequences"), py::arg("germlines"), py::arg("junctions"),
               py::arg("reference"), py::arg("whole"), py::arg("masks"));
    module.def("align_rest", &align_rest, py::arg("digests"), py::arg("sequences"), py::arg("germlines"),
               py::arg("junctions"), py::arg("reference"), py::arg("called_v"), py::arg("called_j"), py::arg("whole"),
               py::arg("masks"));
    module.def("read_whole", &read_whole, py::arg("alignments"), py::arg("rows"), py::arg("threads"));
}

}  // namespace clonelink::bindings
