// What every binding needs: NumPy and Arrow arguments, and running a kernel without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/linkage/agglomerate.hpp"
#include "core/strings.hpp"
#include "core/workers.hpp"

namespace clonelink::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

using Indices = Array<std::int32_t>;

// Raises ValueError. Kernels trust their arguments, so bindings check every size and index first.
inline void require(bool condition, const char* message) {
    if (!condition) throw py::value_error(message);
}

// A `lowest` of -1 allows that index, which stands for none.
inline void require_indices(const Indices& indices, std::size_t count, std::int32_t lowest = 0) {
    const auto inside = [&](std::int32_t index) {
        return index < 0 ? index >= lowest : static_cast<std::size_t>(index) < count;
    };
    require(std::all_of(indices.data(), indices.data() + indices.size(), inside), "an index is out of range");
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
    return {array.data(), array.data() + array.size()};
}

template <class T>
std::vector<T> sized(const Array<T>& array, std::size_t size) {
    require(static_cast<std::size_t>(array.size()) == size, "an array has the wrong size");
    return to_vector(array);
}

inline std::vector<std::int32_t> checked_indices(const Indices& indices, std::size_t size, std::size_t count) {
    require_indices(indices, count);
    return sized(indices, size);
}

// Hands the vector's memory to NumPy without a copy.
template <class T>
py::array_t<T> to_array(std::vector<T> values) {
    auto owned = std::make_unique<std::vector<T>>(std::move(values));
    const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<std::vector<T>*>(pointer); });
    const auto* held = owned.release();
    return py::array_t<T>(static_cast<py::ssize_t>(held->size()), held->data(), owner);
}

// Views of a PyArrow Array or ChunkedArray of strings or binary, valid while it lives. A null is an empty string.
Strings view_strings(const py::handle& column);

// The same, for one column or several that must have so many rows.
Strings view_rows(const py::handle& column, std::size_t rows);
std::vector<Strings> view_all(const std::vector<py::object>& columns, std::size_t rows);

// A PyArrow large_string array that takes over the memory.
py::object to_arrow(OwnedStrings strings);

Linkage parse_linkage(const std::string& name);

// For work that is too short to need a thread of its own, or Ctrl-C.
template <class Work>
auto without_gil(Work&& work) {
    const py::gil_scoped_release released;
    return work();
}

// Runs `kernel` without the GIL and stops it on Ctrl-C. The kernel must not touch Python objects.
void run_kernel(int threads, const std::function<void(const Workers&)>& kernel);

// The same, for a kernel that returns a value.
template <class Kernel>
auto result_of(int threads, Kernel&& kernel) {
    decltype(kernel(std::declval<const Workers&>())) result;
    run_kernel(threads, [&](const Workers& workers) { result = kernel(workers); });
    return result;
}

void bind_crew(py::module_ module);
void bind_annotation(py::module_ module);
void bind_annotator(py::module_ module);
void bind_germline(py::module_ module);
void bind_clones(py::module_ module);
void bind_matching(py::module_ module);
void bind_expression(py::module_ module);
void bind_likelihood(py::module_ module);
void bind_ancestry(py::module_ module);
void bind_mutations(py::module_ module);
void bind_rows(py::module_ module);
void bind_simulation(py::module_ module);

}  // namespace clonelink::bindings
