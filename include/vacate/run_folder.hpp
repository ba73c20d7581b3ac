// A training run on disk. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include <filesystem>

#include "vacate/config.hpp"
#include "vacate/policy.hpp"

namespace vacate {

/// The greedy policy of a saved run, on `config.device`, for rooms made from `config`. A damaged
/// folder, or a network that does not fit these rooms, is an InputError.
Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config);

}  // namespace vacate
