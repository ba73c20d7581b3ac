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
// InputError into one message and exit code 2.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/room_options.hpp"
#include "vacate/settings.hpp"

namespace vacate::cli {

struct Result {
  RoomsConfig config;  ///< the plans and the device, for the provenance
  Record values;       ///< printed with --json
  std::string text;    ///< printed otherwise; whole lines
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  std::function<void(bool json)> run;
  bool elsewhere = false;  ///< another program has its options, so `run` is called without parsing
};

/// Every command that this program was linked with.
std::vector<Command>& commands();
/// The program's `argv`, which ends with a null.
char**& arguments();

/// `make_config`, which also says on standard error which device `auto` took.
RoomsConfig announced_config(const RoomOptions& options);
void print(const Result& result, const Record& settings, bool json);

template <class Definition>
class Registration {
 public:
  Registration() {
    commands().push_back(
        {Definition::kName, Definition::kSummary, options_of(definition_), [this](bool json) {
           const Result result = definition_.run();
           print(result, settings_of(definition_), json);
         }});
  }

 private:
  mutable Definition definition_{};
};

}  // namespace vacate::cli
