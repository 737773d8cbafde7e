#pragma once

#include <cmath>

#include "bindings/common.hpp"
#include "germline/mutation_odds.hpp"
#include "germline/recombination.hpp"

namespace clonelink::bindings {

template <class Numbers>
void require_positive(const Numbers& numbers) {
    const auto positive = [](double number) { return number > 0 && std::isfinite(number); };
    require(!numbers.empty() && std::all_of(numbers.begin(), numbers.end(), positive), "expected positive weights");
}

inline Lengths lengths_of(const Weights& weights) {
    require_positive(weights);
    return Lengths(weights);
}

// Those of the mutation model: four for each context.
inline Weights checked_rates(const Array<double>& rates) {
    Weights values = sized(rates, 4 * kContexts);
    require_positive(values);
    return values;
}

}  // namespace clonelink::bindings
