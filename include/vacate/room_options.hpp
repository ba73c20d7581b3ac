// The options by which users describe their rooms, in the words of the command line, and what
// a result keeps of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/base/options.hpp"
#include "vacate/base/record.hpp"
#include "vacate/config.hpp"

namespace vacate {

/// The share of the floor that is filled when neither the plan nor the options place anyone.
inline constexpr double kDefaultDensity = 0.3;

struct RoomOptions {
  std::string room = "paper";
  int pool = 1;
  std::optional<std::uint64_t> plan_seed;
  std::vector<std::string> legend;
  std::optional<double> metres_per_pixel;
  std::vector<std::string> exits;
  std::vector<std::string> closed_exits;
  bool allow_sealed = false;
  bool wall_outside = false;

  std::optional<std::int64_t> people;
  std::optional<double> density;
  std::vector<std::string> zones;

  int neighbours = 4;
  Fire fire;
  double reward_exit = Rewards{}.exit;
  double reward_move = Rewards{}.move;
  double reward_nobody = Rewards{}.nobody;
  double reward_blocked = Rewards{}.blocked;
  std::optional<double> reward_casualty;
  std::optional<std::int64_t> max_steps;

  std::uint64_t seed = 0;
  std::string device = "auto";
  int threads = 0;
  std::string simd = "best";

  static void fields(auto& self, auto&& field) {
    field(
        "room", self.room,
        "paper, lopsided, site, a file, a folder, or hall, obstacles or offices with a size, as in "
        "offices:64x64; several, with commas between, are a pool",
        Use::input({"paper", "lopsided", "site"}));
    field("pool", self.pool, "Plans to generate of each kind; a room draws one at each start");
    field("plan-seed", self.plan_seed, "Seed of the generated plans; by default --seed");
    field("legend", self.legend,
          "What a file's symbols or colours mean, as in _=floor,3=exit or #ff0000=fire");
    field("metres-per-pixel", self.metres_per_pixel, "A PNG's scale; a cell is 0.4 m");
    field("exit", self.exits,
          "Adds an exit: ROW,COL, a segment ROW,COL:ROW,COL, top, right, bottom, left or border");
    field("close-exit", self.closed_exits,
          "Walls off the exit at ROW,COL, or the exit cells in ROW,COL:ROW,COL");
    field("allow-sealed", self.allow_sealed,
          "Lets --close-exit cut floor off; nobody starts there");
    field("wall-outside", self.wall_outside, "Walls off the floor around the building");
    field("people", self.people, "People placed at random at each start",
          Use::instead_of("density"));
    field("density", self.density, "The same, as a share of the floor", Use::instead_of("people"));
    field("zone", self.zones, "People placed at random in a rectangle: ROW,COL:ROW,COL=PEOPLE");
    field("neighbours", self.neighbours, "4, or 8 to allow diagonal moves");
    field("ignitions", self.fire.ignitions, "Cells set alight at random at each start");
    field("fire-spread", self.fire.spread, "Chance per step that floor beside fire ignites");
    field("smoke-spread", self.fire.smoke_spread, "The same for smoke");
    field("reward-exit", self.reward_exit, "For a cell through which a person left");
    field("reward-move", self.reward_move, "For a cell into which a person moved");
    field("reward-nobody", self.reward_nobody, "For an open cell to which no one came");
    field("reward-blocked", self.reward_blocked, "For a wall, or an occupied or burning cell");
    field("reward-casualty", self.reward_casualty,
          "For a casualty; by default minus the larger of 100 and twice the step limit");
    field("max-steps", self.max_steps, "Steps after which an episode is truncated");
    field("seed", self.seed, "Seed of every random draw", Use::instead_of("seeds"));
    field("device", self.device, "auto, cpu, cuda or cuda:N");
    field("threads", self.threads, "CPU threads; 0 is as many as the process may use");
    field("simd", self.simd, "The CPU's instruction set",
          Choices{"best", "avx512", "avx2", "portable"});
  }
};

/// Loads or generates the plans and resolves the device. The caller sets the number of rooms.
/// `plans`, if there are any, stand in for `options.room`.
RoomsConfig make_config(const RoomOptions& options, std::vector<Plan> plans = {});

/// The options from which `make_config` makes `config` again, given its plans.
RoomOptions room_options_of(const RoomsConfig& config);

/// Whether `options.room` names a kind of generated plan, which `options.pool` multiplies.
bool generates_plans(const RoomOptions& options);

/// `make_config`, which also says on standard error which device `auto` took.
RoomsConfig announced_config(const RoomOptions& options);

/// The floor cells with no way out, where nobody starts, over all the plans.
std::int64_t unreachable_cells(const RoomsConfig& config);

/// What a run, a study or a command comes to.
struct Result {
  RoomsConfig config;   ///< the plans and the device, for the provenance
  Record values;        ///< what `--json` prints
  std::string text;     ///< whole lines for a person to read
  bool silent = false;  ///< another rank has the result
};

/// `version`, `directory` (the working one, for the paths in `settings`), `settings`, `plan` (name,
/// size, pool size and a fingerprint of the cells) and `hardware`. `read_settings` and `--config`
/// accept any JSON object that holds these.
Record provenance(const Record& settings, const RoomsConfig& config);

}  // namespace vacate
