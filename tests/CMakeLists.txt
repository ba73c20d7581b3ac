include(GoogleTest)

foreach(area plan draw rooms host_cuda report cli)
  add_subdirectory(${area})
endforeach()
if(VACATE_TORCH)
  add_subdirectory(learn)
endif()
