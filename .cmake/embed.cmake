# sluice_embed(SPACE files...) makes embedded_SPACE.cpp, which defines sluice::detail::SPACE::embedded.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(sluice_embed space)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${space}.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSPACE=${space} "-DFILES=${ARGN}" -P
              ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(entries "")
foreach(path ${FILES})
  file(READ ${path} text)
  string(REGEX REPLACE ".*include/sluice/" "sluice/" name ${path})
  string(REGEX REPLACE ".*/opencl/cl/" "" name ${name})
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"generator/embedded.hpp\"
namespace sluice::detail::${SPACE} {
constexpr embedded_file all_files[] = {
${entries}};
extern const embedded_files embedded{all_files, \"${digest}\"};
}
")
