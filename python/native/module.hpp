// A part of the extension module is one file in python/native/, which the build finds by itself:
//
//   const Bindings kCount([](nb::module_& module) {
//     module.def("count", &count, "Counts the plans.");
//   });
//
// The files are compiled as one, so their names share a namespace. python/vacate/__init__.py
// lists what is public.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <vector>

namespace vacate::python {

namespace nb = nanobind;

struct Bindings {
  using Bind = void (*)(nb::module_&);
  explicit Bindings(Bind bind) { all().push_back(bind); }

  static std::vector<Bind>& all() {
    static std::vector<Bind> list;
    return list;
  }
};

/// Releases the GIL for a scope. At exit Python ends a daemon thread that asks for it back by
/// unwinding its stack, which would abort the process; such a thread waits here instead.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_again(); }

 private:
  [[gnu::noinline]] void lock_again() const {
    struct Trap {
      bool set = true;
      ~Trap() {
        while (set) pause();  // NOLINT(bugprone-infinite-loop)
      }
    } trap;
    PyEval_RestoreThread(state_);
    trap.set = false;
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

/// An `OnProgress` that lets Ctrl-C end work which runs without the GIL.
inline void check_signals(double /*done*/) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace vacate::python
