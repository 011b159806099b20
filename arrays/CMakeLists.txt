find_package(range-v3 CONFIG REQUIRED)

sluice_add_library(
  arrays src/any_view.cpp src/checks.cpp src/elements.cpp src/guard.cpp src/iteration_space.cpp src/layout.cpp
  src/overlap.cpp)
target_include_directories(sluice_arrays PUBLIC include)
target_link_libraries(sluice_arrays PUBLIC sluice::dispatch PRIVATE range-v3::range-v3)
