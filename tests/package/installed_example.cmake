# Installs weir::runtime, builds the example in docs/runtime.md against that copy, and compares what it prints with
# what the page says.
set(work ${BUILD}/installed_example)
file(REMOVE_RECURSE ${work})
file(READ ${SOURCE}/docs/runtime.md page)

function(first_block language variable)
  if(NOT page MATCHES "```${language}\n([^`]*)```")
    message(FATAL_ERROR "docs/runtime.md has no ${language} block")
  endif()
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

first_block(cmake project)
first_block(cpp program)
first_block(text expected)
file(WRITE ${work}/CMakeLists.txt "${project}")
file(WRITE ${work}/example.cpp "${program}")

run(${CMAKE_COMMAND} --install ${BUILD} --component runtime --prefix ${work}/prefix)
run(${CMAKE_COMMAND} -S ${work} -B ${work}/build -G Ninja -DCMAKE_CXX_COMPILER=${COMPILER}
    -DCMAKE_PREFIX_PATH=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/build)
execute_process(COMMAND ${work}/build/example OUTPUT_VARIABLE printed TIMEOUT 60 COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed STREQUAL expected)
  message(FATAL_ERROR "The example printed:\n${printed}\nThe page says:\n${expected}")
endif()

file(STRINGS ${work}/build/CMakeCache.txt packages REGEX "^[A-Za-z_]+_DIR:PATH=")
list(FILTER packages EXCLUDE REGEX "^(weir|Boost|boost_headers)_DIR")
if(packages)
  message(FATAL_ERROR "The package needs more than Boost: ${packages}")
endif()
