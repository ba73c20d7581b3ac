// NumPy's .npy: a grid of codes, or the paper's tensor of walls, exits and people.

#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>
#include <mdspan>

#include "base/words.hpp"
#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

static_assert(std::endian::native == std::endian::little);

[[noreturn]] void refuse(std::string_view cause) {
  throw InputError(std::format("{}: save the array again with numpy.save", cause));
}

template <class T>
T load(const char* bytes, bool big_endian) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

template <class T>
double real(const char* bytes, bool big_endian) {
  return static_cast<double>(load<T>(bytes, big_endian));
}

double half(const char* bytes, bool big_endian) {
  const unsigned bits = load<std::uint16_t>(bytes, big_endian);
  const int exponent = static_cast<int>((bits >> 10U) & 31U);
  const unsigned fraction = bits & 1023U;
  if (exponent == 31 && fraction != 0) return std::numeric_limits<double>::quiet_NaN();
  const double size = exponent == 31  ? std::numeric_limits<double>::infinity()
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15U != 0 ? -size : size;
}

/// An imaginary part makes it no code at all.
template <class T>
double complex(const char* bytes, bool big_endian) {
  if (real<T>(bytes + sizeof(T), big_endian) != 0) refuse("a number has an imaginary part");
  return real<T>(bytes, big_endian);
}

struct ElementType {
  char kind;
  std::size_t size;
  double (*read)(const char* bytes, bool big_endian);
};

constexpr std::array<ElementType, 16> kTypes{{
    {'b', 1, real<std::uint8_t>},
    {'u', 1, real<std::uint8_t>},
    {'u', 2, real<std::uint16_t>},
    {'u', 4, real<std::uint32_t>},
    {'u', 8, real<std::uint64_t>},
    {'i', 1, real<std::int8_t>},
    {'i', 2, real<std::int16_t>},
    {'i', 4, real<std::int32_t>},
    {'i', 8, real<std::int64_t>},
    {'f', 2, half},
    {'f', 4, real<float>},
    {'f', 8, real<double>},
    {'f', sizeof(long double), real<long double>},
    {'c', 8, complex<float>},
    {'c', 16, complex<double>},
    {'c', 2 * sizeof(long double), complex<long double>},
}};

/// The header is a Python dictionary. This is its text from the value of `key` on.
std::string_view entry(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) refuse(std::format("the .npy header has no '{}'", key));
  header.remove_prefix(at);
  cut(header, ':');
  return trim(header);
}

class Array {
 public:
  explicit Array(std::string_view bytes) {
    const std::size_t length_at = kNpyMagic.size() + 2;
    if (bytes.size() < length_at + 4) refuse("the file ends within its .npy header");
    const char version = bytes[kNpyMagic.size()];
    if (version < 1 || version > 3) refuse("the .npy version is not 1, 2 or 3");
    const std::size_t length = version == 1 ? load<std::uint16_t>(&bytes[length_at], false)
                                            : load<std::uint32_t>(&bytes[length_at], false);
    bytes.remove_prefix(length_at + (version == 1 ? 2 : 4));
    if (bytes.size() < length) refuse("the file ends within its .npy header");
    const std::string_view header = bytes.substr(0, length);
    data_ = bytes.substr(length);

    read_type(entry(header, "descr"));
    read_shape(entry(header, "shape"));
    const std::string_view order = entry(header, "fortran_order");
    by_column = order.starts_with("True");
    if (!by_column && !order.starts_with("False")) refuse("'fortran_order' is not True or False");
    const std::size_t needed = planes * rows * cols * type_.size;
    if (data_.size() != needed) {
      refuse(std::format("the header promises {} bytes of data, and the file has {}", needed,
                         data_.size()));
    }
  }

  [[nodiscard]] double at(std::int64_t plane, std::int64_t row, std::int64_t col) const {
    const std::dextents<std::int64_t, 3> shape(planes, rows, cols);
    const std::int64_t index = by_column ? std::layout_left::mapping(shape)(plane, row, col)
                                         : std::layout_right::mapping(shape)(plane, row, col);
    return type_.read(data_.data() + index * type_.size, big_endian_);
  }

  std::int64_t planes = 1;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool by_column = false;

 private:
  void read_type(std::string_view text) {
    const char mark = text.starts_with('"') ? '"' : '\'';
    cut(text, mark);
    const std::string_view name = cut(text, mark);
    const auto* type = std::ranges::find_if(kTypes, [&](const ElementType& each) {
      return name.size() > 2 && name[1] == each.kind &&
             number_in<std::size_t>(name.substr(2)) == each.size;
    });
    if (type == kTypes.end()) {
      throw InputError(
          std::format("the array's type, {}, is not numeric: convert it with astype", quote(name)));
    }
    type_ = *type;
    big_endian_ = name[0] == '>';
  }

  void read_shape(std::string_view text) {
    cut(text, '(');
    const std::string_view listed = cut(text, ')');
    std::vector<std::int64_t> shape;
    for (text = listed; !trim(text).empty();) {
      const std::optional<std::int64_t> side = number_in<std::int64_t>(cut(text, ','));
      if (!side) refuse(std::format("the shape {} is not a list of sizes", quote(listed)));
      shape.push_back(*side);
    }
    std::span<const std::int64_t> sides = shape;
    while (sides.size() > 2 && sides[0] == 1) sides = sides.subspan(1);
    if (sides.size() != 2 && (sides.size() != 3 || sides[0] != 3)) {
      throw InputError(std::format(
          "the array's shape is {}: give ROWS x COLS codes, or 3 x ROWS x COLS planes of walls, "
          "exits and people",
          quote(listed)));
    }
    planes = sides.size() == 3 ? 3 : 1;
    rows = sides[sides.size() - 2];
    cols = sides.back();
    check_size(rows, cols);
  }

  std::string_view data_;
  ElementType type_{};
  bool big_endian_ = false;
};

Cell cell_of_planes(const Array& array, int row, int col) {
  constexpr std::array kPlanes{Cell::wall, Cell::exit, Cell::person};
  Cell cell = Cell::floor;
  for (int plane = 0; plane < 3; ++plane) {
    const double value = array.at(plane, row, col);
    if (value == 0) continue;
    if (value != 1 || cell != Cell::floor) {
      throw InputError(std::format(
          "[{}, {}, {}] is {}: the planes of walls, exits and people hold 0 and 1, with at most "
          "one 1 for a cell",
          plane, row, col, value));
    }
    cell = kPlanes[plane];
  }
  return cell;
}

Cell cell_of_code(double code, int row, int col, const Legend& legend, UnknownSymbols& unknown) {
  if (const std::optional<Cell> cell = legend.find(code)) return *cell;
  // A 32-bit 0.1 is not the double 0.1, but its shortest spelling is the one that users know.
  const bool single = std::abs(code) < 1e6 && static_cast<float>(code) == code;
  const std::string symbol =
      single ? std::format("{}", static_cast<float>(code)) : std::format("{}", code);
  if (const std::optional<Cell> cell = legend.find(symbol)) return *cell;
  if (!unknown.has(symbol)) unknown.add(symbol, std::format("cell {},{}", row, col));
  return Cell::floor;
}

}  // namespace

Draft read_npy(std::string_view bytes, const ReadOptions& options) {
  const Array array(bytes);
  const Legend legend(options.legend);
  UnknownSymbols unknown;
  Draft draft = Draft::filled(array.rows, array.cols, Cell::floor);
  // Strips of a few columns keep an array that is stored by column in the cache.
  const int strip = array.by_column ? 16 : draft.cols;
  for (int left = 0; left < draft.cols; left += strip) {
    for (int row = 0; row < draft.rows; ++row) {
      for (int col = left; col < std::min(left + strip, draft.cols); ++col) {
        draft.at(row, col) = array.planes == 3
                                 ? cell_of_planes(array, row, col)
                                 : cell_of_code(array.at(0, row, col), row, col, legend, unknown);
      }
    }
  }
  unknown.throw_if_any();
  return draft;
}

}  // namespace vacate::plan
