#include <c10/core/ScalarType.h>

#include <iostream>

#include "vacate/room_options.hpp"
#include "vacate/trainer.hpp"

int main() {
  const vacate::RoomsConfig config = vacate::make_config({.device = "cpu"});
  std::cout << vacate::train(config, {.updates = 5}).metrics.updates << ' ' << c10::kFloat;
}
