#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/codes.hpp"
#include "core/strings.hpp"

namespace clonelink {

// Codes for the distinct values of a column that arrives in pieces. Values are trimmed, and code 0 is the empty one.
class Vocabulary {
public:
    explicit Vocabulary(std::vector<std::string> blanks) : blanks_(std::move(blanks)) { code_of({}); }

    std::vector<std::int32_t> encode(const Strings& texts) {
        std::vector<std::int32_t> codes(texts.size());
        for (std::size_t row = 0; row < texts.size(); ++row) {
            if (row > 0 && texts[row] == texts[row - 1]) {  // subjects, samples and loci come in long runs
                codes[row] = codes[row - 1];
                continue;
            }
            const std::string_view text = trimmed(texts[row]);
            codes[row] = std::find(blanks_.begin(), blanks_.end(), text) == blanks_.end() ? code_of(text) : 0;
        }
        return codes;
    }

    const OwnedStrings& values() const { return values_; }

private:
    std::int32_t code_of(std::string_view text) {
        const auto [code, added] = table_.find_or_add(hash_bytes(text.data(), text.size()),
                                                      [&](std::int32_t known) { return values_[known] == text; });
        if (added) values_.push_back(text);
        return code;
    }

    std::vector<std::string> blanks_;
    OwnedStrings values_;
    CodeTable table_;
};

}  // namespace clonelink
