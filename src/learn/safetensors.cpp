// A safetensors file is the length of its header (8 bytes, little-endian), the header (JSON that
// gives each tensor's type, shape and place in the data), and the data.
#include <fmt/core.h>
#include <zlib.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "vacate/error.hpp"
#include "vacate/output_file.hpp"
#include "vacate/weights.hpp"

namespace vacate {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::json;
constexpr const char* kMetadata = "__metadata__";
constexpr std::uint64_t kLongestHeader = 1U << 24U;

std::string checksum(std::string_view data) {
  return fmt::format("{:08x}",
                     crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()));
}

std::string read_bytes(std::istream& in, std::uint64_t count) {
  std::string bytes(count, '\0');
  if (!in.read(bytes.data(), static_cast<std::streamsize>(count))) {
    throw InputError("it cannot be read to its end");
  }
  return bytes;
}

/// `unclaimed` is the data that no tensor has taken yet, in bytes.
Array read_array(const std::string& name, const Json& entry, std::string_view data,
                 std::uint64_t& unclaimed) {
  if (entry.at("dtype") != "F32") throw InputError(fmt::format("{} is not float32", name));
  Array array{.shape = entry.at("shape")};
  const std::uint64_t begin = entry.at("data_offsets").at(0);
  const std::uint64_t end = entry.at("data_offsets").at(1);
  if (begin > end || end > data.size() || end - begin > unclaimed) {
    throw InputError(fmt::format("it ends before {} does", name));
  }
  double bytes = sizeof(float);
  for (const std::int64_t side : array.shape) bytes *= side < 0 ? NAN : static_cast<double>(side);
  if (bytes != static_cast<double>(end - begin)) {
    throw InputError(fmt::format("the shape of {} contradicts its size", name));
  }
  unclaimed -= end - begin;
  array.values.resize((end - begin) / sizeof(float));
  data.copy(reinterpret_cast<char*>(array.values.data()), end - begin, begin);
  return array;
}

Weights read_weights(std::istream& in, std::uint64_t size) {
  std::uint64_t length = 0;
  std::memcpy(&length, read_bytes(in, sizeof length).data(), sizeof length);
  if (length > std::min(size - sizeof length, kLongestHeader)) {
    throw InputError("it has no safetensors header");
  }
  const Json header = Json::parse(read_bytes(in, length));
  const std::string data = read_bytes(in, size - sizeof length - length);

  Weights weights;
  std::uint64_t unclaimed = data.size();
  for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
    if (name != kMetadata) weights[name] = read_array(name, entry, data, unclaimed);
  }
  if (header.contains(kMetadata) && header[kMetadata].contains("crc32") &&
      header[kMetadata]["crc32"] != checksum(data)) {
    throw InputError("its data does not match its checksum");
  }
  return weights;
}

}  // namespace

void write_safetensors(const std::filesystem::path& file, const Weights& weights) {
  Json header;
  std::string data;
  for (const auto& [name, array] : weights) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(array.values.data()),
                array.values.size() * sizeof(float));
    header[name] = {
        {"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {begin, data.size()}}};
  }
  header[kMetadata] = {{"format", "pt"}, {"crc32", checksum(data)}};
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // readers that map the file need the data aligned
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});

  OutputFile(file, {".safetensors"}, {})
      .write(std::string(length.begin(), length.end()) + text + data);
}

Weights read_safetensors(const std::filesystem::path& file) {
  const auto damaged = [&](std::string_view cause) {
    return InputError(
        fmt::format("cannot load {}: {}; restore the file or train again", file.string(), cause));
  };
  std::error_code failure;
  const std::uint64_t size = std::filesystem::file_size(file, failure);
  if (failure) throw damaged(failure.message());
  std::ifstream in(file, std::ios::binary);
  try {
    return read_weights(in, size);
  } catch (const Json::exception&) {
    throw damaged("its header is damaged");
  } catch (const InputError& error) {
    throw damaged(error.what());
  }
}

}  // namespace vacate
