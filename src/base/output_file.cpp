#include "vacate/base/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <format>
#include <fstream>
#include <utility>

#include "base/words.hpp"
#include "vacate/error.hpp"

namespace vacate {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, Choices extensions,
                       std::span<const std::filesystem::path> inputs, std::string_view mark)
    : path_(std::move(path)), extension_(path_.extension().string()) {
  std::ranges::transform(extension_, extension_.begin(), lower);
  if (!std::ranges::contains(extensions, extension_)) {
    throw InputError(std::format("cannot tell what to write to '{}': end its name with {}",
                                 path_.string(), joined(extensions, " or ")));
  }
  std::error_code absent;
  if (path_.has_parent_path() && !fs::is_directory(path_.parent_path(), absent)) {
    throw InputError(std::format("there is no folder {}: make it, or choose another",
                                 path_.parent_path().string()));
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, path_, absent)) {
      throw InputError(
          std::format("{} is the plan that is being read: choose another name", path_.string()));
    }
  }
  if (mark.empty() || !fs::exists(path_, absent)) return;
  std::string start(2048, '\0');
  if (fs::is_regular_file(path_, absent)) {
    start.resize(std::ifstream(path_, std::ios::binary).read(start.data(), 2048).gcount());
  }
  if (!start.contains(mark) && fs::file_size(path_, absent) != 0) {
    throw InputError(std::format(
        "{} exists, and is not an earlier output of this kind: choose another name, or delete it",
        path_.string()));
  }
}

void OutputFile::write(std::string_view bytes) const {
  write([&](std::ostream& file) { file.write(bytes.data(), std::ssize(bytes)); });
}

void OutputFile::write(const std::function<void(std::ostream&)>& fill) const {
  const fs::path partial =
      path_.parent_path() / std::format(".{}.{}", path_.filename().string(), getpid());
  std::ofstream file(partial, std::ios::binary);
  std::error_code absent;
  try {
    if (file) fill(file);
  } catch (...) {
    fs::remove(partial, absent);
    throw;
  }
  file.close();
  std::error_code error(errno, std::generic_category());
  if (file) fs::rename(partial, path_, error);
  if (!file || error) {
    fs::remove(partial, absent);
    throw WriteError(
        std::format("cannot write {} ({}): choose another place", path_.string(), error.message()));
  }
}

OutputFolder::OutputFolder(const std::optional<std::string>& wanted, std::string_view name)
    : path_(wanted.value_or(std::format("runs/{}-1", name))) {
  std::error_code error;
  // Of several processes that start together, only one can make a folder.
  const auto taken = [&] {
    return fs::exists(path_, error) || (!fs::create_directories(path_, error) && !error);
  };
  for (int n = 2; !wanted && taken(); ++n) {
    path_ = std::format("runs/{}-{}", name, n);
  }
  fs::create_directories(path_, error);
  if (error || !fs::is_empty(path_, error)) {
    throw InputError(std::format("cannot save in {} ({}); give --out a new folder", path_.string(),
                                 error ? error.message() : "it is not empty"));
  }
}

void OutputFolder::save(std::string_view file, std::string_view text) const {
  OutputFile(path_ / file, {".csv", ".svg", ".json"}).write(text);
}

}  // namespace vacate
