// `vacate._learn`: what needs LibTorch, kept apart so that `import vacate` does not load it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include "vacate/run_folder.hpp"

NB_MODULE(_learn, module) {
  module.def("saved_policy",
             [](const std::string& folder) { return vacate::saved_policy(folder); });
}
