# `cmake --install` gives the programs and the CMake package; the component `wheel` is pip's.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(programs vacate)
set(libraries core)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vacate)
if(VACATE_TORCH)
  list(APPEND programs vacate-torch)
  list(APPEND libraries torch)
  install(FILES cmake/libtorch.cmake DESTINATION ${package_folder})
endif()

# What is installed may be used on other machines.
if(VACATE_NATIVE)
  install(CODE "
    message(STATUS \"vacate: building for every processor and GPU first\")
    execute_process(COMMAND \"${CMAKE_COMMAND}\" -DVACATE_NATIVE=OFF \"${PROJECT_BINARY_DIR}\"
                    COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\" --target ${programs}
                    COMMAND_ERROR_IS_FATAL ANY)
    include(\"${PROJECT_BINARY_DIR}/cmake_install.cmake\")
    return()")
endif()
install(TARGETS ${programs})
install(TARGETS ${programs} DESTINATION vacate/bin COMPONENT wheel EXCLUDE_FROM_ALL)
install(DIRECTORY include/vacate TYPE INCLUDE)

foreach(library ${libraries})
  set_target_properties(vacate_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS vacate_${library} EXPORT vacate-targets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
if(vacate_has_cuda)
  # So that linking the installed libraries takes no toolkit.
  install(FILES $<TARGET_FILE:CUDA::cudart_static> DESTINATION ${CMAKE_INSTALL_LIBDIR}/vacate)
endif()

install(EXPORT vacate-targets NAMESPACE vacate:: DESTINATION ${package_folder})
configure_package_config_file(cmake/vacate-config.cmake.in vacate-config.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(vacate-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/vacate-config.cmake
              ${PROJECT_BINARY_DIR}/vacate-config-version.cmake DESTINATION ${package_folder})
