// What it takes to train a network or a loss of your own.
#pragma once

#include "vacate/torch/agent.hpp"
#include "vacate/trainer.hpp"
