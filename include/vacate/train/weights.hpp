// Tensors on the host, and their safetensors files. Link vacate::torch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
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

struct StoredTensor {
  std::string type;  ///< as safetensors names it: F32, I64, U8, BOOL, ...
  std::vector<std::int64_t> shape;
  std::string bytes;  ///< row-major

  bool operator==(const StoredTensor&) const = default;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// The bytes of a safetensors file.
std::string encode_safetensors(const StoredTensors& tensors);
/// Damage is an InputError whose message is the cause alone.
StoredTensors decode_safetensors(std::string_view bytes);
/// A tensor that is not float32 is an InputError.
Weights weights_of(const StoredTensors& tensors);
/// `decode_safetensors`, from a file.
StoredTensors read_stored_tensors(const std::filesystem::path& file);

}  // namespace vacate
