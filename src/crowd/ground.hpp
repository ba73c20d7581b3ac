// What both crowds keep for a batch, and what they work out from its plans.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "crowd/rules/ground.hpp"
#include "rooms/dispatch.hpp"
#include "rooms/limits.hpp"
#include "vacate/rooms.hpp"

namespace vacate::crowd {

/// Several times what a crowd of that friction and speed takes in single file through one door.
i64 patient_step_limit(RoomsConfig config, double friction, double speed, i64 delay);

/// [C] bit d says that no wall is in the way of direction d. Walls have no bit.
std::vector<u8> passage_of(const Plan& plan);
/// [C] the octile distance to the nearest of `goals`, in units of `kStraight`, or `kNoWay`.
std::vector<u32> walking_distances(const Plan& plan, std::span<const u8> passage, int neighbours,
                                   std::span<const u32> goals);

/// Where the cells of a room or plan lie in a padded array (see `GroundView`).
struct Padding {
  explicit Padding(const Rooms& rooms);

  /// The first cell of room or plan `index`.
  [[nodiscard]] i64 at(i64 index) const { return margin + index * stride; }

  i64 margin;
  i64 stride;
};

/// Owns a view's arrays.
class Arrays {
 public:
  explicit Arrays(const Rooms& rooms) : device_(rooms.device()), padding_(rooms) {}

  template <class T>
  T* zeros(i64 size) {
    return static_cast<T*>(blocks_.emplace_back(allocate(device_, size * sizeof(T))).get());
  }
  template <class T>
  T* padded(i64 count) {
    return zeros<T>(padding_.at(count)) + padding_.margin;
  }
  /// Copies `values` to `to`, which is one of these arrays.
  template <class T>
  void put(T* to, const std::vector<T>& values) const {
    upload(device_, to, values);
  }
  template <class T>
  T* copy_of(const std::vector<T>& values) {
    T* array = zeros<T>(std::ssize(values));
    put(array, values);
    return array;
  }
  template <class T>
  std::vector<T> get(const T* from, i64 size, Stream stream) const {
    return download(device_, from, size, stream);
  }

 private:
  Device device_;
  Padding padding_;
  std::vector<std::shared_ptr<void>> blocks_;
};

/// A crowd's view of whichever batch it met last. The tables of the plans are kept for as long as
/// batches have the same plans, as those of an evaluation do.
class Lodging {
 public:
  /// Runs the stages of `crowd.view` on `rooms`, after `crowd.make_tables` and `crowd.make_memory`
  /// for what has to be made anew. If one throws, the next call starts again.
  Directions decide(const Rooms& rooms, auto& crowd, Stream stream) {
    move_into(rooms, crowd);
    run_stages(crowd.view, rooms.size(), rooms.config(), stream);
    return {{crowd.view.wishes, static_cast<std::size_t>(rooms.size() * rooms.cells())}};
  }

  /// Refuses if there has been no batch.
  [[nodiscard]] const Arrays& memory() const;

 private:
  void move_into(const Rooms& rooms, auto& crowd) {
    GroundView& view = crowd.view;
    view.batch = rooms.view();
    if (batch_ == rooms.identity()) return;
    batch_.reset();
    memory_.reset();
    view.stride = Padding(rooms).stride;
    if (!has_tables_for(rooms.config())) {
      tabled_.reset();
      crowd.make_tables(rooms, tables_.emplace(rooms));
      tabled_ = rooms.config();
    }
    Arrays& memory = memory_.emplace(rooms);
    crowd.make_memory(rooms, memory);
    view.last = memory.zeros<LastTurn>(rooms.size());
    view.choice = memory.padded<u8>(rooms.size());
    view.wishes = memory.zeros<u8>(rooms.size() * rooms.cells());
    batch_ = rooms.identity();
  }
  [[nodiscard]] bool has_tables_for(const RoomsConfig& config) const;

  std::optional<std::uint64_t> batch_;
  std::optional<RoomsConfig> tabled_;
  std::optional<Arrays> tables_;
  std::optional<Arrays> memory_;
};

}  // namespace vacate::crowd
