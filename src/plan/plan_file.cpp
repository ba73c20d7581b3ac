#include "vacate/plan_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <ranges>
#include <system_error>

#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

/// Mapped rather than read, so that a header can be refused without loading what follows it.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (!error && size_ > 0) {
      const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      start_ = file < 0 ? MAP_FAILED : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
      if (start_ == MAP_FAILED) error.assign(errno, std::generic_category());
      if (file >= 0) close(file);
    }
    if (error) {
      throw InputError(std::format("cannot read {} ({}): give the path of an ordinary file",
                                   path.string(), error.message()));
    }
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (start_ != nullptr) munmap(start_, size_);
  }

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

plan::Draft decode(std::string_view bytes, const ReadOptions& options) {
  if (bytes.starts_with(plan::kPngMagic)) return plan::read_png(bytes, options);
  if (options.metres_per_pixel) {
    throw InputError("--metres-per-pixel is for PNG pictures, and this is not one: leave it out");
  }
  if (bytes.starts_with(plan::kNpyMagic)) return plan::read_npy(bytes, options);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("this text is in UTF-16: save it as UTF-8, or a sheet as \"CSV UTF-8\"");
  }
  if (bytes.substr(0, 1024).find('\0') != std::string_view::npos) {
    throw InputError(
        "this is not UTF-8 text, a .npy array or a PNG. Save UTF-16 text or a workbook as "
        "\"CSV UTF-8\", and another kind of picture as PNG");
  }
  const std::vector<plan::Line> lines = plan::split_lines(bytes);
  return plan::has_moving_ai_header(lines) ? plan::read_moving_ai(lines, options)
                                           : plan::read_text(lines, options);
}

}  // namespace

Plan decode_plan(std::string_view bytes, const ReadOptions& options, std::string name) {
  plan::Draft draft;
  try {
    draft = decode(bytes, options);
  } catch (const InputError& error) {
    if (name.empty()) throw;
    throw InputError(std::format("{}: {}", name, error.what()));
  }
  return std::move(draft).finish(std::move(name));
}

Plan read_plan(const std::filesystem::path& file, const ReadOptions& options) {
  return decode_plan(MappedFile(file).bytes(), options, file.string());
}

Plan parse_plan(std::string_view text) { return decode_plan(text); }

std::string plan_text(const Plan& plan, std::string_view separator) {
  std::string text;
  text.reserve(plan.cells().size() * (1 + separator.size()) + plan.rows());
  int col = 0;
  for (const Cell cell : plan.cells()) {
    text += plan::kSymbols[static_cast<std::size_t>(cell)];
    if (++col == plan.cols()) {
      text += '\n';
      col = 0;
    } else if (!separator.empty()) {
      text += separator;
    }
  }
  return text;
}

std::vector<std::filesystem::path> files_of(std::span<const Plan> plans) {
  return plans | std::views::transform(&Plan::name) |
         std::ranges::to<std::vector<std::filesystem::path>>();
}

}  // namespace vacate
