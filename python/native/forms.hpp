// The forms in which actions and observations cross.
#pragma once

#include "arrays.hpp"
#include "vacate/base/options.hpp"
#include "vacate/rooms.hpp"

namespace vacate::python {

struct FormOptions {
  std::string action = "mask";
  std::string observation = "float32";
  std::string layout = "nchw";
  bool distances = false;
  std::optional<std::string> arrays;

  static void fields(auto& self, auto&& field) {
    field("action", self.action, "The form of an action",
          Choices{"mask", "scores", "cell", "directions"});
    field("observation", self.observation, "The type of an observation",
          Choices{"float32", "uint8", "bfloat16", "packed"});
    field("layout", self.layout, "Whether an observation has its planes first or last",
          Choices{"nchw", "nhwc"});
    field("distances", self.distances,
          "Observations have the planes that say where the exits are and where people can go");
    field("arrays", self.arrays, "Whose arrays to return; by default numpy, or torch on a GPU",
          Choices{"numpy", "torch", "jax", "cupy"});
  }
};

enum class Form : std::uint8_t { mask, scores, cell, directions };

/// An action, and the array that it points into.
struct SharedAction {
  Action action;
  Shared shared;
};

/// `FormOptions`, resolved.
struct Forms {
  explicit Forms(const FormOptions& options);

  [[nodiscard]] SharedAction read(const Arrays& arrays, const Rooms& rooms, nb::handle array) const;
  [[nodiscard]] Shape observation_shape(const Rooms& rooms) const;
  [[nodiscard]] Observation observation(const Shared& shared) const {
    return {shared.span<std::byte>(), format, layout, distances};
  }

  Form action;
  Format format;
  Layout layout;
  bool distances;
  std::string dtype;  ///< of an observation
};

}  // namespace vacate::python
