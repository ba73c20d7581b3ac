#include "vacate/room_options.hpp"

#include <format>
#include <thread>

#include "base/cores.hpp"

namespace vacate {
namespace {

/// FNV-1a over each plan's size and cells.
std::uint64_t fingerprint(const std::vector<Plan>& plans) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (const Plan& plan : plans) {
    add(plan.rows());
    add(plan.cols());
    for (const Cell cell : plan.cells()) add(static_cast<std::uint64_t>(cell));
  }
  return hash;
}

Record plan_record(const std::vector<Plan>& plans) {
  Record record;
  if (plans.empty()) return record;
  return record.set("name", plans[0].name())
      .set("rows", plans[0].rows())
      .set("cols", plans[0].cols())
      .set("pool", plans.size())
      .set("fingerprint", std::format("{:016x}", fingerprint(plans)));
}

Record hardware_record(const RoomsConfig& config) {
  Record record;
  record.set("device", config.device.name()).set("name", config.device.hardware());
  if (config.device.is_cuda()) return record;
  const Simd simd = config.simd == Simd::best ? best_simd() : config.simd;
  constexpr std::array kSimdNames{"best", "avx512", "avx2", "portable"};
  return record.set("simd", kSimdNames[static_cast<std::size_t>(simd)])
      .set("cores", std::thread::hardware_concurrency())
      .set("threads", config.threads > 0 ? config.threads : default_threads());
}

}  // namespace

Record provenance(const Record& settings, const RoomsConfig& config) {
  std::error_code unknown;
  return Record()
      .set("version", version())
      .set("directory", std::filesystem::current_path(unknown).string())
      .set("settings", settings)
      .set("plan", plan_record(config.plans))
      .set("hardware", hardware_record(config));
}

}  // namespace vacate
