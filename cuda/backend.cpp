// The CUDA back end: picks the kernels for the size of room, and orders their launches.
#include <limits>

#include "gpu.hpp"
#include "kernels.cuh"

namespace vacate::gpu {
namespace {

/// How the kernels divide a batch, and where each part of the workspace starts.
struct Division {
  int processors = 0;
  bool small = false;
  rules::Tiling step_tiles;
  rules::Tiling nearest_tiles;
  teams::Teams teams;

  // The workspace starts with the length of the list.
  std::size_t list_at = 0;
  std::size_t cub_at = 0;
  std::size_t cub_bytes = 0;
  std::size_t teams_at = 0;
  std::size_t workspace_bytes = 0;
};

Division divide(const Batch& sizes, int device) {
  // The kernels count words in 32 bits.
  if (sizes.plane_size > std::numeric_limits<u32>::max()) {
    throw InputError(
        "these rooms need over 400 GB of the GPU's memory: use fewer or smaller rooms");
  }
  Division division;
  check(cudaDeviceGetAttribute(&division.processors, cudaDevAttrMultiProcessorCount, device),
        "counting processors");
  division.small = sizes.words <= small::kMostWords;
  if (!division.small) {
    division.step_tiles = rules::fewest_tiles(sizes, rules::Reach::step, tiles::kMostWords);
    division.nearest_tiles = rules::fewest_tiles(sizes, rules::Reach::one_move, tiles::kMostWords);
    division.teams = teams::form(sizes, division.processors);
  }
  check(sum_statistics(nullptr, division.cub_bytes, nullptr, sizes.rooms, nullptr, nullptr),
        "sizing a reduction");
  const auto aligned = [](std::size_t bytes) { return divide_up<std::size_t>(bytes, 256) * 256; };
  division.list_at = aligned(sizeof(u32));
  division.cub_at = division.list_at + aligned(division.small ? 0 : sizes.rooms * sizeof(u32));
  division.teams_at = division.cub_at + aligned(division.cub_bytes);
  division.workspace_bytes = division.teams_at + teams::scratch_bytes(division.teams);
  return division;
}

/// The stages of `rules::perform`, but for the step of small rooms.
class Launches {
 public:
  Launches(const Batch& batch, const Division& division, std::byte* workspace, Stream stream)
      : batch_(batch),
        division_(division),
        teams_(division.teams),
        list_{reinterpret_cast<u32*>(workspace + division.list_at),
              reinterpret_cast<u32*>(workspace)},
        stream_(static_cast<cudaStream_t>(stream)) {
    teams_.scratch = reinterpret_cast<u64*>(workspace + division.teams_at);
  }

  void select(const rules::Selection& selection) {
    using From = rules::Selection::From;
    if (selection.from != From::scores && selection.from != From::random) {
      return pack_action(batch_, selection, stream_);
    }
    if (division_.small) return small::select_at_random(batch_, selection, stream_);
    teams::select(batch_, teams_, selection, stream_);
  }

  void nearest(u64* out) {
    if (division_.small) return small::nearest(batch_, out, stream_);
    tiles::nearest(batch_, division_.nearest_tiles, out, stream_);
  }

  void step(const rules::StepCall& call) {
    tiles::step(batch_, division_.step_tiles, call, list_, stream_);
    if (call.restarts) teams::place(batch_, teams_, list_, call.people, stream_);
  }

  void restart(const u8* which, u64* people_out) {
    if (division_.small) return small::restart(batch_, which, people_out, stream_);
    teams::open(batch_, which, list_, stream_);
    teams::place(batch_, teams_, list_, people_out, stream_);
  }

  void expand(const rules::Expansion& expansion) { gpu::expand(batch_, expansion, stream_); }

 private:
  const Batch& batch_;
  const Division& division_;
  teams::Teams teams_;
  RoomList list_;
  cudaStream_t stream_;
};

class CudaBackend final : public rules::Backend {
 public:
  CudaBackend(const Batch& sizes, int device) : device_(device), division_(divide(sizes, device)) {}

  [[nodiscard]] rules::Needs needs() const override {
    return {.tiles = division_.step_tiles.count > 1,
            .tile_sums = !division_.small,
            .workspace = division_.workspace_bytes};
  }

  void run(const Batch& batch, std::byte* workspace, const rules::Work& work,
           Stream stream) override {
    const DeviceScope scope(device_);
    if (const auto* whole = std::get_if<rules::WholeStep>(&work); whole && division_.small) {
      return small::step(batch, *whole, division_.processors, static_cast<cudaStream_t>(stream));
    }
    Launches launches(batch, division_, workspace, stream);
    rules::perform(work, batch, launches);
  }

  void add_up(const Batch& batch, std::byte* workspace, Statistics* sum, Stream stream) override {
    const DeviceScope scope(device_);
    std::size_t bytes = division_.cub_bytes;
    check(sum_statistics(workspace + division_.cub_at, bytes, batch.finished, batch.rooms, sum,
                         static_cast<cudaStream_t>(stream)),
          "summing statistics");
  }

 private:
  int device_;
  Division division_;
};

}  // namespace

std::unique_ptr<rules::Backend> make_backend(const Batch& sizes, int device) {
  const DeviceScope scope(device);
  return std::make_unique<CudaBackend>(sizes, device);
}

}  // namespace vacate::gpu
