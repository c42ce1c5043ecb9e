# Precompiled headers hold only third-party headers, so editing weir never rebuilds one.
set(weir_standard_headers
    <algorithm> <array> <atomic> <charconv> <chrono> <concepts> <cstdint> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <stdexcept> <string>
    <string_view> <thread> <unordered_map> <unordered_set> <utility> <vector> <fmt/format.h> <extern_format.hpp>)
# Clang stores template instantiations in a precompiled header. GCC would instantiate the JSON parser in every file.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  list(APPEND weir_standard_headers <nlohmann/json.hpp>)
endif()
set(weir_asio_headers
    <boost/asio/awaitable.hpp> <boost/asio/co_spawn.hpp> <boost/asio/detached.hpp> <boost/asio/io_context.hpp>
    <boost/asio/post.hpp> <boost/asio/steady_timer.hpp> <boost/asio/strand.hpp> <boost/asio/use_awaitable.hpp>)

add_custom_target(precompiled_headers)

add_library(weir_extern_format STATIC ${CMAKE_CURRENT_LIST_DIR}/pch/extern_format.cpp)
target_include_directories(weir_extern_format SYSTEM INTERFACE ${CMAKE_CURRENT_LIST_DIR}/pch)

# weir_add_pch(NAME [HEADERS HEADER...] [LIBRARIES TARGET...] [OPTIONS OPTION...])
# Precompiles the standard headers and HEADERS. OPTIONS also apply to each target that uses the result.
function(weir_add_pch name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
  add_library(weir_pch_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  target_link_libraries(weir_pch_${name} PUBLIC fmt::fmt nlohmann_json::nlohmann_json weir_extern_format ${arg_LIBRARIES})
  target_compile_options(weir_pch_${name} PRIVATE ${arg_OPTIONS})
  target_precompile_headers(weir_pch_${name} PRIVATE ${weir_standard_headers} ${arg_HEADERS})
  set_target_properties(weir_pch_${name} PROPERTIES
                        CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/cmake/pch/compile-with-checksum.sh)
  add_dependencies(precompiled_headers weir_pch_${name})
endfunction()

# A precompiled header is valid only with the options and definitions that it was compiled with.
function(weir_use_pch target name)
  target_precompile_headers(${target} REUSE_FROM weir_pch_${name})
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:weir_pch_${name},COMPILE_DEFINITIONS>)
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:weir_pch_${name},COMPILE_OPTIONS>)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:weir_pch_${name},INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE weir_extern_format)
endfunction()

weir_add_pch(standard)
weir_add_pch(asio HEADERS ${weir_asio_headers} LIBRARIES Boost::headers)

# -Os takes about half as long to compile as -O2.
set(weir_size_options $<$<CONFIG:Release>:-Os>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Otherwise -Os copies strings with `rep movsb`, which is slow for short ones.
  list(APPEND weir_size_options -mstringop-strategy=libcall)
endif()
weir_add_pch(size OPTIONS ${weir_size_options})
