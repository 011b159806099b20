find_package(Boost 1.74 CONFIG REQUIRED)
find_package(tl-expected CONFIG REQUIRED)

sluice_add_library(dispatch src/error.cpp src/describe.cpp src/table.cpp)
target_include_directories(sluice_dispatch PUBLIC include)
target_compile_features(sluice_dispatch PUBLIC cxx_std_20)
target_link_libraries(sluice_dispatch PUBLIC Boost::headers tl::expected)
