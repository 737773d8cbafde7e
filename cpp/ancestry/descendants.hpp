// A clone's descendants, each with an alignment of its own, laid on the sites of one germline.
//
// A site is a base of the germline: the V flank, then the junction, then the J flank. Inserted bases have no site.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "mutations/alleles.hpp"
#include "mutations/profiles.hpp"

namespace clonelink::ancestry {

struct Indel {
    int site;           // the first that is deleted, or the one after the inserted bases
    int length;         // negative for a deletion
    std::string bases;  // those inserted

    bool operator<(const Indel& other) const { return std::tie(site, length) < std::tie(other.site, other.length); }
    bool operator==(const Indel& other) const { return site == other.site && length == other.length; }
};

// A flank, read outwards, or the junction.
struct Stretch {
    std::string bases;     // as they were read
    std::string germline;  // without gaps; in the junction, the aligner's guess at each of `bases`
    std::string gapped;    // a flank's germline with its IMGT gaps
    std::vector<Indel> indels;

    // One letter for each site: - if it is deleted, and a dot if the read does not reach it.
    std::string laid(std::size_t sites) const;
};

struct Descendant {
    Stretch v, junction, j;
    const Profile* profile;
    const Allele* allele;
    float doubt;              // the expected number of wrong bases in its V allele
    bool is_foreign = false;  // its flank cannot be aligned to the clone's germline

    // The allele takes the place of the alignment's V germline, with which it is in step.
    Descendant(const Alignment& alignment, const Profile& profile, const Allele& allele, float doubt);
};

struct LaidRow {
    std::string sites;  // empty if the row is too unlike the germline
    std::vector<Indel> indels;
};

// What the descendants have in common. Flanks are read outwards.
struct Frame {
    std::string v, gapped_v, j;
    const Allele* allele;
    double doubt;          // the expected number of wrong bases in `v`, and in the junction's length
    std::string read_j;    // the J flank of the least mutated descendant, site by site
    double mutated_share;  // of that descendant's bases
    std::string guess;     // the aligners' vote on the junction, with N where they see no gene
    std::vector<LaidRow> rows;
};

// The order of the descendants does not matter.
Frame lay_descendants(std::vector<Descendant> descendants);

}  // namespace clonelink::ancestry
