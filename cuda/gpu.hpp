// What the rest of the library asks of CUDA. A build for the CPU alone has no devices.
#pragma once

#include <functional>
#include <string>

#include "rules/backend.hpp"

namespace vacate::gpu {

#ifdef VACATE_HAS_CUDA
inline constexpr bool kBuilt = true;
#else
inline constexpr bool kBuilt = false;
#endif

/// 0 if there is no driver or no GPU; `why_none` then says so.
int device_count();
std::string why_none();
/// 90 for sm_90.
int capability(int device);
/// Empty if the kernels were compiled for this GPU. It opens no context.
std::string why_unfit(int device);

std::string hardware(int device);
std::size_t free_memory(int device);
void synchronize(int device, Stream stream);
void follow_other_streams(int device, Stream stream);
/// A CUDA graph of what `queue` puts on its stream. The result replays it on the default stream.
std::function<void()> capture(int device, const std::function<void(Stream)>& queue);
/// Zeroed. Null if the device is out of memory.
std::shared_ptr<void> allocate(int device, std::size_t bytes);
void copy_bytes(int device, void* to, const void* from, std::size_t bytes, Stream stream);
/// Does not wait.
void zero_bytes(int device, void* memory, std::size_t bytes, Stream stream);

std::unique_ptr<rules::Backend> make_backend(const rules::Batch& sizes, int device);
/// The stages of rules/stage.hpp.
template <class View>
void run(const View& view, rules::i64 rooms, int device, Stream stream);

}  // namespace vacate::gpu
