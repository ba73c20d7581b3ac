// What it takes to train a network or a loss of your own.
#pragma once

#include "vacate/torch/credit.hpp"
#include "vacate/torch/network.hpp"
#include "vacate/trainer.hpp"
