#include "vacate/output_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "plan/words.hpp"
#include "vacate/error.hpp"

namespace vacate {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, Choices extensions, std::span<const Plan> inputs)
    : path_(std::move(path)), extension_(path_.extension().string()) {
  std::ranges::transform(extension_, extension_.begin(), plan::lower);
  if (std::ranges::count(extensions, extension_) == 0) {
    throw InputError(fmt::format("cannot tell what to write to '{}': end its name with {}",
                                 path_.string(), fmt::join(extensions, " or ")));
  }
  std::error_code absent;
  if (path_.has_parent_path() && !fs::is_directory(path_.parent_path(), absent)) {
    throw InputError(fmt::format("there is no folder {}: make it, or choose another",
                                 path_.parent_path().string()));
  }
  for (const Plan& input : inputs) {
    if (fs::equivalent(input.name(), path_, absent)) {
      throw InputError(
          fmt::format("{} is the plan that is being read: choose another name", path_.string()));
    }
  }
}

void OutputFile::write(std::string_view bytes) const {
  const fs::path partial =
      path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), getpid());
  std::ofstream file(partial, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  std::error_code error(errno, std::generic_category());
  if (file) fs::rename(partial, path_, error);
  if (!file || error) {
    std::error_code absent;
    fs::remove(partial, absent);
    throw InputError(
        fmt::format("cannot write {} ({}): choose another place", path_.string(), error.message()));
  }
}

}  // namespace vacate
