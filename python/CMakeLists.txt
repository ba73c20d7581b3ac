# The package is put together in <build>/python, which can go on PYTHONPATH as it is.
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "vacate's Python package needs Python 3.11 or later with its headers (Debian "
                      "and Ubuntu: python3-dev). Install them, or pass -DVACATE_PYTHON=OFF.")
endif()
vacate_find_python_package(nanobind_folder nanobind==3.1.0 VACATE_PYTHON)
find_package(nanobind CONFIG REQUIRED PATHS ${nanobind_folder}/cmake NO_DEFAULT_PATH)

set(package ${CMAKE_CURRENT_BINARY_DIR}/vacate)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/vacate
     vacate/*.py vacate/py.typed)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/vacate/${source} ${package}/${source} SYMBOLIC)
endforeach()

add_custom_target(vacate_python ALL)
function(vacate_python_module name)
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
  target_include_directories(${name} PRIVATE native)
  target_compile_options(${name} PRIVATE -O2)
  vacate_own_runtime(${name})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  add_dependencies(vacate_python ${name})
  install(TARGETS ${name} DESTINATION vacate COMPONENT wheel EXCLUDE_FROM_ALL)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
vacate_python_module(_core ${sources})
target_link_libraries(_core PRIVATE vacate::core OpenMP::OpenMP_CXX)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(VACATE_TORCH)
  vacate_python_module(_learn learn/module.cpp)
  target_link_libraries(_learn PRIVATE vacate::torch)
endif()

# Loaded alone, so that building needs neither NumPy nor Gymnasium.
nanobind_add_stub(vacate_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
                  DEPENDS _core)
add_dependencies(vacate_python vacate_stub)
install(FILES ${package}/_core.pyi DESTINATION vacate COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES _vacate_command.py DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
