#include <cub/device/device_reduce.cuh>

#include "toolkit_calls.hpp"

namespace vacate::gpu {

cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream) {
  return cub::DeviceReduce::Reduce(scratch, scratch_bytes, rooms, sum, size, rules::AddStatistics{},
                                   Statistics{}, stream);
}

}  // namespace vacate::gpu
