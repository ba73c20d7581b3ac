// Stands in for the crowds' kernels in a build without a toolkit.
#include "crowd/run.hpp"
#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate::gpu {

void run_crowd(crowd::AnyView /*view*/, int /*device*/, Stream /*stream*/) {
  throw InputError(why_none());
}

}  // namespace vacate::gpu
