#include "frame/command.hpp"

namespace vacate::cli {

std::vector<Command>& commands() {
  static std::vector<Command> all;
  return all;
}

char**& arguments() {
  static char** argv = nullptr;
  return argv;
}

}  // namespace vacate::cli
