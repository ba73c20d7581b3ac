#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "device_wide.hpp"

namespace vacate::gpu {

cudaError_t list_flagged(void* scratch, std::size_t& scratch_bytes, const rules::u8* flags,
                         rules::i64 size, rules::u32* indices, rules::u32* count,
                         cudaStream_t stream) {
  return cub::DeviceSelect::Flagged(scratch, scratch_bytes,
                                    thrust::counting_iterator<rules::u32>(0), flags, indices, count,
                                    size, stream);
}

cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream) {
  return cub::DeviceReduce::Reduce(scratch, scratch_bytes, rooms, sum, size, rules::AddStatistics{},
                                   Statistics{}, stream);
}

}  // namespace vacate::gpu
