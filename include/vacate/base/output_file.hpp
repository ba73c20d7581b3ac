// A file that is checked before the work, and written whole or not at all after it.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vacate/base/options.hpp"

namespace vacate {

class OutputFile {
 public:
  /// Refuses another extension, a folder that is not there, and any of `inputs`. An output of this
  /// kind has `mark` near its start, and a file there that lacks it is refused too.
  OutputFile(std::filesystem::path path, Choices extensions,
             std::span<const std::filesystem::path> inputs = {}, std::string_view mark = {});

  /// In lower case, with its dot.
  [[nodiscard]] const std::string& extension() const { return extension_; }
  void write(std::string_view bytes) const;
  /// For what may be too large to hold in memory. If `fill` throws, nothing is written.
  void write(const std::function<void(std::ostream&)>& fill) const;

 private:
  std::filesystem::path path_;
  std::string extension_;
};

/// A folder for the files of one study.
class OutputFolder {
 public:
  /// Chooses `wanted`, which must be missing or empty, or else the first of runs/NAME-1,
  /// runs/NAME-2, ... that is missing, and makes it.
  OutputFolder(const std::optional<std::string>& wanted, std::string_view name);

  [[nodiscard]] std::string name() const { return path_.string(); }
  /// A .csv, .svg or .json file.
  void save(std::string_view file, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vacate
