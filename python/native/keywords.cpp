#include "keywords.hpp"

#include <nanobind/stl/filesystem.h>

#include <algorithm>
#include <format>
#include <ranges>

namespace vacate::python {
namespace {

std::string keyword_of(const Option& option) {
  std::string keyword = option.name;
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

bool is_list(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

/// As on the command line, where a list has commas between its items.
std::string word_of(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return value.is(Py_True) ? "true" : "false";
  if (!is_list(value)) return nb::str(value).c_str();
  std::vector<std::string> items;
  for (const nb::handle item : value) items.push_back(word_of(item));
  return std::ranges::to<std::string>(std::views::join_with(items, std::string_view(",")));
}

std::vector<std::string> words_of(nb::handle value, const Option& option) {
  if (value.is_none()) return {};
  const bool repeatable = std::holds_alternative<std::vector<std::string>*>(option.member);
  const bool one_cell = is_list(value) && nb::len(value) > 0 && PyIndex_Check(value[0].ptr()) != 0;
  if (!repeatable || !is_list(value) || one_cell) return {word_of(value)};
  std::vector<std::string> words;
  for (const nb::handle item : value) words.push_back(word_of(item));
  return words;
}

/// Asking for a GPU changes the library of the arrays, so it is never done unasked.
RoomOptions default_room_options() { return {.device = "cpu"}; }

std::vector<Plan> plans_in(nb::handle room) {
  if (nb::isinstance<Plan>(room)) return {nb::cast<Plan>(room)};
  if (nb::hasattr(room, "__dlpack__")) return plans_in(nb::type<Plan>()(room));
  std::vector<Plan> plans;
  if (!is_list(room)) return plans;
  for (const nb::handle item : room) {
    if (nb::isinstance<Plan>(item)) plans.push_back(nb::cast<Plan>(item));
  }
  if (!plans.empty() && plans.size() < nb::len(room)) {
    throw nb::type_error("room mixes plans and names: load the names with vacate.plans");
  }
  return plans;
}

struct TypeName {
  const Option& option;

  template <class T>
  std::string operator()(T* /*member*/) const {
    if (option.name == "room")
      return "str | os.PathLike[str] | Plan | numpy.typing.NDArray[typing.Any] | "
             "collections.abc.Sequence[str | os.PathLike[str] | "
             "Plan]";
    if (!option.choices.empty()) {
      return std::format("typing.Literal['{}']", std::ranges::to<std::string>(std::views::join_with(
                                                     option.choices, std::string_view("', '"))));
    }
    if (std::same_as<T, bool>) return "bool";
    return std::integral<T> ? "int" : std::floating_point<T> ? "float" : "str";
  }
  template <class T>
  std::string operator()(std::optional<T>* /*member*/) const {
    return (*this)(static_cast<T*>(nullptr)) + " | None";
  }
  std::string operator()(std::vector<std::string>* /*member*/) const {
    const std::string item = option.choices.empty() ? "str | tuple[int, int]"
                                                    : (*this)(static_cast<std::string*>(nullptr));
    return std::format("{0} | collections.abc.Sequence[{0}]", item);
  }
};

}  // namespace

void assign_keywords(const nb::dict& keywords, std::span<const Option> options) {
  Given given;
  for (const auto [key, value] : keywords) {
    const std::string keyword = nb::str(key).c_str();
    const auto option = std::ranges::find(options, keyword, keyword_of);
    if (option == options.end()) {
      std::vector<std::string> known;
      for (const Option& each : options) known.push_back(keyword_of(each));
      throw nb::type_error(std::format("'{}' is not an option here: use {}", keyword,
                                       std::ranges::to<std::string>(
                                           std::views::join_with(known, std::string_view(", "))))
                               .c_str());
    }
    given[option->name] = words_of(value, *option);
  }
  assign(given, options);
}

RoomsConfig read_config(const nb::dict& keywords, std::span<const Option> options,
                        const PolicyMaker& policy) {
  RoomOptions room = default_room_options();
  const std::vector<Option> of_rooms = options_of(room);
  std::vector<Option> all = of_rooms;
  all.insert(all.end(), options.begin(), options.end());
  nb::dict rest;
  rest.update(keywords);
  const nb::object file = rest.attr("pop")("config", nb::none());
  std::vector<Plan> plans = plans_in(rest.get("room", nb::none()));
  if (!plans.empty()) rest["room"] = "";
  const auto read_options = [&] {
    if (!file.is_none()) read_settings(nb::str(file).c_str(), of_rooms);
    assign_keywords(rest, all);
  };
  read_options();
  const bool in_file =
      !file.is_none() && given_in(nb::str(file).c_str(), of_rooms).contains("room");
  policy.take_defaults(room, in_file || rest.contains("room"));
  read_options();
  const Unlocked unlocked;
  return policy.prepare(make_config(room, std::move(plans)));
}

Manual manual_of(std::string_view head, std::string_view result, std::string_view summary,
                 std::span<const Option> options, Takes takes) {
  RoomOptions room = default_room_options();
  std::optional<std::string> file;
  std::vector<Option> all(options.begin(), options.end());
  if (takes == Takes::room_options_too) {
    std::ranges::copy(options_of(room), std::back_inserter(all));
    all.push_back({"config", &file, "A JSON file of room options, or a run's settings.json"});
  }
  Manual manual{std::format("def {}", head), std::format("{}\n\nKeyword Args:", summary)};
  for (const Option& option : all) {
    const std::string type = option.name == "config" ? "str | os.PathLike[str] | None"
                                                     : std::visit(TypeName{option}, option.member);
    manual.signature += std::format(", {}: {} = {}", keyword_of(option), type,
                                    nb::repr(to_python(option.value())).c_str());
    manual.text += std::format("\n    {}: {}", keyword_of(option), option.help);
  }
  manual.signature += std::format(") -> {}", result);
  return manual;
}

nb::object to_python(const Value& value) {
  const nb::object parsed =
      nb::module_::import_("json").attr("loads")(Record().set("value", value).json(-1).c_str());
  return parsed["value"];
}

}  // namespace vacate::python
