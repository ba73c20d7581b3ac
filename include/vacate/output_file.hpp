// A file that is checked before the work, and written whole or not at all after it.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "vacate/options.hpp"
#include "vacate/plan.hpp"

namespace vacate {

class OutputFile {
 public:
  /// Refuses another extension, a folder that is not there, and a file that one of `inputs` was
  /// read from.
  OutputFile(std::filesystem::path path, Choices extensions, std::span<const Plan> inputs);

  /// In lower case, with its dot.
  [[nodiscard]] const std::string& extension() const { return extension_; }
  void write(std::string_view bytes) const;

 private:
  std::filesystem::path path_;
  std::string extension_;
};

}  // namespace vacate
