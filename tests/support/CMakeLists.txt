# weir_add_test_library(NAME SOURCES FILE... [LIBRARIES TARGET...])
function(weir_add_test_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(weir_test_${name} STATIC ${arg_SOURCES})
  target_include_directories(weir_test_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(weir_test_${name} PUBLIC fmt::fmt GTest::gmock ${arg_LIBRARIES})
  weir_use_pch(weir_test_${name} size)
endfunction()

# For event_loop.hpp.
add_library(weir_test_event_loop INTERFACE)
target_link_libraries(weir_test_event_loop INTERFACE weir::runtime)

weir_add_test_library(files SOURCES scratch.cpp service_recordings.cpp LIBRARIES weir::model weir::net)
weir_add_test_library(sockets SOURCES stream_client.cpp LIBRARIES weir::net)
weir_add_test_library(database SOURCES postgres.cpp shared_cluster.cpp LIBRARIES weir::store weir_test_files PkgConfig::pqxx)
weir_add_test_library(daemon
                      SOURCES deployment.cpp fleet.cpp graph_writers.cpp mixed_load.cpp postgres_proxy.cpp process.cpp
                              service_deployment.cpp watch_deployment.cpp
                      LIBRARIES weir_sim weir_test_database weir_test_sockets)
target_compile_definitions(weir_test_daemon PRIVATE WEIR_BINARY_DIR="${PROJECT_BINARY_DIR}")

add_executable(with-shared-cluster with_shared_cluster.cpp)
target_link_libraries(with-shared-cluster PRIVATE weir_test_database)
weir_use_pch(with-shared-cluster size)
