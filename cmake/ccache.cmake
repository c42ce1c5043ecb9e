# Compiles through ccache, with settings under which checkouts share their results.
set(CMAKE_CXX_COMPILER_LAUNCHER env
    CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
    # A miss then costs no run of the preprocessor.
    CCACHE_DEPEND=1
    # For precompiled headers; see pch/compile-with-checksum.sh.
    CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1
    ccache)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # CMake's default adds `-Xclang -include -Xclang PATH`, an absolute path that ccache does not make relative.
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -include-pch <PCH_FILE>)
endif()
