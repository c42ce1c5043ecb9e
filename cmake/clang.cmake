# A toolchain file for Clang 22 with GCC 16's standard library, which Clang does not find outside /usr by itself.
set(gcc_command g++)
if(DEFINED ENV{CXX})
  separate_arguments(gcc_command UNIX_COMMAND $ENV{CXX})
endif()
execute_process(COMMAND ${gcc_command} -print-libgcc-file-name OUTPUT_VARIABLE libgcc_path COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc_path PARENT_PATH gcc_install_directory)
cmake_path(NORMAL_PATH gcc_install_directory)
execute_process(COMMAND ${gcc_command} -print-file-name=libstdc++.so OUTPUT_VARIABLE libstdcxx_path
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${libstdcxx_path} libstdcxx_path)
cmake_path(GET libstdcxx_path PARENT_PATH libstdcxx_directory)

set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_FLAGS_INIT "--no-default-config --gcc-install-dir=${gcc_install_directory}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath,${libstdcxx_directory}")
