// One chain of one clone: its naive ancestor, and its descendants in that ancestor's columns.
#pragma once

#include <string>
#include <vector>

#include "ancestry/descendants.hpp"
#include "ancestry/evidence.hpp"
#include "ancestry/genes.hpp"
#include "ancestry/residues.hpp"

namespace clonelink::ancestry {

struct Models {
    const GeneKnowledge& genes;
    const S5FModel& mutation;
};

// The characters of a chain are its sites, and after them one for each distinct indel.
class Chain {
public:
    Chain(std::vector<Descendant> descendants, int locus, const Models& models, const Workers& workers);

    bool has_row(std::size_t row) const { return !rows_[row].sites.empty(); }
    bool has_rows() const { return !junction_.bases.empty(); }
    const NaiveJunction& junction() const { return junction_; }
    const Allele* allele() const { return allele_; }
    std::size_t sites() const { return naive_.size(); }

    // The ancestor in whole codons; the places in it that no read covers, as 1-21,350-360; and its expected errors.
    std::string_view naive_sequence() const;
    std::string unread_places() const;
    double expected_errors() const;

    States root() const;
    States states_of(std::size_t row) const;
    std::int32_t count_indels(std::size_t row) const { return static_cast<std::int32_t>(rows_[row].indels.size()); }
    bool is_in_frame(std::size_t row) const;

    // These are in columns: sites with the IMGT gaps between them.
    std::string naive_alignment() const { return in_columns(naive_); }
    std::string row_alignment(std::size_t row) const { return in_columns(rows_[row].sites); }
    std::string in_columns(std::string_view sites) const;
    Span masked_columns() const;                           // those that come from neither V nor J
    std::string describe(const Mutation& mutation) const;  // as A123G, del100-105 or ins100GGT

    // These take a letter for each site.
    std::string sites_of(const State* characters) const;
    std::string residue_changes(std::string_view before, std::string_view after) const {
        return numbering_.changes(before, after);
    }
    std::string row_changes(std::size_t row) const { return numbering_.changes(naive_, rows_[row].sites); }
    Substitutions substitutions_in(std::string_view sites) const;

private:
    void drop_leader(std::size_t sites);
    void append_to_j(std::string_view bases);
    void undo_stops();
    std::size_t column_of(std::size_t site) const;

    std::string v_columns_;  // forwards; see GeneKnowledge::KnownV
    const Allele* allele_ = nullptr;
    std::string_view layout_;
    Numbering numbering_;
    double gene_doubt_ = 0;  // the expected number of wrong bases outside the junction
    std::size_t v_sites_ = 0;
    std::string naive_;
    NaiveJunction junction_;
    std::vector<LaidRow> rows_;
    std::vector<Indel> indels_;
};

// The characters past the sites are 0.
States encode(std::string_view sites, std::size_t characters);

// Joins taxa with equal states, and returns where each went.
std::vector<std::int32_t> merge_equal(std::vector<Taxon>& taxa);

}  // namespace clonelink::ancestry
