#include <cstdlib>

#include "bindings/common.hpp"
#include "core/simd.hpp"

PYBIND11_MODULE(_core, module) {
    using namespace clonelink;
    using namespace clonelink::bindings;

    const char* forced = std::getenv("CLONELINK_SIMD");
    if (forced != nullptr && *forced != '\0') use_simd(forced);
    module.def("simd_supported", &simd_supported);
    module.def("use_simd", &use_simd, py::arg("name"));
    py::register_exception<TooLarge>(module, "TooLarge", py::module_::import("clonelink.errors").attr("DataError"));

    bind_crew(module);
    bind_germline(module.def_submodule("germline"));
    bind_annotator(module.def_submodule("annotator"));
    bind_ancestry(module.def_submodule("ancestry"));
    bind_mutations(module.def_submodule("mutations"));
    bind_annotation(module.def_submodule("annotation"));
    bind_clones(module.def_submodule("clones"));
    bind_matching(module.def_submodule("matching"));
    bind_expression(module.def_submodule("expression"));
    bind_likelihood(module.def_submodule("likelihood"));
    bind_rows(module.def_submodule("rows"));
    bind_simulation(module.def_submodule("simulation"));
}
