// Reads the command line and runs one command: the only file that includes CLI11.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <format>
#include <print>
#include <ranges>

#include "frame/command.hpp"
#include "vacate/error.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {
namespace {

template <class T>
bool holds(const Option& option) {
  return std::holds_alternative<T*>(option.member) ||
         std::holds_alternative<std::optional<T>*>(option.member);
}

std::string default_text(const Option& option) {
  return std::visit(
      [](const auto* member) -> std::string {
        if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(*member)>> ||
                      std::same_as<decltype(member), const std::string*>) {
          return std::format("{}", *member);
        } else {
          return {};
        }
      },
      option.member);
}

/// CLI11 only collects the words. `Option::assign` reads them, as it does a config file's.
void declare(CLI::App& app, const Option& option, bool positional) {
  const std::string flag = "--" + option.name;
  if (holds<bool>(option)) {
    const bool on = default_text(option) == "true";
    app.add_flag(std::format("{},!--no-{}", flag, option.name),
                 on ? option.help + "; on by default" : option.help)
        ->take_last();
    return;
  }
  const std::string names = positional ? std::format("{},{}", flag, option.name) : flag;
  CLI::Option* declared = app.add_option(names, CLI::callback_t{}, option.help)->take_all();
  if (positional) declared->expected(1, -1)->allow_extra_args();
  declared->default_str(default_text(option));
  if (!option.choices.empty()) {
    declared->type_name(std::ranges::to<std::string>(std::views::join_with(option.choices, '|')));
  } else if (holds<double>(option)) {
    declared->type_name("X");
  } else if (std::holds_alternative<std::vector<std::string>*>(option.member)) {
    declared->type_name("TEXT (repeatable)");
  } else {
    declared->type_name(holds<std::string>(option) ? "TEXT" : "N");
  }
}

void run(const Command& command, int argc, char** argv) {
  CLI::App app(std::string(command.summary), std::format("vacate {}", command.name));
  for (const Option& option : command.options) {
    declare(app, option, option.name == command.positional);
  }
  const CLI::Option* config =
      app.add_option("--config", CLI::callback_t{},
                     "A JSON file of options, or a saved result; the command line overrides it")
          ->type_name("FILE");
  const CLI::Option* json = app.add_flag("--json")->description("Print the result as JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::print("{}", app.help());
    return;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::format("{}; see 'vacate {} --help'", error.what(), command.name));
  }

  Given typed;
  for (const Option& option : command.options) {
    const CLI::Option* found = app.get_option("--" + option.name);
    if (found->count() > 0) typed[option.name] = found->results();
  }
  const auto read_options = [&] {
    if (config->count() > 0) read_settings(config->results()[0], command.options);
    assign(typed, command.options);
  };
  read_options();
  if (command.take_defaults) {
    const bool in_config =
        config->count() > 0 && given_in(config->results()[0], command.options).contains("room");
    command.take_defaults(in_config || typed.contains("room"));
    read_options();
  }
  command.run(json->count() > 0);
}

void dispatch(int argc, char** argv) {
  std::ranges::sort(commands(), {}, &Command::name);
  const std::string_view word = argc > 1 ? argv[1] : "--help";
  const auto command = std::ranges::find(commands(), word, &Command::name);
  if (word == "--help" || word == "-h") {
    std::println("Steps evacuation rooms by the thousand, and trains Q-networks on them.\n");
    std::println("Usage: vacate COMMAND [OPTIONS]\n");
    for (const Command& each : commands()) std::println("  {:8}{}", each.name, each.summary);
    std::println("\n'vacate COMMAND --help' lists a command's options.");
  } else if (word == "--version") {
    std::println("vacate {}", version());
  } else if (command == commands().end()) {
    throw InputError(std::format("'{}' is not a command; 'vacate --help' lists them", word));
  } else if (command->elsewhere) {
    command->run(false);
  } else {
    run(*command, argc - 1, argv + 1);
  }
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
}

}  // namespace
}  // namespace vacate::cli

int main(int argc, char** argv) {
  // A limit on file size is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    vacate::cli::arguments() = argv;
    vacate::cli::dispatch(argc, argv);
    return 0;
  } catch (const vacate::Interrupted& stop) {
    if (!stop.folder.empty()) {
      std::fprintf(stderr, "vacate: stopped and saved; go on with --out %s --resume\n",
                   stop.folder.c_str());
    }
    return 128 + stop.signal;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vacate: %s\n", error.what());
    return dynamic_cast<const vacate::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
