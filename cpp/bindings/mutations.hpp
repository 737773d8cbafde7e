// The mutations of some rows, as Python holds them and hands them to other kernels.
#pragma once

#include "bindings/common.hpp"
#include "mutations/genotype.hpp"

namespace clonelink::bindings {

struct Mutations {
    Profiles profiles;
    py::object lender = py::none();  // the column, or the other Mutations, in which borrowed profiles lie
    int threads = 1;

    template <class Read>
    auto each(Read&& read) const {
        constexpr std::size_t kAhead = 16;
        std::vector<decltype(read(Profile{}))> values(profiles.size());
        run_kernel(threads, [&](const Workers& workers) {
            workers.for_each(values.size(), 1 << 14, [&](std::size_t row) {
                profiles[std::min(row + kAhead, values.size() - 1)].prefetch();
                values[row] = read(profiles[row]);
            });
        });
        return to_array(std::move(values));
    }
};

}  // namespace clonelink::bindings
