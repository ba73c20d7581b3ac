// What must hold for any bytes at all. The tests mutate samples into it, and so does libFuzzer.
#pragma once

#include <string>
#include <string_view>

namespace vacate::test {

/// The legend of the samples' numbers.
inline constexpr const char* kSampleLegend = "0=floor,1=person,2=wall,3=exit";

/// Reads the bytes as a plan's file, and returns whether they were one. Anything but an InputError
/// escapes, as does a logic_error for a plan that does not survive being saved as text.
bool try_file(std::string_view bytes);

/// The same for the words of `--legend`, `--exit`, `--close-exit` and `--zone`, a line each.
bool try_options(std::string_view bytes);

/// A PNG with each chunk's checksum put right, so that a change to it gets past libpng's check.
std::string with_checksums(std::string png);

}  // namespace vacate::test
