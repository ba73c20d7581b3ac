#include "module.hpp"

#include <omp.h>
#include <pthread.h>

#include "vacate/error.hpp"
#include "vacate/room_options.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace nb = nanobind;
  nb::exception<vacate::InputError>(module, "InputError", PyExc_ValueError).attr("__doc__") =
      "The input is wrong. The message names the cause and the remedy; nothing was changed.";
  nb::exception<vacate::DeviceError>(module, "DeviceError", PyExc_RuntimeError).attr("__doc__") =
      "A CUDA call failed.";
  module.attr("version") = nb::str(vacate::version().data(), vacate::version().size());
  // Its report at exit lists whatever a library's cache still refers to, which is no leak.
  nb::set_leak_warnings(false);
  for (const auto bind : vacate::python::Bindings::all()) bind(module);

  // A forked child would wait for ever for OpenMP's threads, which stay behind in the parent.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}
