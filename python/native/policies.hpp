// The library's own policies, as Python names and holds them.
#pragma once

#include <map>

#include "batch.hpp"
#include "vacate/policy.hpp"

namespace vacate::python {

/// `vacate.Policy`. A function that returns one offers a policy with options of its own.
struct PolicyMaker {
  std::function<Policy(const RoomsConfig&)> make;
};

/// The policies that a string can name. A `Bindings` may add to them.
std::map<std::string, PolicyMaker>& named_policies();

/// From a name, a `vacate.Policy` or a run's folder.
Policy make_policy(nb::handle policy, const RoomsConfig& config);

/// `vacate.Actor`: a policy that answers one batch with arrays.
class Actor {
 public:
  Actor(Batch& batch, nb::handle policy);
  nb::object operator()();

 private:
  nb::object owner_;
  Batch* batch_;
  Policy policy_;
};

}  // namespace vacate::python
