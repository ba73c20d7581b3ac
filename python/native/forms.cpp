#include "forms.hpp"

#include <format>

namespace vacate::python {

Forms::Forms(const FormOptions& options)
    : action(options.action == "mask"     ? Form::mask
             : options.action == "scores" ? Form::scores
             : options.action == "cell"   ? Form::cell
                                          : Form::directions),
      format(options.observation == "float32"  ? Format::float32
             : options.observation == "uint8"  ? Format::uint8
             : options.observation == "packed" ? Format::packed
                                               : Format::bfloat16),
      layout(options.layout == "nchw" ? Layout::nchw : Layout::channels_last),
      distances(options.distances),
      dtype(format == Format::packed ? "int64" : options.observation) {}

SharedAction Forms::read(const Arrays& arrays, const Rooms& rooms, nb::handle array) const {
  static constexpr std::array kNames{"a mask action", "a scores action", "a cell action",
                                     "a directions action"};
  const char* name = kNames[static_cast<std::size_t>(action)];
  SharedAction read{.shared = arrays.share(array, name)};
  Shared& shared = read.shared;
  const auto as = [&]<class T>(Element element, T /*type*/) {
    shared = arrays.conform(std::move(shared), element, name);
    return shared.span<const T>();
  };
  const std::int64_t count = rooms.size();
  if (action == Form::cell) {
    if (!shared.has_shape({count})) refuse_shape(shared, name, std::format("({},)", count));
    read.action = OneCell{as(Element::word, std::int64_t{})};
  } else if (action == Form::mask && shared.tensor.dtype.bits == 64 &&
             shared.has_shape({count, rooms.words()})) {
    read.action = PackedMask{as(Element::word, std::uint64_t{})};
  } else if (!shared.has_shape({count, rooms.cells()}) &&
             !shared.has_shape({count, rooms.rows(), rooms.cols()})) {
    refuse_shape(shared, name,
                 std::format("({0}, {1}) or ({0}, {2}, {3})", count, rooms.cells(), rooms.rows(),
                             rooms.cols()));
  } else if (action == Form::mask) {
    read.action = Mask{as(Element::flag, std::uint8_t{})};
  } else if (action == Form::scores) {
    read.action = Scores{as(Element::real, float{})};
  } else {
    read.action = Directions{as(Element::byte, std::uint8_t{})};
  }
  return read;
}

Shape Forms::observation_shape(const Rooms& rooms) const {
  const int planes = rooms.planes(distances);
  if (format == Format::packed) return {rooms.size(), planes, rooms.words()};
  if (layout == Layout::nchw) return {rooms.size(), planes, rooms.rows(), rooms.cols()};
  return {rooms.size(), rooms.rows(), rooms.cols(), planes};
}

}  // namespace vacate::python
