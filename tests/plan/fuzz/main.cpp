// libFuzzer's way in. Which reader it explores follows from the samples that it starts with.
#include <cstdint>

#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  vacate::test::try_file(bytes);
  vacate::test::try_options(bytes);
  return 0;
}
