#include "ancestry/chain.hpp"

#include <map>
#include <numeric>

#include "core/bases.hpp"
#include "core/codes.hpp"

namespace clonelink::ancestry {

States encode(std::string_view sites, std::size_t characters) {
    States states(characters);
    std::transform(sites.begin(), sites.end(), states.begin(), [](char base) { return state_of(base); });
    return states;
}

std::vector<std::int32_t> merge_equal(std::vector<Taxon>& taxa) {
    std::vector<Taxon> distinct;
    std::vector<std::int32_t> places;
    CodeTable table(taxa.size());
    for (Taxon& taxon : taxa) {
        const auto [place, added] =
            table.find_or_add(hash_bytes(taxon.states.data(), taxon.states.size()),
                              [&](std::int32_t known) { return distinct[known].states == taxon.states; });
        places.push_back(place);
        if (added) {
            distinct.push_back(std::move(taxon));
        } else {
            distinct[place].abundance += taxon.abundance;
            distinct[place].isotype = earlier_isotype(distinct[place].isotype, taxon.isotype);
        }
    }
    taxa = std::move(distinct);
    return places;
}

Chain::Chain(std::vector<Descendant> descendants, int locus, const Models& models, const Workers& workers) {
    if (descendants.empty()) return;
    Frame frame = lay_descendants(std::move(descendants));
    rows_ = std::move(frame.rows), allele_ = frame.allele;
    naive_ = reversed(frame.v) + std::string(frame.guess.size(), 'N') + frame.j;
    const GeneKnowledge::KnownV& v = models.genes.recognise(frame.gapped_v);
    v_columns_ = reversed(v.columns), layout_ = v.layout;
    v_sites_ = v_columns_.size() - std::count(v_columns_.begin(), v_columns_.end(), '.');
    if (v_sites_ < frame.v.size()) drop_leader(frame.v.size() - v_sites_);

    for (const LaidRow& row : rows_) indels_.insert(indels_.end(), row.indels.begin(), row.indels.end());
    std::sort(indels_.begin(), indels_.end(),
              [](const Indel& a, const Indel& b) { return a == b ? a.bases < b.bases : a < b; });
    indels_.erase(std::unique(indels_.begin(), indels_.end()), indels_.end());

    std::vector<Taxon> taxa;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (has_row(row)) taxa.push_back({states_of(row)});
    }
    if (taxa.empty()) return;
    merge_equal(taxa);
    const Evidence evidence = weigh_descendants(root(), sites(), v_sites_, v_sites_ + frame.guess.size(),
                                                std::move(taxa), models.mutation, workers);
    junction_ = models.genes.naive_junction(frame, locus, evidence);
    naive_.replace(v_sites_, junction_.bases.size(), junction_.bases);
    const GeneKnowledge::WholeJ j = models.genes.complete_j(frame, junction_.bases);
    append_to_j(std::string_view(j.flank).substr(frame.j.size()));
    gene_doubt_ = frame.doubt + j.doubt;
    undo_stops();
    numbering_ = Numbering(layout_, v_sites_, junction_.bases.size(), j.flank.size());
}

void Chain::append_to_j(std::string_view bases) {
    naive_ += bases;
    for (LaidRow& row : rows_) row.sites.append(row.sites.empty() ? 0 : bases.size(), '.');
}

// A naive cell made a receptor. So a stop that no descendant has, as in an allele that is a pseudogene, gives way to
// their commonest codon.
void Chain::undo_stops() {
    const std::size_t junction_end = v_sites_ + junction_.bases.size();
    const std::size_t end = junction_.bases.size() % kCodon == 0 ? sites() : v_sites_;
    for (std::size_t start = v_sites_ % kCodon; start + kCodon <= end; start += kCodon) {
        if (amino_acid(&naive_[start]) != '*') continue;
        std::map<std::string, int> codons;
        bool is_read = false;
        for (const LaidRow& row : rows_) {
            const char residue = row.sites.empty() ? 'X' : amino_acid(&row.sites[start]);
            is_read |= residue == '*';
            if (residue != 'X') ++codons[row.sites.substr(start, kCodon)];
        }
        if (is_read || codons.empty()) continue;
        const auto commonest =
            std::max_element(codons.begin(), codons.end(), [](auto& a, auto& b) { return a.second < b.second; });
        naive_.replace(start, kCodon, commonest->first);
        if (v_sites_ <= start && start < junction_end)
            junction_.bases.replace(start - v_sites_, kCodon, commonest->first);
    }
}

std::string_view Chain::naive_sequence() const {
    const std::string_view from_codon = std::string_view(naive_).substr(v_sites_ % kCodon);
    const std::size_t j_sites = sites() - v_sites_ - junction_.bases.size();
    return from_codon.substr(0, from_codon.size() - j_sites % kCodon);
}

std::string Chain::unread_places() const {
    const std::size_t first = v_sites_ % kCodon, size = naive_sequence().size();
    const auto is_unread = [&](std::size_t at) {
        const auto reads = [&](const LaidRow& row) { return !row.sites.empty() && is_base(row.sites[first + at]); };
        return at < size && std::none_of(rows_.begin(), rows_.end(), reads);
    };
    std::string text;
    for (std::size_t at = 0; at < size; ++at) {
        if (!is_unread(at)) continue;
        text.append(text.empty() ? "" : ",").append(std::to_string(at + 1));
        while (is_unread(at + 1)) ++at;
        text.append("-").append(std::to_string(at + 1));
    }
    return text;
}

double Chain::expected_errors() const {
    const std::vector<double>& sure = junction_.certainty;
    return gene_doubt_ + static_cast<double>(sure.size()) - std::accumulate(sure.begin(), sure.end(), 0.0);
}

Substitutions Chain::substitutions_in(std::string_view sites) const {
    const std::size_t junction_end = v_sites_ + junction_.bases.size();
    const std::string_view naive = naive_;
    Substitutions found;
    found.add_v(reversed(sites.substr(0, v_sites_)), reversed(naive.substr(0, v_sites_)), layout_);
    found.add_j(sites.substr(junction_end), naive.substr(junction_end));
    return found;
}

void Chain::drop_leader(std::size_t sites) {
    naive_.erase(0, sites);
    for (LaidRow& row : rows_) {
        row.sites.erase(0, sites);
        for (Indel& indel : row.indels) indel.site -= static_cast<int>(sites);
        const auto outside = [](const Indel& indel) { return indel.site <= 0; };
        row.indels.erase(std::remove_if(row.indels.begin(), row.indels.end(), outside), row.indels.end());
    }
}

States Chain::root() const { return encode(naive_, sites() + indels_.size()); }

States Chain::states_of(std::size_t row) const {
    const LaidRow& own = rows_[row];
    States states = encode(own.sites, sites() + indels_.size());
    for (std::size_t at = 0; at < indels_.size(); ++at) {
        const bool present = std::binary_search(own.indels.begin(), own.indels.end(), indels_[at]);
        const bool reached = own.sites[std::max(indels_[at].site, 1) - 1] != '.';
        states[sites() + at] = present ? 1 : reached ? 0 : kUnknown;
    }
    return states;
}

bool Chain::is_in_frame(std::size_t row) const {
    int length = static_cast<int>(junction_.bases.size());
    for (const Indel& indel : rows_[row].indels) length += indel.length;
    return length % 3 == 0;
}

std::string Chain::in_columns(std::string_view sites) const {
    std::string columns;
    columns.reserve(v_columns_.size() + sites.size() - v_sites_);
    columns = v_columns_;
    std::size_t site = 0;
    for (std::size_t begin = columns.find_first_not_of('.'); begin != std::string::npos;) {
        const std::size_t end = std::min(columns.find('.', begin), columns.size());
        site += sites.copy(&columns[begin], end - begin, site);
        begin = columns.find_first_not_of('.', end);
    }
    columns.append(sites.substr(site));
    return columns;
}

std::size_t Chain::column_of(std::size_t site) const {
    if (site >= v_sites_) return site - v_sites_ + v_columns_.size();
    std::size_t column = 0;
    for (std::size_t passed = 0; v_columns_[column] == '.' || passed++ < site;) ++column;
    return column;
}

std::string Chain::sites_of(const State* characters) const {
    std::string letters(sites(), 'N');
    std::transform(characters, characters + sites(), letters.begin(), [](State state) { return "ACGTN"[state]; });
    for (std::size_t at = 0; at < indels_.size(); ++at) {
        if (characters[sites() + at] == 1) std::fill_n(letters.begin() + indels_[at].site, -indels_[at].length, '-');
    }
    return letters;
}

Span Chain::masked_columns() const {
    return {v_columns_.size() + junction_.from_v, v_columns_.size() + junction_.bases.size() - junction_.from_j};
}

std::string Chain::describe(const Mutation& mutation) const {
    const auto number = [&](std::size_t site) { return std::to_string(column_of(site) + 1); };
    const auto site = static_cast<std::size_t>(mutation.site);
    if (site < sites()) return "ACGT"[mutation.from] + number(site) + "ACGT"[mutation.to];
    const Indel& indel = indels_[site - sites()];
    const std::string text = indel.length > 0
                                 ? "ins" + number(indel.site) + indel.bases
                                 : "del" + number(indel.site) + "-" + number(indel.site - indel.length - 1);
    return mutation.to == 1 ? text : "un" + text;
}

}  // namespace clonelink::ancestry
