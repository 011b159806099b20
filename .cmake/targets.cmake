# Compiler options for Sluice's own code. All are private, so none reaches a consumer.
function(sluice_own_code target)
  set(warnings -Wall -Wextra -Wconversion $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
  set(nvcc_options -Xfatbin=-compress-all -Xcompiler=-Wall,-Wextra,-Wconversion
                   $<$<BOOL:${SLUICE_WERROR}>:-Werror=all-warnings>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
endfunction()

# Results depend on each operation being rounded as written, whatever a parent project's flags are.
set(SLUICE_EXACT_ARITHMETIC -fno-fast-math -ffp-contract=off -fno-math-errno)

# Adds sluice_<name>, known to users as sluice::<name>.
function(sluice_add_library name)
  add_library(sluice_${name} ${ARGN})
  add_library(sluice::${name} ALIAS sluice_${name})
  set_target_properties(
    sluice_${name}
    PROPERTIES EXPORT_NAME ${name}
               POSITION_INDEPENDENT_CODE ON
               DEFINE_SYMBOL ""
               VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # Templates in the headers call into `detail`, so all of it is visible, whatever a parent prefers.
  set_property(TARGET sluice_${name} PROPERTY CXX_VISIBILITY_PRESET)
  set_property(TARGET sluice_${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  if(BUILD_SHARED_LIBS AND NOT SLUICE_SANITIZE)
    target_link_options(sluice_${name} PRIVATE LINKER:--no-undefined)
  endif()
  target_compile_options(sluice_${name} PRIVATE -fno-semantic-interposition ${SLUICE_EXACT_ARITHMETIC})
  sluice_own_code(sluice_${name})
endfunction()

# Makes the current folder's `include` public, in the build tree and once installed.
function(sluice_add_headers name)
  target_include_directories(sluice_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()
