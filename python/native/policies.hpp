// A policy that is bound to a batch.
#pragma once

#include "batch.hpp"
#include "policy_maker.hpp"

namespace vacate::python {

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
