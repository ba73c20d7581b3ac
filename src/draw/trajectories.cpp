#include "draw/trajectories.hpp"

#include <bit>
#include <cstdlib>
#include <format>
#include <ostream>

#include "vacate/plan.hpp"
#include "vacate/plan_file.hpp"
#include "vacate/recording.hpp"

namespace vacate::draw {
namespace {

std::string metres(double cells) { return std::format("{:.1f}", cells * kCellMetres); }

}  // namespace

Trajectories::Trajectories(std::ostream& out, const Rooms& room, const State& start, bool crowd)
    : out_(out), plan_(room.config().plans[start.plan[0]]), moves_(room.device(), room.cells()) {
  for (int col = 0; col < room.cols(); ++col) x_.push_back(metres(col + 0.5));
  for (int row = room.rows(); row-- > 0;) y_.push_back(metres(row + 0.5));
  for (std::uint32_t word = 0; word < start.people.size(); ++word) {
    for (std::uint64_t bits = start.people[word]; bits != 0; bits &= bits - 1) {
      const auto id = static_cast<std::uint32_t>(inside_.size() + 1);
      inside_.push_back({id, word * 64 + std::countr_zero(bits)});
    }
  }
  // PedPy finds the frame rate and the unit in these lines.
  out_ << std::format("{}, format 1\n# {}\n# id frame x/m y/m z/m\n", kTrajectoriesMark,
                      crowd ? std::format("framerate: {}", 1 / kStepSeconds)
                            : "a frame is a steered step, which has no duration");
  write_frame();
}

bool Trajectories::follow(std::span<const std::uint64_t> people) {
  ++frame_;
  const std::vector<std::uint8_t> codes = moves_.to_host();
  // PedPy ignores a person's last move, and so would see nobody pass a door. Those who leave get
  // one more frame, a quarter of a cell further on.
  std::string beyond;
  for (Person& person : inside_) {
    if (codes[person.cell] == 0) continue;
    const auto [down, across] = kDirections[codes[person.cell] - 1];
    person.cell += index_change(codes[person.cell], plan_.cols());
    if (plan_.cells()[person.cell] != Cell::exit) continue;
    const auto [row, col] = std::div(static_cast<int>(person.cell), plan_.cols());
    beyond +=
        std::format("{} {} {} {} 0\n", person.id, frame_ + 1, metres(col + 0.5 + across / 4.0),
                    metres(plan_.rows() - (row + 0.5 + down / 4.0)));
  }
  write_frame();
  out_ << beyond;
  std::erase_if(inside_, [&](const Person& person) {
    return (people[person.cell / 64] >> person.cell % 64 & 1U) == 0;
  });
  return out_.good();
}

void Trajectories::write_frame() {
  std::string lines;
  const auto cols = static_cast<std::uint32_t>(x_.size());
  for (const auto [id, cell] : inside_) {
    std::format_to(std::back_inserter(lines), "{} {} {} {} 0\n", id, frame_, x_[cell % cols],
                   y_[cell / cols]);
  }
  out_ << lines;
}

}  // namespace vacate::draw
