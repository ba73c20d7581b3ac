// LibTorch takes seconds to load, so `vacate` does not link it. Work that needs it goes, with the
// same arguments, to `vacate-torch` in the same folder.
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <format>
#include <system_error>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/error.hpp"

namespace vacate::cli {
namespace {

[[noreturn]] void hand_over() {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("vacate-torch");
  execv(program.c_str(), arguments());
  const std::string cause = std::generic_category().message(errno);
  throw InputError(std::format("networks need {} ({}); build with -DVACATE_TORCH=ON, as ./run does",
                               program.string(), cause));
}

[[maybe_unused]] const bool kListed = [] {
  for (const auto& [name, summary] :
       {std::pair{"train", kTrainSummary}, std::pair{"paper", kPaperSummary}}) {
    commands().push_back({.name = name,
                          .summary = summary,
                          .run = [](bool /*json*/) { hand_over(); },
                          .elsewhere = true});
  }
  return true;
}();

}  // namespace

LibTorch libtorch() { hand_over(); }

}  // namespace vacate::cli
