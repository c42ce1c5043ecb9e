# Writes console_files.inc, with a path and a string literal for each of the console's files, and openapi.inc.
find_file(WEIR_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED)
file(GLOB console_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/console/*)
list(FILTER console_files INCLUDE REGEX "\\.(html|css|js|svg)$")
set(openapi_file ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${console_files} ${openapi_file})

set(console_literals "")
foreach(console_file IN LISTS console_files WEIR_D3)
  cmake_path(GET console_file FILENAME name)
  file(READ ${console_file} content)
  string(APPEND console_literals "{\"/${name}\", R\"weir_file(${content})weir_file\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/console_files.inc CONTENT "@console_literals@" @ONLY)

file(READ ${openapi_file} content)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/openapi.inc CONTENT "R\"weir_file(@content@)weir_file\"\n" @ONLY)
set_source_files_properties(web/console_files.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
