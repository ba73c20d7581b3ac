// A command is one file in src/cli/, which the build finds by itself:
//
//   struct Count {
//     static constexpr std::string_view kName = "count";
//     static constexpr std::string_view kSummary = "Count the plans";
//     RoomOptions room;
//
//     static void fields(auto& self, auto&& field) { RoomOptions::fields(self.room, field); }
//     [[nodiscard]] Result run() const {
//       const RoomsConfig config = announced_config(room);
//       return {config, Record().set("plans", config.plans.size()), "counted\n"};
//     }
//   };
//   const Registration<Count> kCount;
//
// The frame adds --config, --json and --help, prints the result with its provenance, and turns an
// InputError into one message and exit code 2. A command may also have
//
//   kPositional       the name of a list option that takes the bare words of the command line;
//   take_defaults()   to set defaults that depend on the options given, which are then read again;
//                     it may take whether --room was among them.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/base/options.hpp"
#include "vacate/error.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  std::function<void(bool json)> run;
  bool elsewhere = false;  ///< another program has its options, so `run` is called without parsing
  std::string_view positional;
  std::function<void(bool has_room)> take_defaults;
};

/// Every command that this program was linked with.
std::vector<Command>& commands();
/// The program's `argv`, which ends with a null.
char**& arguments();

void print(const Result& result, const Record& settings, bool json);

template <class Definition>
class Registration {
 public:
  Registration() {
    Command command{Definition::kName, Definition::kSummary, options_of(definition_),
                    [this](bool json) {
                      const Result result = definition_.run();
                      if (!result.silent) print(result, settings_of(definition_), json);
                    }};
    if constexpr (requires { Definition::kPositional; }) {
      command.positional = Definition::kPositional;
    }
    if constexpr (requires { definition_.take_defaults(); }) {
      command.take_defaults = [this](bool /*has_room*/) { definition_.take_defaults(); };
    } else if constexpr (requires { definition_.take_defaults(true); }) {
      command.take_defaults = [this](bool has_room) { definition_.take_defaults(has_room); };
    }
    commands().push_back(std::move(command));
  }

 private:
  mutable Definition definition_{};
};

}  // namespace vacate::cli
