// The caller's arrays, for a whole batch.
#include "dense.cuh"
#include "kernels.cuh"

namespace vacate::gpu {
namespace {

VACATE_RULE Stint<i64> whole_batch(const Batch& batch) {
  return {0, batch.rooms, thread_in_grid(), i64{gridDim.x} * blockDim.x};
}

__global__ void pack_batch(const __grid_constant__ Batch batch,
                           const __grid_constant__ rules::Selection selection) {
  pack(batch, selection, whole_batch(batch));
}

__global__ void write_packed_batch(const __grid_constant__ Batch batch,
                                   const __grid_constant__ rules::Expansion expansion) {
  write_packed(batch, expansion, whole_batch(batch));
}

template <class View>
__global__ void write_batch(const __grid_constant__ Batch batch, const View view,
                            const __grid_constant__ rules::Expansion expansion) {
  write_elements(batch, view, expansion, whole_batch(batch));
}

}  // namespace

void pack_action(const Batch& batch, const rules::Selection& selection, cudaStream_t stream) {
  launch(pack_batch, thread_per_item(batch.plane_size), stream, batch, selection);
}

void expand(const Batch& batch, const rules::Expansion& expansion, cudaStream_t stream) {
  if (expansion.format == Format::packed) {
    return launch(write_packed_batch, thread_per_item(batch.plane_size * expansion.planes), stream,
                  batch, expansion);
  }
  const i64 pieces = batch.rooms * batch.cells * expansion.planes / 32 + 2;
  rules::with_view(batch, expansion, [&]<class View>(const View& view) {
    launch(write_batch<View>, thread_per_item(pieces), stream, batch, view, expansion);
  });
}

}  // namespace vacate::gpu
