# Certificates and logs without a server, which is all that most unit tests need.
add_library(weir_sim_logs STATIC certificates.cpp keys.cpp log.cpp log_endpoints.cpp merkle_tree.cpp)
target_include_directories(weir_sim_logs PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weir_sim_logs PUBLIC weir::net weir::model PRIVATE fmt::fmt OpenSSL::Crypto PkgConfig::deflate)

file(GLOB service_sources CONFIGURE_DEPENDS services/*.cpp)
add_library(weir_sim STATIC ecosystem.cpp simulator.cpp ${service_sources})
target_link_libraries(weir_sim PUBLIC weir_sim_logs PRIVATE fmt::fmt OpenSSL::Crypto)

add_executable(weir-sim main.cpp)
target_link_libraries(weir-sim PRIVATE weir_sim CLI11::CLI11 fmt::fmt)
# CLI11 copies a number that it failed to parse, and then discards it.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

weir_use_pch(weir_sim_logs standard)
weir_use_pch(weir_sim size)
weir_use_pch(weir-sim size)
