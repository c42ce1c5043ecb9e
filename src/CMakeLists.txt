weir_library(net PUBLIC Boost::headers Threads::Threads PRIVATE Boost::url OpenSSL::SSL PkgConfig::deflate)
weir_library(model PUBLIC nlohmann_json::nlohmann_json
             PRIVATE Boost::headers fmt::fmt ICU::uc OpenSSL::Crypto PkgConfig::psl)

weir_library(policy PUBLIC weir::model PRIVATE fmt::fmt)
weir_library(watch PUBLIC weir::model PRIVATE fmt::fmt ICU::i18n ICU::uc PkgConfig::re2)
include(${PROJECT_SOURCE_DIR}/cmake/dictionary.cmake)
target_include_directories(weir_watch PRIVATE ${PROJECT_BINARY_DIR}/generated)
weir_library(alerts PUBLIC weir::net weir::model PRIVATE Boost::headers fmt::fmt OpenSSL::Crypto)
# The SIMD code of newer Boost.UUID releases does not compile with GCC at -O0.
target_compile_definitions(weir_alerts PRIVATE BOOST_UUID_NO_SIMD)
weir_library(sources PUBLIC weir::runtime weir::net weir::model
             PRIVATE fmt::fmt OpenSSL::Crypto simdjson::simdjson)
weir_library(store PUBLIC weir::runtime weir::policy PRIVATE fmt::fmt PkgConfig::pqxx)
# libpqxx 6 includes <ciso646>, which warns.
set_source_files_properties(store/connection.cpp PROPERTIES COMPILE_OPTIONS -Wno-cpp)
include(${PROJECT_SOURCE_DIR}/cmake/migrations.cmake)
target_include_directories(weir_store PRIVATE ${PROJECT_BINARY_DIR}/generated)

weir_library(lanes PUBLIC weir::alerts weir::watch weir::sources weir::store PRIVATE fmt::fmt)
weir_library(operations PUBLIC weir::lanes PRIVATE fmt::fmt)
weir_library(web PUBLIC weir::operations PRIVATE fmt::fmt OpenSSL::Crypto)
include(${PROJECT_SOURCE_DIR}/cmake/console.cmake)
target_include_directories(weir_web PRIVATE ${PROJECT_BINARY_DIR}/generated)

weir_library(app PUBLIC weir::web
             PRIVATE CLI11::CLI11 fmt::fmt PkgConfig::prometheus PkgConfig::systemd spdlog::spdlog
                     tomlplusplus::tomlplusplus)
target_compile_definitions(weir_app PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir app/main.cpp)
target_link_libraries(weir PRIVATE weir::app)

# weir_runtime has no precompiled header, so that it compiles here as it does with WEIR_RUNTIME_ONLY.
# These modules run for each log entry or request, and are optimised for speed.
foreach(target IN ITEMS weir_model weir_policy weir_watch weir_sources)
  weir_use_pch(${target} standard)
endforeach()
# So are these, and most of their files use Asio.
foreach(target IN ITEMS weir_net weir_lanes weir_web)
  weir_use_pch(${target} asio)
endforeach()
# These spend their time waiting for Postgres or run once, and are optimised for size.
foreach(target IN ITEMS weir_alerts weir_store weir_operations weir_app weir)
  weir_use_pch(${target} size)
endforeach()
