# A user's project. check_package.py copies it out of the tree, with the programs that it builds.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SOURCE_FOLDER)
  add_subdirectory(${SOURCE_FOLDER} sluice)
elseif(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(sluice)
else()
  find_package(sluice ${VERSION} REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(program ${PROGRAM}.cpp)
set_target_properties(program PROPERTIES UNITY_BUILD OFF)
target_link_libraries(program PRIVATE ${LIBRARY})
