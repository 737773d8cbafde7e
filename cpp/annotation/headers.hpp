// What the header of a FASTA or FASTQ record says.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clonelink {

// A header is an id, and then any words and fields. A field is |KEY=value, as pRESTO writes it, or ;key=value, as
// USEARCH and VSEARCH do. Its value runs to the next field; after a semicolon also only to the next semicolon or space.
struct Header {
    struct Field {
        std::string key;  // in small letters
        std::string_view value, whole;
    };

    explicit Header(std::string_view text);

    // Of an id such as AAACCTGAGGAGTCTG-1_contig_2, from Cell Ranger; or else empty.
    std::string_view barcode() const;

    std::string_view id;
    std::vector<Field> fields;
    std::string description;  // all the rest
};

}  // namespace clonelink
