// Buffers of more than 2^31 elements: their last rooms must match the oracle.
#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

constexpr std::int64_t kLastRooms = 3;
constexpr std::array<Shape, 3> kShapes{{{8, 8}, {67, 70}, {400, 401}}};

class WithMuchMemory : public OnFastBackEnd {
 protected:
  void SetUp() override {
    OnFastBackEnd::SetUp();
    if (IsSkipped()) return;
    if (!device().is_cuda() && simd() != best_simd()) GTEST_SKIP() << "one level stands for all";
    if (device().free_memory() < 10ULL << 30) GTEST_SKIP() << "needs 10 GiB";
  }

  /// Its last rooms lie wholly past element 2^31 of a buffer with so many planes.
  [[nodiscard]] RoomsConfig huge_batch(Shape shape, int planes) const {
    const std::int64_t rooms = (1LL << 31) / (planes * shape.cells()) + 1 + kLastRooms;
    return here({.plans = {open_hall(shape.rows, shape.cols)}, .rooms = rooms, .density = 0.3});
  }

  template <class T>
  [[nodiscard]] std::vector<T> tail(const Buffer<T>& buffer, std::size_t size) const {
    std::vector<T> values(size);
    copy_bytes(device(), values.data(), buffer.span().last(size).data(), size * sizeof(T), nullptr);
    return values;
  }
};

oracle::Oracle last_rooms(RoomsConfig config) {
  config.first_room = config.rooms - kLastRooms;
  config.rooms = kLastRooms;
  return oracle::Oracle(config);
}

VACATE_ON_EVERY_BACK_END(LargeIndex, WithMuchMemory);

TEST_P(LargeIndex, InAnObservation) {
  for (const Shape shape : kShapes) {
    const RoomsConfig config = huge_batch(shape, 3);
    Rooms rooms(config);
    const Buffer<std::byte> observation(device(), rooms.observation_bytes(Format::uint8));
    step_nearest(rooms, {.observation = {observation.span(), Format::uint8}});

    oracle::Oracle oracle = last_rooms(config);
    std::vector<std::uint64_t> selected(kLastRooms * oracle.words());
    std::vector<std::byte> expected(kLastRooms * 3 * shape.cells());
    oracle.nearest(selected);
    oracle.step(PackedMask{selected}, {.observation = {expected, Format::uint8}});
    EXPECT_TRUE(tail(observation, expected.size()) == expected) << shape.name();
  }
}

TEST_P(LargeIndex, InAMask) {
  for (const Shape shape : kShapes) {
    const RoomsConfig config = huge_batch(shape, 1);
    Rooms rooms(config);
    const Buffer<std::uint8_t> mask(device(), rooms.size() * rooms.cells());
    const Buffer<std::uint64_t> people(device(), rooms.size() * rooms.words());
    const std::vector<std::uint8_t> all(kLastRooms * shape.cells(), 1);
    copy_bytes(device(), mask.span().last(all.size()).data(), all.data(), all.size(), nullptr);
    rooms.step(Mask{mask.span()}, {.people = people.span()});

    oracle::Oracle oracle = last_rooms(config);
    oracle.step(Mask{all});
    EXPECT_TRUE(tail(people, kLastRooms * rooms.words()) == oracle.state().people) << shape.name();
  }
}

}  // namespace
}  // namespace vacate::test
