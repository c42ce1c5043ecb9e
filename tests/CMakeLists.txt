find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# Test cases are never optimised: compiling them takes longer than running them.
weir_add_pch(test HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock OPTIONS -O0 -U_FORTIFY_SOURCE)

add_custom_target(all_tests)

# weir_add_suite(NAME SOURCE_GLOB [LIBRARIES TARGET...] [DEPENDS TARGET...])
# Adds the executable NAME_tests, whose tests have the label NAME. DEPENDS lists what they need at run time.
function(weir_add_suite name source_glob)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LIBRARIES;DEPENDS")
  file(GLOB sources CONFIGURE_DEPENDS ${source_glob})
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} fmt::fmt GTest::gmock GTest::gtest_main rapidcheck)
  weir_use_pch(${name}_tests test)
  add_dependencies(${name}_tests ${arg_DEPENDS})
  add_dependencies(all_tests ${name}_tests)
  gtest_discover_tests(${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${name} TIMEOUT 300)
endfunction()

# weir_add_unit_suite(MODULE [HELPER_LIBRARY]... [DEPENDS TARGET...])
function(weir_add_unit_suite module)
  weir_add_suite(${module} unit/${module}/*.cpp LIBRARIES weir::${module} ${ARGN})
endfunction()

weir_add_unit_suite(runtime)
weir_add_unit_suite(model weir_sim_logs)
weir_add_unit_suite(net weir_sim weir_test_event_loop weir_test_files)
weir_add_unit_suite(policy)
weir_add_unit_suite(watch weir_test_files)
weir_add_unit_suite(alerts)
weir_add_unit_suite(sources weir_sim_logs weir_test_files OpenSSL::Crypto)
weir_add_unit_suite(store weir_test_database DEPENDS with-shared-cluster)
weir_add_unit_suite(lanes)
weir_add_unit_suite(operations)
weir_add_unit_suite(web weir_sim_logs weir_test_files weir_test_sockets)
weir_add_unit_suite(app weir_test_files)
weir_add_suite(fuzz fuzz/*_test.cpp LIBRARIES weir_fuzz_targets)

weir_add_suite(integration integration/*.cpp LIBRARIES weir_test_daemon weir::operations DEPENDS weir with-shared-cluster)
weir_add_suite(faults faults/*.cpp LIBRARIES weir_test_daemon DEPENDS weir with-shared-cluster)

foreach(shim IN ITEMS hanging_resolver shifted_clock)
  add_library(${shim} MODULE shims/${shim}.cpp)
  set_target_properties(${shim} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
  add_dependencies(faults_tests ${shim})
endforeach()

if(WEIR_SANITIZE)
  target_compile_definitions(faults_tests PRIVATE WEIR_SANITIZED)
  return()
endif()

# The package and node tests are the longest, and COST makes CTest start them first.
add_custom_target(package_tests DEPENDS weir)
add_test(NAME Runtime.TheDocumentedExampleBuildsAgainstTheInstalledPackage
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                 -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/installed_example.cmake)
add_test(NAME Package.TheDebAndAnInstalledCopyAreWhole
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/debian_package.sh ${PROJECT_BINARY_DIR})
set_tests_properties(Runtime.TheDocumentedExampleBuildsAgainstTheInstalledPackage
                     Package.TheDebAndAnInstalledCopyAreWhole PROPERTIES LABELS package COST 100)

add_custom_target(node_tests DEPENDS weir weir-sim)
file(GLOB web_tests CONFIGURE_DEPENDS web/*.test.js)
foreach(web_test IN LISTS web_tests)
  cmake_path(GET web_test STEM name)
  add_test(NAME Web.${name} COMMAND node --test ${web_test})
  set_tests_properties(Web.${name} PROPERTIES LABELS node COST 100 TIMEOUT 600
                                              ENVIRONMENT WEIR_BINARY_DIR=${PROJECT_BINARY_DIR})
endforeach()
add_dependencies(all_tests node_tests package_tests)

find_package(benchmark CONFIG REQUIRED)
add_executable(runtime_bench bench/runtime_bench.cpp)
target_link_libraries(runtime_bench PRIVATE weir::runtime benchmark::benchmark)
weir_use_pch(runtime_bench asio)
file(GLOB system_benches CONFIGURE_DEPENDS bench/*.cpp)
list(FILTER system_benches EXCLUDE REGEX "/runtime_bench\\.cpp$")
add_executable(system_bench ${system_benches})
target_link_libraries(system_bench PRIVATE weir_test_daemon GTest::gtest_main)
weir_use_pch(system_bench size)
add_dependencies(system_bench weir)
