#include "report/slots.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace vacate {
namespace {

/// Slots are numbered back from the deadline, so a later deadline keeps every match. Whoever can
/// take a door's slot can take all those before it in that numbering; so the taken slots can be
/// kept a prefix, and a search for an augmenting path visits each door's slots in one sweep.
class Matching {
 public:
  using Person = const std::int32_t*;

  Matching(std::size_t doors, int spacing) : spacing_(spacing), holders_(doors), swept_(doors) {}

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
    return deadline_ - spacing_ * static_cast<std::int64_t>(slot) - person[door];
  }

  /// If the last person on the path can reach a free slot, everyone along the path moves up.
  bool finish_path() {
    const Link* link = &path_.back();
    std::optional<std::size_t> best;
    std::int64_t most = -1;
    for (std::size_t door = 0; door < holders_.size(); ++door) {
      const std::int64_t spare = slack(link->person, door, holders_[door].size());
      if (spare > most) {
        most = spare;
        best = door;
      }
    }
    if (!best) return false;
    holders_[*best].push_back(link->person);
    for (; link != path_.data(); link = &path_[link->asked_by]) {
      holders_[link->door][link->slot] = path_[link->asked_by].person;
    }
    return true;
  }

  std::int64_t spacing_;
  std::int64_t deadline_ = 0;
  std::vector<std::vector<Person>> holders_;  ///< [door][slot]
  std::vector<std::size_t> swept_;            ///< [door] slots that this search has visited
  std::vector<Link> path_;                    ///< the search's tree, breadth first
};

}  // namespace

std::int64_t least_deadline(std::span<const std::int32_t* const> people, std::size_t doors,
                            int spacing, std::int64_t at_least) {
  Matching matching(doors, spacing);
  std::int64_t deadline = at_least;
  for (const std::int32_t* person : people) {
    while (!matching.add(person, deadline)) ++deadline;
  }
  return deadline;
}

}  // namespace vacate
