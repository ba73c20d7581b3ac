// Exits and zones in the words of the command line. A cell is `ROW,COL`, from 0,0 at the top left.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "vacate/config.hpp"

namespace vacate {

/// Each place is a cell, a straight segment `ROW,COL:ROW,COL`, or `top`, `right`, `bottom`, `left`
/// or `border`. An edge turns its floor into exits or, if it has none, its walls that touch floor.
Plan add_exits(const Plan& plan, std::span<const std::string> places);

/// A cell walls off the whole exit that it is part of. A rectangle `ROW,COL:ROW,COL` walls off
/// the exit cells inside it. Taking some floor's last way out is an InputError, unless allowed.
Plan close_exits(const Plan& plan, std::span<const std::string> places, bool allow_sealed = false);

/// Walls off the ground around a building: the floor that reaches the plan's edge by no exit.
Plan wall_outside(const Plan& plan);

/// `ROW,COL:ROW,COL=PEOPLE`, with any two opposite corners.
Zone parse_zone(std::string_view text);

}  // namespace vacate
