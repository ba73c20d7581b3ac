// What the tests of plans and pictures expect of a call, and where they put their files.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"

namespace vacate::test {

/// Whether `call` throws an InputError whose message has every one of `parts`.
template <class Call>
testing::AssertionResult refuses(Call call, std::initializer_list<std::string_view> parts) {
  try {
    call();
  } catch (const InputError& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "no \"" << part << "\" in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it was accepted";
}

inline testing::AssertionResult refuses_file(std::string_view bytes,
                                             std::initializer_list<std::string_view> parts,
                                             const ReadOptions& options = {}) {
  return refuses([&] { decode_plan(bytes, options); }, parts);
}

inline std::string decoded(std::string_view bytes, const ReadOptions& options = {}) {
  return plan_text(decode_plan(bytes, options));
}

inline std::string contents(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

/// An empty folder that is removed with this object.
class Folder {
 public:
  Folder() { std::filesystem::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  /// Returns the file's path.
  std::string put(const std::string& name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }

  const std::filesystem::path path = testing::TempDir() + "vacate-" + std::to_string(getpid());
};

}  // namespace vacate::test
