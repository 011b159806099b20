# Builds all C++ in this project with SLUICE_SANITIZE. The first report ends the program.
if(SLUICE_SANITIZE)
  set(sanitize -fsanitize=${SLUICE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitize}>")
  add_compile_definitions(SLUICE_SANITIZED)
  add_link_options(-fsanitize=${SLUICE_SANITIZE})
endif()
