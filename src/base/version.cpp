#include "vacate/base/record.hpp"

namespace vacate {

std::string_view version() { return VACATE_VERSION; }

}  // namespace vacate
