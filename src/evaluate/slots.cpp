#include "evaluate/slots.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace vacate {
namespace {

/// Slots are numbered back from the deadline, so a later deadline keeps every match. Whoever can
/// take a door's slot can take all those before it in that numbering; so the taken slots can be
/// kept a prefix, and a search for an augmenting path visits each door's slots in one sweep.
class Matching {
 public:
  /// An index into the people.
  using Person = std::uint32_t;

  Matching(std::span<const std::int32_t* const> people, std::size_t doors, int spacing,
           std::pmr::memory_resource* memory)
      : people_(people),
        spacing_(spacing),
        holders_(doors, memory),
        taken_(doors, memory),
        swept_(doors, memory),
        stuck_at_(people.size(), -1, memory),
        path_(memory) {}

  /// Finds the person a slot, moving others if need be. On failure nothing has changed.
  bool add(Person person, std::int64_t deadline) {
    deadline_ = deadline;
    path_.assign(1, {person, 0, 0, 0});
    if (finish_path()) return true;
    std::ranges::fill(swept_, 0);
    for (std::size_t head = 0; head < path_.size(); ++head) {
      const Person asking = path_[head].person;
      for (std::size_t door = 0; door < holders_.size(); ++door) {
        // No free slot is in reach, so each of these has a holder.
        while (slack(asking, door, swept_[door]) >= 0) {
          const std::size_t slot = swept_[door]++;
          path_.push_back({holders_[door][slot], door, slot, head});
          if (finish_path()) return true;
        }
      }
    }
    return false;
  }

 private:
  /// A person who is asked to give up their slot.
  struct Link {
    Person person;
    std::size_t door;
    std::size_t slot;
    std::size_t asked_by;  ///< an index into `path_`
  };

  /// Steps to spare if the person takes that slot; negative if they cannot.
  [[nodiscard]] std::int64_t slack(Person person, std::size_t door, std::size_t slot) const {
    return deadline_ - spacing_ * static_cast<std::int64_t>(slot) - people_[person][door];
  }

  /// If the last person on the path can reach a free slot, everyone along the path moves up.
  bool finish_path() {
    const Link* link = &path_.back();
    if (stuck_at_[link->person] == deadline_) return false;
    const std::int32_t* earliest = people_[link->person];
    // The door is in the low half, so that the least is found without a branch.
    std::uint64_t least = UINT64_MAX;
    for (std::size_t door = 0; door < taken_.size(); ++door) {
      least = std::min(least, (std::uint64_t{taken_[door]} + earliest[door]) << 32U | door);
    }
    if (std::cmp_greater(least >> 32U, deadline_)) {
      stuck_at_[link->person] = deadline_;
      return false;
    }
    const auto best = static_cast<std::uint32_t>(least);
    holders_[best].push_back(link->person);
    taken_[best] += spacing_;
    for (; link != path_.data(); link = &path_[link->asked_by]) {
      holders_[link->door][link->slot] = path_[link->asked_by].person;
    }
    return true;
  }

  std::span<const std::int32_t* const> people_;
  int spacing_;
  std::int64_t deadline_ = 0;
  std::pmr::vector<std::pmr::vector<Person>> holders_;  ///< [door][slot]
  std::pmr::vector<std::uint32_t> taken_;  ///< [door] steps from its next free slot to the deadline
  std::pmr::vector<std::size_t> swept_;    ///< [door] slots that this search has visited
  /// [person] a deadline at which no free slot was in reach; slots only fill, so that stays true.
  std::pmr::vector<std::int64_t> stuck_at_;
  std::pmr::vector<Link> path_;  ///< the search's tree, breadth first
};

}  // namespace

std::int64_t least_deadline(std::span<const std::int32_t* const> people, std::size_t doors,
                            int spacing, std::int64_t at_least, std::pmr::memory_resource* memory,
                            const std::stop_token& stop) {
  Matching matching(people, doors, spacing, memory);
  std::int64_t deadline = at_least;
  for (Matching::Person person = 0; person < people.size() && !stop.stop_requested(); ++person) {
    while (!matching.add(person, deadline)) ++deadline;
  }
  return deadline;
}

}  // namespace vacate
