# Gives programs and Python modules a private copy of libstdc++, since the one that is installed, or
# that conda or PyTorch has loaded already, may be older than the compiler.
#
# The copy comes whole, or the linker would take some of its functions from LibTorch, which exports
# them. It comes after vacate's code, since its own `std::format` is C++20's. It stays hidden, so
# LibTorch goes on using the system's. Exceptions cross between the two, but each counts its own, so
# `std::uncaught_exceptions` cannot be trusted. They share the unwinder of libgcc_s; its newer
# arithmetic comes from libgcc.a.
function(vacate_own_runtime target)
  target_link_options(${target} PRIVATE -nostdlib++ LINKER:--exclude-libs,ALL,--gc-sections)
  target_link_libraries(${target} PRIVATE vacate::core
    -Wl,--push-state,--whole-archive,-l:libstdc++.a,--pop-state gcc m)
endfunction()
