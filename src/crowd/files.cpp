// The JSON files of the BDI model: belief tables and Q matrices.

#include <algorithm>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/words.hpp"
#include "crowd/tables.hpp"
#include "vacate/bdi/confidence.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using TablesJson = nlohmann::json;

constexpr std::string_view kNodeNames = "fire, smoke, police, crowd, distance, risk and time";

/// Calls `use(text)`, and puts the file's name before any refusal.
template <class Use>
auto with_file(const std::filesystem::path& file, Use use) {
  constexpr std::uintmax_t kMostBytes = 64 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  std::ifstream in(file, std::ios::binary);
  if (error || !in || size > kMostBytes) {
    throw InputError(std::format("cannot read {}: give a JSON file of under 64 MB", file.string()));
  }
  try {
    return use(std::string(std::istreambuf_iterator<char>(in), {}));
  } catch (const InputError& refusal) {
    throw InputError(std::format("{}: {}", file.string(), refusal.what()));
  }
}

/// Of two entries with one name, the library would silently keep the last.
TablesJson parse(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  const auto refuse_twins = [&](int /*depth*/, TablesJson::parse_event_t event,
                                TablesJson& parsed) {
    if (event == TablesJson::parse_event_t::object_start) keys.emplace_back();
    if (event == TablesJson::parse_event_t::object_end) keys.pop_back();
    if (event == TablesJson::parse_event_t::key && !keys.back().insert(parsed).second) {
      throw InputError(
          std::format("{} is there twice: remove one", quote(parsed.get<std::string>())));
    }
    return true;
  };
  try {
    TablesJson document = TablesJson::parse(text, refuse_twins, true, true);
    if (document.is_object()) return document;
    throw InputError("this is not a JSON object: start from a file that 'vacate bdi' wrote");
  } catch (const TablesJson::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::format("this is not JSON ({}): start from a file that 'vacate bdi' wrote",
                                 message.substr(message.find(' ') + 1)));
  }
}

template <std::size_t kSize>
bool read_numbers(const TablesJson& list, std::array<double, kSize>& numbers) {
  if (!list.is_array() || list.size() != kSize) return false;
  for (std::size_t i = 0; i < kSize; ++i) {
    if (!list[i].is_number()) return false;
    numbers[i] = list[i].get<double>();
  }
  return true;
}

Distribution read_row(const TablesJson& node, std::string_view name, const std::string& row) {
  const std::string where = std::format(R"(the row "{}" of "{}")", row, name);
  if (!node.contains(row)) throw InputError(where + " is missing: add it");
  Distribution numbers{};
  if (!read_numbers(node[row], numbers) || std::ranges::min(numbers) < 0) {
    throw InputError(where + " must be three probabilities, as in [0.7, 0.2, 0.1]");
  }
  const double sum = numbers[0] + numbers[1] + numbers[2];
  if (std::abs(sum - 1) > 1e-6) {
    throw InputError(std::format("{} sums to {:.7g}: make it sum to 1", where, sum));
  }
  return numbers;
}

std::vector<unsigned> read_given(const TablesJson& node, std::string_view name) {
  if (!node.contains("given") || !node["given"].is_array()) {
    throw InputError(std::format(R"("{}" needs a list "given", which may be empty)", name));
  }
  std::vector<unsigned> given;
  for (const TablesJson& parent : node["given"]) {
    const std::string word = parent.is_string() ? parent.get<std::string>() : "?";
    const unsigned index = std::ranges::find(kBeliefNodes, word) - kBeliefNodes.begin();
    if (index == kBeliefNodes.size() || std::ranges::contains(given, index)) {
      throw InputError(std::format(R"("{}" is given {}: name each of {} at most once)", name,
                                   quote(word), kNodeNames));
    }
    given.push_back(index);
  }
  return given;
}

crowd::NodeTable read_node(const TablesJson& document, std::string_view name) {
  if (!document.contains(name)) {
    throw InputError(std::format(R"(the node "{}" is missing: add it)", name));
  }
  const TablesJson& node = document[std::string(name)];
  crowd::NodeTable table{read_given(node, name), {}};
  std::vector<std::string> rows{table.given.empty() ? "prior" : ""};
  for (std::size_t parent = 0; parent < table.given.size(); ++parent) {
    for (const std::string& stem : std::exchange(rows, {})) {
      for (const std::string_view level : std::span(kLevelNames).first(3)) {
        rows.push_back(std::format("{}{}{}", stem, stem.empty() ? "" : " ", level));
      }
    }
  }
  for (const auto& entry : node.items()) {
    if (entry.key() == "given" || std::ranges::count(rows, entry.key()) > 0) continue;
    throw InputError(std::format(R"({} is not a row of "{}", whose rows are "{}" to "{}")",
                                 quote(entry.key()), name, rows.front(), rows.back()));
  }
  for (const std::string& row : rows) table.rows.push_back(read_row(node, name, row));
  return table;
}

}  // namespace

crowd::Tables crowd::parse_tables(std::string_view json) {
  const TablesJson document = parse(json);
  if (!document.contains("format") || document["format"] != 1) {
    throw InputError(R"(these tables lack "format": 1; start from those that 'vacate bdi' wrote)");
  }
  for (const auto& entry : document.items()) {
    const std::string& key = entry.key();
    if (key == "format" || key == "about" || std::ranges::contains(kBeliefNodes, key)) continue;
    throw InputError(std::format("{} is not a node: they are {}", quote(key), kNodeNames));
  }
  Tables tables;
  for (std::size_t node = 0; node < tables.size(); ++node) {
    tables[node] = read_node(document, kBeliefNodes[node]);
  }
  return tables;
}

std::string_view crowd::built_in_tables() {
  return
#include "beliefs.inc"
      ;
}

BeliefNetwork BeliefNetwork::read(const std::filesystem::path& file) {
  return with_file(file, [](std::string text) { return BeliefNetwork(std::move(text)); });
}

QMatrix read_q_matrix(const std::filesystem::path& file) {
  return with_file(file, [](const std::string& text) {
    TablesJson document = parse(text);
    const TablesJson& rows = document["q_matrix"];
    QMatrix q{};
    bool whole = rows.is_array() && rows.size() == q.size();
    for (std::size_t state = 0; whole && state < q.size(); ++state) {
      whole = read_numbers(rows[state], q[state]);
    }
    if (!whole) {
      throw InputError(
          R"("q_matrix" must be 4 rows of 9 numbers, as in the result.json of 'vacate bdi')");
    }
    return q;
  });
}

}  // namespace vacate
