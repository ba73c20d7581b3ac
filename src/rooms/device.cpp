#include "vacate/device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <mutex>
#include <print>

#include "base/words.hpp"
#include "gpu.hpp"
#include "rooms/limits.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

/// What follows the colon on the first line of a file in /proc that starts with `key`.
std::string proc_field(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t value = line.find_first_not_of(": \t", line.find(':'));
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::size_t free_host_memory() {
  const std::string available = proc_field("/proc/meminfo", "MemAvailable");
  const auto kibibytes = number_in<std::size_t>(available.substr(0, available.find(' ')));
  std::size_t free =
      kibibytes ? *kibibytes * 1024
                : static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  // A container is killed at its own limit, whatever the machine has free.
  std::size_t limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit) free = std::min(free, limit);
  return free;
}

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (bytes < kHugePage) {
    void* memory = std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
    if (memory == nullptr) return nullptr;
    std::memset(memory, 0, bytes);
    return {memory, std::free};
  }
  if (bytes > free_host_memory()) return nullptr;
  // Fresh pages are zero, and take no memory until the thread that uses them touches them.
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, [bytes](void* pages) { munmap(pages, bytes); }};
}

Device first_fitting_device() {
  const int count = gpu::device_count();
  for (int index = 0; index < count; ++index) {
    if (gpu::why_unfit(index).empty()) return {Device::Kind::cuda, index};
  }
  // Nobody should find out by the speed that their GPU stood idle.
  std::error_code unknown;
  if (count > 0 || std::filesystem::exists("/dev/nvidiactl", unknown)) {
    static std::once_flag said;
    std::call_once(said, [&] {
      std::println(stderr, "vacate: using the CPU, not a GPU ({})",
                   count > 0 ? gpu::why_unfit(0) : gpu::why_none());
    });
  }
  return {};
}

}  // namespace

Device Device::parse(std::string_view text) {
  if (text == "cpu") return {};
  if (text == "auto") return first_fitting_device();
  std::optional<int> index;
  if (text == "cuda") index = 0;
  if (text.starts_with("cuda:")) index = number_in<int>(text.substr(5));
  if (!index) {
    throw InputError(std::format("unknown device '{}': use auto, cpu, cuda or cuda:N", text));
  }
  const Device device{Kind::cuda, *index};
  check_present(device);
  return device;
}

std::string Device::name() const { return is_cuda() ? std::format("cuda:{}", index) : "cpu"; }

std::string Device::hardware() const {
  if (is_cuda()) return gpu::hardware(index);
  const std::string model = proc_field("/proc/cpuinfo", "model name");
  return model.empty() ? "unnamed CPU" : model;
}

std::size_t Device::free_memory() const {
  return is_cuda() ? gpu::free_memory(index) : free_host_memory();
}

void Device::synchronize(Stream stream) const {
  if (is_cuda()) gpu::synchronize(index, stream);
}

void Device::follow_other_streams(Stream stream) const {
  if (is_cuda()) gpu::follow_other_streams(index, stream);
}

bool Device::has_bfloat16_cores() const { return is_cuda() && gpu::capability(index) >= 80; }

std::shared_ptr<void> allocate(Device device, std::size_t bytes) {
  auto memory = device.is_cuda() ? gpu::allocate(device.index, bytes) : allocate_on_host(bytes);
  if (!memory) refuse_memory(device, static_cast<double>(bytes));
  return memory;
}

void copy_bytes(Device device, void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  if (device.is_cuda()) return gpu::copy_bytes(device.index, to, from, bytes, stream);
  std::memcpy(to, from, bytes);
}

}  // namespace vacate
