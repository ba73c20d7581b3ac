// A network's weights on the host, and their safetensors file. Link vacate::torch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace vacate {

struct Array {
  std::vector<std::int64_t> shape;
  std::vector<float> values;  ///< row-major

  bool operator==(const Array&) const = default;
};

/// By the names of a PyTorch `state_dict`.
using Weights = std::map<std::string, Array>;

/// Replaces the file in one step, so that it is never seen half written.
void write_safetensors(const std::filesystem::path& file, const Weights& weights);
/// Reads float32 tensors, and checks the CRC-32 that `write_safetensors` leaves in the metadata if
/// it is there. A damaged file is an InputError.
Weights read_safetensors(const std::filesystem::path& file);

}  // namespace vacate
