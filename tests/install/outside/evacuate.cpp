#include <iostream>

#include "vacate/evaluate.hpp"
#include "vacate/room_options.hpp"

int main() {
  const vacate::RoomsConfig config = vacate::make_config({.device = "cpu"});
  std::cout << to_record(vacate::evaluate(config, vacate::nearest_policy())).json();
}
