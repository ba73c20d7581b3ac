// `vacate._learn`: what needs LibTorch, kept apart so that `import vacate` does not load it.
#include <nanobind/stl/string.h>

#include "policy_maker.hpp"
#include "vacate/run_folder.hpp"

NB_MODULE(_learn, module) {
  module.def("saved_policy", [](const std::string& folder) {
    return vacate::python::PolicyMaker{[folder](const vacate::RoomsConfig& config) {
      return vacate::load_policy(folder, config);
    }};
  });
}
