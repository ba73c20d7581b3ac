// `vacate.FloorField` and `vacate.Bdi`.
#pragma once

#include "module.hpp"
#include "vacate/bdi.hpp"
#include "vacate/trial.hpp"

namespace vacate::python {

struct FloorFieldMaker : PolicyMaker {
  explicit FloorFieldMaker(const nb::dict& given);

  nb::dict keywords;
};

struct BdiMaker : PolicyMaker {
  explicit BdiMaker(const nb::dict& given);

  nb::dict keywords;
  std::shared_ptr<const BdiModel> model;
};

/// After their base class.
void bind_crowds(nb::module_& module);

}  // namespace vacate::python
