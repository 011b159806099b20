# sluice_embed(OUTPUT headers...) makes a source file that holds the headers' text, for NVRTC.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(sluice_embed output)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/${output} "-DHEADERS=${ARGN}" -P
              ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
  endfunction()
  return()
endif()

set(entries "")
foreach(header ${HEADERS})
  file(READ ${header} text)
  string(REGEX REPLACE ".*include/sluice/" "sluice/" name ${header})
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"cuda/nvrtc.hpp\"
namespace sluice::detail::gpu {
constexpr embedded_header all_headers[] = {
${entries}};
const std::span<const embedded_header> embedded_headers = all_headers;
const std::string_view embedded_digest = \"${digest}\";
}
")
