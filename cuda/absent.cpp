// Stands in for the CUDA back end in a build for the CPU alone.
#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate::gpu {
namespace {

[[noreturn]] void refuse() { throw InputError(why_none()); }

}  // namespace

int device_count() { return 0; }
std::string why_none() {
  return "this copy of vacate was built without CUDA; ./run build or pip install makes one with it";
}
int capability(int /*device*/) { refuse(); }
std::string why_unfit(int /*device*/) { refuse(); }
void follow_other_streams(int /*device*/, Stream /*stream*/) { refuse(); }
std::function<void()> capture(int /*device*/, const std::function<void(Stream)>& /*queue*/) {
  refuse();
}
std::string hardware(int /*device*/) { refuse(); }
std::size_t free_memory(int /*device*/) { refuse(); }
void synchronize(int /*device*/, Stream /*stream*/) { refuse(); }
std::shared_ptr<void> allocate(int /*device*/, std::size_t /*bytes*/) { refuse(); }
void copy_bytes(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/,
                Stream /*stream*/) {
  refuse();
}
void zero_bytes(int /*device*/, void* /*memory*/, std::size_t /*bytes*/, Stream /*stream*/) {
  refuse();
}
std::unique_ptr<rules::Backend> make_backend(const rules::Batch& /*sizes*/, int /*device*/) {
  refuse();
}

}  // namespace vacate::gpu
