#include "vacate/bdi.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/check_range.hpp"
#include "crowd/exit_counter.hpp"
#include "crowd/rules/bdi_view.hpp"
#include "crowd/scenario.hpp"
#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"

namespace vacate {
namespace {

using namespace crowd;

/// Safety is risk turned round, and quickness is time.
std::vector<Prospect> prospects_of(const BeliefNetwork& beliefs) {
  std::vector<Prospect> prospects;
  for (const Belief& belief : beliefs.posteriors()) {
    for (int action = 0; action < kActions; ++action) {
      const auto score = [&](const Distribution& bad) {
        return static_cast<float>(expected_score(reshape({bad[2], bad[1], bad[0]}, action)));
      };
      prospects.push_back({score(belief.risk), score(belief.time)});
    }
  }
  return prospects;
}

/// [C] a direction that is on a shortest way, and a diagonal if one is.
std::vector<u8> first_directions(std::span<const u32> distance, std::span<const u8> passage,
                                 const Batch& batch) {
  std::vector<u8> next(batch.cells, kNone);
  for (u32 cell = 0; cell < batch.cells; ++cell) {
    if (distance[cell] == kNoWay) continue;
    for (u32 d = 0; d < batch.neighbours; ++d) {
      if ((passage[cell] >> d & 1U) == 0) continue;
      const u32 length = d < 4 ? kStraight : kDiagonal;
      if (distance[cell + batch.offsets[d]] + length == distance[cell]) next[cell] = d;
    }
  }
  return next;
}

void set_odds(BdiView& view, const QMatrix& odds) {
  for (int state = 0; state < kStates; ++state) {
    double sum = 0;
    for (int action = 0; action < kActions; ++action) {
      sum += odds[state][action];
      // Rounding must leave no lot beyond the last action.
      view.odds[state][action] = sum > 1 - 1e-6 ? 1 : static_cast<float>(sum);
    }
    if (!(std::abs(sum - 1) < 1e-6) || std::ranges::min(odds[state]) < 0) {
      throw InputError(std::format(
          "the odds of state {} are not probabilities that sum to 1: make them with action_odds",
          state + 1));
    }
  }
}

BdiView view_of(const BdiOptions& options) {
  const auto cells = [](double metres) { return metres / kCellMetres; };
  const auto walk = [&](double metres) { return std::round(cells(metres) * kStraight); };
  const auto pair = []<class Pair>(Pair& to, double first, double second) {
    to = {static_cast<float>(first), static_cast<float>(second)};
  };
  constexpr double kCellArea = kCellMetres * kCellMetres;
  BdiView view;
  view.friction = rules::threshold(options.friction);
  view.fixed_posts = !options.posts.empty();
  view.officers = view.fixed_posts ? options.posts.size() : options.police;
  view.raw_deviation = options.deviation == "raw";
  view.novices = rules::threshold(options.novices);
  view.alpha = static_cast<float>(options.alpha);
  view.first_confidence = static_cast<float>(options.first_confidence);
  pair(view.speed, options.least_speed, options.most_speed - options.least_speed);
  pair(view.horizon, options.least_horizon, options.most_horizon - options.least_horizon);
  pair(view.distance_edges, walk(options.medium_distance), walk(options.high_distance));
  pair(view.crowd_edges, options.medium_crowd * kCellArea, options.high_crowd * kCellArea);
  view.sight = static_cast<u32>(walk(options.sight));
  view.smoke_sight = std::lround(cells(options.smoke_sight));
  view.follow = static_cast<i32>(std::lround(cells(options.follow)));
  view.earshot_squared = static_cast<i32>(std::lround(std::pow(cells(options.earshot), 2)));
  return view;
}

}  // namespace

struct BdiCrowd::Parts {
  BdiOptions options;
  std::vector<Prospect> prospects;
  BdiView view;
  Lodging lodging;

  void make_tables(const Rooms& rooms, Arrays& arrays) {
    const std::vector<Plan>& plans = rooms.config().plans;
    std::vector<std::vector<Exit>> exits;
    view.exits = 0;
    for (const Plan& plan : plans) {
      view.exits = std::max<u32>(view.exits, exits.emplace_back(find_exits(plan)).size());
      if (view.exits <= kMostBdiExits) continue;
      throw InputError(
          std::format("{} has {} exits, and the BDI model takes {}: join or close some of them",
                      plan.name(), view.exits, kMostBdiExits));
    }
    const i64 count = std::ssize(plans);
    const i64 cells = rooms.cells();
    view.most_sites = std::max<i64>(cells, view.officers);
    require_memory(rooms.device(), (5.0 * view.exits + 5) * static_cast<double>(count * cells));
    require_memory({}, 10.0 * static_cast<double>(cells));
    u8* passages = arrays.padded<u8>(count);
    u32* distances = arrays.zeros<u32>(count * view.exits * cells);
    u8* next = arrays.zeros<u8>(count * view.exits * cells);
    u32* sites = arrays.zeros<u32>(count * view.most_sites);
    std::vector<u32> site_counts;
    for (i64 plan = 0; plan < count; ++plan) {
      const std::vector<u32> posts = post_sites(plans[plan], options);
      arrays.put(sites + plan * view.most_sites, posts);
      site_counts.push_back(posts.size());
      const std::vector<u8> passage = passage_of(plans[plan]);
      arrays.put(passages + plan * view.stride, passage);
      // An exit that this plan lacks has no cells, and so no way to it.
      exits[plan].resize(view.exits);
      for (u32 exit = 0; exit < view.exits; ++exit) {
        const std::vector<u32> distance = walking_distances(
            plans[plan], passage, rooms.config().neighbours, exits[plan][exit].cells);
        const i64 first = (plan * view.exits + exit) * cells;
        arrays.put(distances + first, distance);
        arrays.put(next + first, first_directions(distance, passage, view.batch));
      }
    }
    view.passage = passages;
    view.distance = distances;
    view.next = next;
    view.sites = sites;
    view.site_counts = arrays.copy_of(site_counts);
    view.prospects = arrays.copy_of(prospects);
  }

  void make_memory(const Rooms& rooms, Arrays& arrays) {
    const i64 count = rooms.size();
    view.capacity = rooms.most_people();
    const std::size_t per_room = 5 * view.stride +
                                 (sizeof(Person) + sizeof(float)) * view.capacity +
                                 sizeof(Lesson) * view.learners + sizeof(Post) * view.officers;
    require_memory(rooms.device(), static_cast<double>(count) * static_cast<double>(per_room));
    view.enrolled = arrays.zeros<u32>(count);
    view.people = arrays.zeros<Person>(count * view.capacity);
    view.confidence = arrays.zeros<float>(count * view.capacity);
    view.lessons = arrays.zeros<Lesson>(count * view.learners);
    view.posts = arrays.zeros<Post>(count * view.officers);
    view.contents = arrays.padded<u8>(count);
    view.signs = arrays.padded<u8>(count);
    view.bound_for = arrays.padded<u8>(count);
  }

  /// One room's part of an array with `each` elements per room.
  template <class T>
  std::vector<T> of_room(const T* array, i64 each, i64 room, Stream stream) const {
    const Arrays& memory = lodging.memory();
    if (room < 0 || room >= view.batch.rooms) {
      throw InputError(std::format("there is no room {}: use 0 to {}", room, view.batch.rooms - 1));
    }
    return memory.get(array + room * each, each, stream);
  }
};

BdiCrowd::BdiCrowd(const BdiModel& model, const Habits& habits)
    : parts_(std::make_unique<Parts>(model.options, prospects_of(model.beliefs),
                                     view_of(model.options))) {
  check_range("--learners", habits.learners, 0, 1 << 20);
  parts_->view.learners = habits.learners;
  set_odds(parts_->view, habits.odds);
}

BdiCrowd::BdiCrowd(BdiCrowd&& other) noexcept = default;
BdiCrowd& BdiCrowd::operator=(BdiCrowd&& other) noexcept = default;
BdiCrowd::~BdiCrowd() = default;

Directions BdiCrowd::decide(const Rooms& rooms, Stream stream) {
  return parts_->lodging.decide(rooms, *parts_, stream);
}

std::vector<float> BdiCrowd::confidence(Stream stream) const {
  const BdiView& view = parts_->view;
  return parts_->lodging.memory().get(view.confidence, view.batch.rooms * view.capacity, stream);
}

std::vector<Lesson> BdiCrowd::lessons(Stream stream) const {
  const BdiView& view = parts_->view;
  return parts_->lodging.memory().get(view.lessons, view.batch.rooms * view.learners, stream);
}

std::vector<BdiPerson> BdiCrowd::people(std::int64_t room, Stream stream) const {
  const BdiView& view = parts_->view;
  const u32 count = parts_->of_room(view.enrolled, 1, room, stream).front();
  const std::vector<Person> records = parts_->of_room(view.people, view.capacity, room, stream);
  const std::vector<float> trust = parts_->of_room(view.confidence, view.capacity, room, stream);
  std::vector<BdiPerson> people;
  for (u32 i = 0; i < count; ++i) {
    const Person& person = records[i];
    people.push_back({person.cell, person.inside, person.novice, person.exit, trust[i]});
  }
  return people;
}

std::vector<std::uint32_t> BdiCrowd::posts(std::int64_t room, Stream stream) const {
  std::vector<u32> cells;
  for (const Post& post :
       parts_->of_room(parts_->view.posts, parts_->view.officers, room, stream)) {
    if (post.manned) cells.push_back(post.cell);
  }
  return cells;
}

Policy bdi_policy(const BdiModel& model, const Habits& habits) {
  const auto crowd = std::make_shared<BdiCrowd>(model, habits);
  Policy policy = [crowd](Rooms& rooms) { return crowd->decide(rooms); };
  policy.name = "bdi";
  policy.crowd = true;
  policy.bdi = crowd;
  return policy;
}

}  // namespace vacate
