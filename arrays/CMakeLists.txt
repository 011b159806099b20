sluice_add_library(
  arrays src/any_view.cpp src/checks.cpp src/elements.cpp src/guard.cpp src/iteration_space.cpp src/layout.cpp
  src/overlap.cpp)
sluice_add_headers(arrays)
target_link_libraries(sluice_arrays PUBLIC sluice::dispatch)
sluice_use_ranges(sluice_arrays)
