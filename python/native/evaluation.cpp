// `vacate.evaluate`, `film` and `trajectories`, for the library's policies and Python's functions.
#include <nanobind/stl/string.h>

#include <sstream>

#include "keywords.hpp"
#include "policies.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/recording.hpp"

namespace vacate::python {
namespace {

/// A Python function from observations to actions. It is made and destroyed with the GIL, and
/// called without.
class FunctionPolicy {
 public:
  FunctionPolicy(nb::handle function, const FormOptions& options, Device device)
      : function_(function), forms_(options), arrays_(options.arrays, device) {}

  Action operator()(Rooms& rooms) {
    const nb::gil_scoped_acquire locked;
    Stream stream = arrays_.enter();
    // The previous action is about to be given back to its library.
    if (latest_.shared.waits) rooms.device().synchronize();
    const Shared seen =
        arrays_.share(arrays_.maker(forms_.observation_shape(rooms), forms_.dtype)());
    rooms.observe(forms_.observation(seen), stream);
    if (seen.waits) rooms.device().synchronize(stream);
    latest_ = forms_.read(arrays_, rooms, function_(seen.array));
    arrays_.move_to(nullptr);
    return latest_.action;
  }

 private:
  nb::handle function_;
  Forms forms_;
  Arrays arrays_;
  SharedAction latest_;
};

/// Returns `use(config, policy)`, which runs without the GIL.
auto with_policy(nb::handle given, const nb::dict& keywords, std::vector<Option> options,
                 const auto& use) {
  FormOptions forms;
  std::ranges::copy(options_of(forms), std::back_inserter(options));
  const PolicyMaker maker =
      PyCallable_Check(given.ptr()) != 0 ? PolicyMaker{} : policy_maker(given);
  const RoomsConfig config = read_config(keywords, options, maker);
  std::optional<FunctionPolicy> function;
  const Policy policy = maker.make
                            ? maker.make(config)
                            : Policy(std::ref(function.emplace(given, forms, config.device)));
  const Unlocked unlocked;
  return use(config, policy);
}

nb::object evaluate_policy(nb::handle given, const nb::kwargs& keywords) {
  EvalOptions options;
  return to_python(with_policy(
      given, keywords, options_of(options), [&](const auto& config, const auto& policy) {
        const Evaluation result = evaluate(config, policy, options, check_signals);
        const auto routes = routes_beside(result, config, options);
        return routes ? to_record(result).set("routes", to_record(*routes)) : to_record(result);
      }));
}

struct EpisodeOptions {
  std::int64_t episode = 0;

  static void fields(auto& self, auto&& field) {
    field("episode", self.episode, "Which of the evaluation's starts to take");
  }
};

struct FilmOptions : EpisodeOptions {
  int frames = RecordOptions{}.frames;
  double fps = 8;

  static void fields(auto& self, auto&& field) {
    EpisodeOptions::fields(self, field);
    field("frames", self.frames, "At most so many, evenly spaced");
    field("fps", self.fps, "Frames per second");
  }
};

nb::bytes film_policy(nb::handle given, const nb::kwargs& keywords) {
  FilmOptions options;
  const std::string gif = with_policy(
      given, keywords, options_of(options), [&](const auto& config, const auto& policy) {
        const Recording recording =
            record_episode(evaluation_config(config, options.episode, 1), policy,
                           {.frames = options.frames, .waiting = false}, check_signals);
        return to_gif(recording.frames, options.fps);
      });
  return nb::bytes(gif.data(), gif.size());
}

std::string trace_policy(nb::handle given, const nb::kwargs& keywords) {
  EpisodeOptions options;
  return with_policy(
      given, keywords, options_of(options), [&](const auto& config, const auto& policy) {
        std::ostringstream text;
        record_episode(evaluation_config(config, options.episode, 1), policy,
                       {.frames = 2, .waiting = false, .trajectories = &text}, check_signals);
        return std::move(text).str();
      });
}

template <class Options>
void define_trial(nb::module_& module, const char* name, auto function, std::string_view result,
                  std::string_view summary) {
  Options own;
  FormOptions forms;
  std::vector<Option> options = options_of(own);
  std::ranges::copy(options_of(forms), std::back_inserter(options));
  const Manual manual = manual_of(std::string(name) +
                                      "(policy: str | os.PathLike[str] | Policy | "
                                      "collections.abc.Callable[[typing.Any], typing.Any], *",
                                  result, summary, options);
  module.def(name, function, nb::arg("policy"), nb::arg("options"),
             nb::sig(manual.signature.c_str()), manual.text.c_str());
}

const Bindings kEvaluation([](nb::module_& module) {
  define_trial<EvalOptions>(
      module, "evaluate", evaluate_policy, "dict[str, typing.Any]",
      "Runs starts that training never sees to their ends; returns the keys of `vacate eval`.\n\n"
      "`policy` is a name, a run's folder, or a function from observations to actions.");
  define_trial<FilmOptions>(module, "film", film_policy, "bytes",
                            "One episode of a policy, as the bytes of a GIF.");
  define_trial<EpisodeOptions>(
      module, "trajectories", trace_policy, "str",
      "Everyone's way in one episode, as the text of a file that PedPy loads.");
});

}  // namespace
}  // namespace vacate::python
