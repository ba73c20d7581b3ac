// Counts the moves onto exits.
#pragma once

#include "crowd/rules/stage.hpp"

namespace vacate::crowd {

struct DoorwayView {
  Batch batch;
  u32 count = 0;
  const u32* doorways = nullptr;  ///< [count] a floor cell times 16, plus the code of the move
  const u8* moves = nullptr;      ///< [N, C]
  u32* passed = nullptr;          ///< [N, count]
};

class CountDoorways {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const DoorwayView& view) { return view.count; }

  VACATE_RULE CountDoorways(const DoorwayView& view, i64 room)
      : doorways_(view.doorways),
        moves_(view.moves + room * view.batch.cells),
        passed_(view.passed + room * view.count) {}
  [[nodiscard]] static VACATE_RULE bool due() { return true; }

  template <class L>
  VACATE_RULE void run(u32 index) const {
    passed_[index] += u32{moves_[doorways_[index] / 16] == doorways_[index] % 16};
  }

 private:
  const u32* doorways_;
  const u8* moves_;
  u32* passed_;
};

constexpr Stages<CountDoorways> stages_of(const DoorwayView& /*view*/) { return {}; }

}  // namespace vacate::crowd
