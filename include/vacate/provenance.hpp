// What every result carries, so that it can be traced and repeated.
#pragma once

#include <string_view>

#include "vacate/config.hpp"
#include "vacate/record.hpp"

namespace vacate {

std::string_view version();

/// `version`, `settings`, `plan` (name, size, pool size and a fingerprint of the cells) and
/// `hardware`. `read_settings` and `--config` accept any JSON object that holds these.
Record provenance(const Record& settings, const RoomsConfig& config);

}  // namespace vacate
