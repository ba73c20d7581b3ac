#include "run/general/weights.hpp"

namespace vacate {

std::string_view general_weights() {
  static constexpr unsigned char kBytes[] = {
#embed "weights.safetensors"
  };
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}

}  // namespace vacate
