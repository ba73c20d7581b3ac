// A policy that is bound to a batch.
#pragma once

#include "batch.hpp"
#include "vacate/trial.hpp"

namespace vacate::python {

/// From a name, a `vacate.Policy` or a run's folder.
PolicyMaker policy_maker(nb::handle policy);

/// `vacate.Actor`: a policy that answers one batch with arrays.
class Actor {
 public:
  Actor(Batch& batch, nb::handle policy);
  nb::object operator()();
  nb::object confidence();

 private:
  nb::object owner_;
  Batch* batch_;
  Policy policy_;
};

}  // namespace vacate::python
