// Matches people to the slots of doors, and finds the least deadline at which that is possible.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <stop_token>

namespace vacate {

/// By a deadline T each door offers the slots T, T - spacing, T - 2 spacing, ... Each person is a
/// row of `doors` numbers: the earliest slot that they can take at each door, of which at least one
/// must be finite. Returns the least T from `at_least` on. It is quickest with the farthest first.
std::int64_t least_deadline(std::span<const std::int32_t* const> people, std::size_t doors,
                            int spacing, std::int64_t at_least, std::pmr::memory_resource* memory,
                            const std::stop_token& stop);

/// The earliest slot at a door that a person cannot reach.
inline constexpr std::int32_t kNever = INT32_MAX;

}  // namespace vacate
