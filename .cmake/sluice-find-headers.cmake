# Defines `target` for a library of headers: from its CMake package if it has one, or else from a
# folder with `header` in it. Old and hand-made installations have no package.
macro(sluice_find_headers target package version header)
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target} AND NOT CMAKE_DISABLE_FIND_PACKAGE_${package})
    find_path(SLUICE_${package}_INCLUDE_DIR ${header} HINTS ${${package}_ROOT} ${${package}_INCLUDE_DIR}
              PATH_SUFFIXES include)
    if(SLUICE_${package}_INCLUDE_DIR)
      add_library(${target} INTERFACE IMPORTED)
      target_include_directories(${target} INTERFACE ${SLUICE_${package}_INCLUDE_DIR})
    endif()
  endif()
endmacro()

macro(sluice_find_boost)
  # This header first came with Boost 1.74.
  sluice_find_headers(Boost::headers Boost 1.74 boost/stl_interfaces/iterator_interface.hpp)
endmacro()

macro(sluice_find_expected)
  sluice_find_headers(tl::expected tl-expected "" tl/expected.hpp)
endmacro()
