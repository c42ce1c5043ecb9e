add_library(weir_fuzz_targets STATIC checkpoint.cpp checks.cpp der.cpp leaf.cpp matcher.cpp seeds.cpp tile.cpp
            watchlist.cpp)
target_include_directories(weir_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weir_fuzz_targets PUBLIC weir::model PRIVATE weir::watch ICU::uc)

if(WEIR_FUZZ)
  # Their libraries would bring in Beast, the store and the lanes, which take most of a build's time.
  set(borrowed src/net/http.cpp src/sources/ct/head_signature.cpp src/sources/ct/leaf.cpp src/sources/ct/rfc6962.cpp
               src/sources/ct/tiles.cpp src/web/certstream/certificate_json.cpp tests/sim/certificates.cpp
               tests/sim/keys.cpp tests/sim/log.cpp tests/sim/log_endpoints.cpp tests/sim/merkle_tree.cpp)
  list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/)
  target_sources(weir_fuzz_targets PRIVATE ${borrowed})
  target_link_libraries(weir_fuzz_targets PRIVATE Boost::headers fmt::fmt OpenSSL::Crypto PkgConfig::deflate
                                                  simdjson::simdjson Threads::Threads)

  add_executable(weir-fuzz main.cpp)
  target_link_libraries(weir-fuzz PRIVATE weir_fuzz_targets)
  target_link_options(weir-fuzz PRIVATE -fsanitize=fuzzer)
  return()
endif()

# Nothing calls main.cpp here. It is compiled so that the linter finds it.
target_sources(weir_fuzz_targets PRIVATE main.cpp)
target_link_libraries(weir_fuzz_targets PRIVATE weir::web weir_sim_logs)
weir_use_pch(weir_fuzz_targets test)
