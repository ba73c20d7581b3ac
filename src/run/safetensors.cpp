// A safetensors file is the length of its header (8 bytes, little-endian), the header (JSON that
// gives each tensor's type, shape and place in the data), and the data.
#include <zlib.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/train/weights.hpp"

namespace vacate {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::json;
constexpr const char* kMetadata = "__metadata__";
constexpr std::uint64_t kLongestHeader = 1U << 24U;

std::string checksum(std::string_view data) {
  return std::format("{:08x}",
                     crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()));
}

/// A type's name ends with its width in bits, but for BOOL.
int element_bytes(const std::string& type) {
  if (type.ends_with("64")) return 8;
  if (type.ends_with("32")) return 4;
  return type.ends_with("16") ? 2 : 1;
}

/// `unclaimed` is the data that no tensor has taken yet, in bytes.
StoredTensor read_tensor(const std::string& name, const Json& entry, std::string_view data,
                         std::uint64_t& unclaimed) {
  StoredTensor tensor{.type = entry.at("dtype"), .shape = entry.at("shape")};
  const std::uint64_t begin = entry.at("data_offsets").at(0);
  const std::uint64_t end = entry.at("data_offsets").at(1);
  if (begin > end || end > data.size() || end - begin > unclaimed) {
    throw InputError(std::format("it ends before {} does", name));
  }
  double bytes = element_bytes(tensor.type);
  for (const std::int64_t side : tensor.shape) bytes *= side < 0 ? NAN : static_cast<double>(side);
  if (bytes != static_cast<double>(end - begin)) {
    throw InputError(std::format("the shape of {} contradicts its size", name));
  }
  unclaimed -= end - begin;
  tensor.bytes = data.substr(begin, end - begin);
  return tensor;
}

StoredTensors read_tensors(const Json& header, std::string_view data) {
  StoredTensors tensors;
  std::uint64_t unclaimed = data.size();
  for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
    if (name != kMetadata) tensors[name] = read_tensor(name, entry, data, unclaimed);
  }
  if (header.contains(kMetadata) && header[kMetadata].contains("crc32") &&
      header[kMetadata]["crc32"] != checksum(data)) {
    throw InputError("its data does not match its checksum");
  }
  return tensors;
}

}  // namespace

std::string encode_safetensors(const StoredTensors& tensors) {
  Json header;
  std::string data;
  // Widest elements first, so that every tensor is aligned for readers that map the file.
  for (const int width : {8, 4, 2, 1}) {
    for (const auto& [name, tensor] : tensors) {
      if (element_bytes(tensor.type) != width) continue;
      const std::size_t begin = data.size();
      data += tensor.bytes;
      header[name] = {
          {"dtype", tensor.type}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
    }
  }
  header[kMetadata] = {{"format", "pt"}, {"crc32", checksum(data)}};
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  return std::string(length.begin(), length.end()) + text + data;
}

StoredTensors decode_safetensors(std::string_view bytes) {
  std::uint64_t length = 0;
  bytes.copy(reinterpret_cast<char*>(&length), sizeof length);
  if (bytes.size() < sizeof length ||
      length > std::min(bytes.size() - sizeof length, kLongestHeader)) {
    throw InputError("it has no safetensors header");
  }
  try {
    return read_tensors(Json::parse(bytes.substr(sizeof length, length)),
                        bytes.substr(sizeof length + length));
  } catch (const Json::exception&) {
    throw InputError("its header is damaged");
  }
}

StoredTensors read_stored_tensors(const std::filesystem::path& file) {
  std::error_code failure;
  const std::uint64_t size = std::filesystem::file_size(file, failure);
  if (failure) throw InputError(failure.message());
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("it cannot be read to its end");
  }
  return decode_safetensors(bytes);
}

void write_safetensors(const std::filesystem::path& file, const Weights& weights) {
  StoredTensors tensors;
  for (const auto& [name, array] : weights) {
    const auto* first = reinterpret_cast<const char*>(array.values.data());
    tensors[name] = {"F32", array.shape, {first, first + array.values.size() * sizeof(float)}};
  }
  OutputFile(file, {".safetensors"}).write(encode_safetensors(tensors));
}

Weights weights_of(const StoredTensors& tensors) {
  Weights weights;
  for (const auto& [name, tensor] : tensors) {
    if (tensor.type != "F32") throw InputError(std::format("{} is not float32", name));
    Array& array = weights[name];
    array = {tensor.shape, std::vector<float>(tensor.bytes.size() / sizeof(float))};
    tensor.bytes.copy(reinterpret_cast<char*>(array.values.data()), tensor.bytes.size());
  }
  return weights;
}

Weights read_safetensors(const std::filesystem::path& file) {
  try {
    return weights_of(read_stored_tensors(file));
  } catch (const InputError& error) {
    throw InputError(std::format("cannot load {}: {}; restore the file or train again",
                                 file.string(), error.what()));
  }
}

}  // namespace vacate
