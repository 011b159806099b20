# The libraries that every build needs. One that the parent project or the system has comes first.
# A missing one is fetched, and its own build is not run, so it adds no target, option or install rule.
include(FetchContent)
include(${CMAKE_CURRENT_LIST_DIR}/sluice-find-headers.cmake)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

sluice_find_boost()
sluice_find_expected()
sluice_find_headers(range-v3::range-v3 range-v3 "" range/v3/version.hpp)
if(NOT TARGET hwy::hwy)
  find_package(hwy 1.0 CONFIG QUIET)
endif()

# Sets SLUICE_FETCHED_<name> to the folder of its source, unless `target` exists.
macro(sluice_fetch_missing name target package url sha256)
  set(SLUICE_FETCHED_${name} "")
  if(NOT TARGET ${target})
    if(NOT SLUICE_FETCH)
      message(FATAL_ERROR "Sluice needs ${package}. Install it, or set SLUICE_FETCH=ON to download it.")
    endif()
    message(STATUS "Sluice: no ${package} found, so it is fetched")
    FetchContent_Declare(sluice_${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR not_built)
    FetchContent_MakeAvailable(sluice_${name})
    set(SLUICE_FETCHED_${name} ${sluice_${name}_SOURCE_DIR})
  endif()
endmacro()

sluice_fetch_missing(
  boost Boost::headers Boost https://archives.boost.io/release/1.74.0/source/boost_1_74_0.tar.bz2
  83bfc1507731a0906e387fc28b7ef5417d591429e51e788417fe9ff025e116b1)
sluice_fetch_missing(
  expected tl::expected tl-expected https://github.com/TartanLlama/expected/archive/refs/tags/v1.1.0.tar.gz
  1db357f46dd2b24447156aaf970c4c40a793ef12a8a9c2ad9e096d9801368df6)
sluice_fetch_missing(
  ranges range-v3::range-v3 range-v3 https://github.com/ericniebler/range-v3/archive/refs/tags/0.12.0.tar.gz
  015adb2300a98edfceaf0725beec3337f542af4915cec4d0b89fa0886f4ba9cb)
sluice_fetch_missing(
  highway hwy::hwy hwy https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Public headers include Boost and tl::expected, so what they need of a fetched one is installed too.
function(sluice_use_public_dependencies target)
  set(vendored ${CMAKE_INSTALL_INCLUDEDIR}/sluice/third_party)
  if(SLUICE_FETCHED_boost)
    list(APPEND roots ${SLUICE_FETCHED_boost})
    if(SLUICE_INSTALL)
      install(DIRECTORY ${SLUICE_FETCHED_boost}/boost/hana ${SLUICE_FETCHED_boost}/boost/mp11
              DESTINATION ${vendored}/boost)
    endif()
  else()
    # Built from source by a parent project, Boost has a target for each library.
    target_link_libraries(${target} PUBLIC Boost::headers)
    foreach(part Boost::hana Boost::mp11 boost_container)
      if(TARGET ${part} AND TARGET boost_hana)
        target_link_libraries(${target} PUBLIC ${part})
      endif()
    endforeach()
  endif()
  if(SLUICE_FETCHED_expected)
    list(APPEND roots ${SLUICE_FETCHED_expected}/include)
    if(SLUICE_INSTALL)
      install(DIRECTORY ${SLUICE_FETCHED_expected}/include/tl DESTINATION ${vendored})
    endif()
  else()
    target_link_libraries(${target} PUBLIC tl::expected)
  endif()
  foreach(root ${roots})
    target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${root}> $<INSTALL_INTERFACE:${vendored}>)
  endforeach()
endfunction()

function(sluice_use_ranges target)
  if(SLUICE_FETCHED_ranges)
    target_include_directories(${target} SYSTEM PRIVATE ${SLUICE_FETCHED_ranges}/include)
  else()
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:range-v3::range-v3>)
  endif()
endfunction()

# Of a fetched Highway, the file that detects the instruction set is compiled into sluice::kernels.
function(sluice_use_highway target)
  if(NOT SLUICE_FETCHED_highway)
    target_link_libraries(${target} PRIVATE hwy::hwy)
    return()
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${SLUICE_FETCHED_highway})
  target_compile_definitions(${target} PRIVATE HWY_STATIC_DEFINE)
  if(target STREQUAL "sluice_kernels")
    set(sources ${SLUICE_FETCHED_highway}/hwy/per_target.cc ${SLUICE_FETCHED_highway}/hwy/targets.cc)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)
    target_sources(${target} PRIVATE ${sources})
  endif()
endfunction()
