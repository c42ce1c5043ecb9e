cmake_minimum_required(VERSION 3.25)
project(weir VERSION 0.1.0 LANGUAGES CXX)

option(WEIR_RUNTIME_ONLY "Build only weir::runtime, which needs only Boost" OFF)
option(WEIR_BUILD_TESTS "Build the tests and benchmarks" OFF)
set(WEIR_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/library.cmake)

add_subdirectory(src/runtime)
if(WEIR_RUNTIME_ONLY)
  return()
endif()

include(cmake/dependencies.cmake)
add_subdirectory(src)
add_subdirectory(tests/sim)
include(cmake/package.cmake)
if(WEIR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
