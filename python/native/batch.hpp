// `vacate.Rooms`: a batch of rooms and the arrays that it writes.
#pragma once

#include <array>
#include <map>

#include "forms.hpp"
#include "vacate/draw.hpp"

namespace vacate::python {

/// The members of `StepOutputs`, then the packed mask that `nearest` and `random` write.
enum Output : std::uint8_t {
  kObservation,
  kFinalObservation,
  kPeople,
  kReward,
  kTerminated,
  kTruncated,
  kCellRewards,
  kSelected,
  kMoves,
  kPolicyMask
};
inline const Choices kOutputNames{"observation",  "final_observation", "people",
                                  "reward",       "terminated",        "truncated",
                                  "cell_rewards", "selected",          "moves"};

struct BatchOptions {
  FormOptions forms;
  std::vector<std::string> outputs{"observation", "reward", "terminated", "truncated"};
  bool reuse = false;
  std::string autoreset = "same_step";
  std::uint32_t first_room = 0;

  static void fields(auto& self, auto&& field) {
    FormOptions::fields(self.forms, field);
    field("outputs", self.outputs, "What a step writes; the rest costs nothing", kOutputNames);
    field("reuse", self.reuse, "Write every step into the same arrays");
    field("autoreset", self.autoreset, "When a room whose episode has ended restarts",
          Choices{"same_step", "next_step", "off"});
    field("first-room", self.first_room, "Room i draws the random numbers of room first_room + i");
  }
};

/// `vacate.Step`.
struct StepArrays {
  std::array<nb::object, kPolicyMask> arrays;
};

/// By the index of their plan.
using Sketchers = std::map<std::uint32_t, Sketcher>;

class Batch {
 public:
  Batch(std::int64_t size, const nb::dict& keywords);

  nb::object step(nb::handle action, double epsilon, double cell_epsilon);
  nb::object reset(nb::handle which);
  nb::object observe();
  nb::object select(void (Rooms::*policy)(std::span<std::uint64_t>, Stream));
  void reseed(std::uint64_t seed, std::uint32_t first_room);
  void close();
  [[nodiscard]] bool closed() const { return !rooms_; }

  /// One call's hold on the batch, with the stream that its work goes on. A batch that is closed,
  /// or that another thread holds, is an InputError.
  class Turn {
   public:
    explicit Turn(Batch& batch);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { batch_.busy_ = false; }

    /// Calls `work(rooms, stream)` without the GIL, and then waits for the stream if asked to.
    template <class Work>
    void run(bool waits, const Work& work) const {
      const Unlocked unlocked;
      work(*batch_.rooms_, stream_);
      if (waits) batch_.rooms_->device().synchronize(stream_);
    }

   private:
    Batch& batch_;
    Stream stream_ = nullptr;
  };

  /// For its sizes and config. A closed batch is an InputError.
  [[nodiscard]] const Rooms& rooms() const;
  [[nodiscard]] Arrays& arrays() { return *arrays_; }
  [[nodiscard]] const Forms& forms() const { return *forms_; }
  [[nodiscard]] const BatchOptions& options() const { return options_; }
  /// Those that make this batch again, whatever has become of the files that it was read from.
  [[nodiscard]] nb::dict keywords() const;
  [[nodiscard]] State state();
  /// Those of the pictures so far. Making one reads the whole plan.
  [[nodiscard]] Sketchers& sketchers() { return sketchers_; }

 private:
  using Written = std::array<Shared, kPolicyMask + 1>;

  void add_maker(Output output, const Shape& shape, std::string_view dtype);
  /// The array that is kept for reuse, or else a new one in `fresh`.
  const Shared& take(Output output, Shared& fresh);
  [[nodiscard]] StepOutputs outputs_in(const Written& written) const;
  [[nodiscard]] nb::object step_of(const Written& written) const;

  BatchOptions options_;
  std::optional<Forms> forms_;
  std::optional<Arrays> arrays_;
  std::vector<Output> asked_;
  std::array<nb::object, kPolicyMask + 1> makers_;
  Written kept_;
  std::array<std::size_t, kPolicyMask + 1> kept_bytes_{};
  StepOutputs kept_outputs_;
  nb::object kept_step_;
  Sketchers sketchers_;
  bool busy_ = false;
  /// Last, so that it goes first: freeing it waits for the kernels that write the kept arrays.
  std::optional<Rooms> rooms_;
};

}  // namespace vacate::python
