// Times every kernel of a program, those in graphs too. The driver loads this library when
// CUDA_INJECTION64_PATH names it. At exit each kernel gets a line on standard error: the word
// `kernel`, its launches, their nanoseconds and its name, with tabs between.
#include <cupti.h>
#include <cxxabi.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace {

struct Total {
  unsigned long launches = 0;
  unsigned long nanoseconds = 0;
};

std::mutex guard;
std::map<std::string, Total> totals;

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{8} << 20U;
  *buffer = new std::uint8_t[*size];
  *most_records = 0;
}

void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::unique_ptr<std::uint8_t[]> owned(buffer);
  const std::scoped_lock lock(guard);
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of this record only add members.
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel10*>(record);
    Total& total = totals[kernel->name];
    ++total.launches;
    total.nanoseconds += kernel->end - kernel->start;
  }
}

void print_totals() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(guard);
  for (const auto& [symbol, total] : totals) {
    const std::unique_ptr<char, void (*)(void*)> name(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    std::fprintf(stderr, "kernel\t%lu\t%lu\t%.300s\n", total.launches, total.nanoseconds,
                 name ? name.get() : symbol.c_str());
  }
}

}  // namespace

extern "C" int InitializeInjection() {
  const bool started = cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) == CUPTI_SUCCESS &&
                       cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
  return started && std::atexit(print_totals) == 0 ? 1 : 0;
}
