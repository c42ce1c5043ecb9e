include(${CMAKE_CURRENT_LIST_DIR}/compiler_check.cmake)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Settings are aggregates whose omitted fields take their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
# GCC may inline only half of the allocator of Asio's coroutine frames, and then sees a mismatch.
add_compile_options(-Wno-mismatched-new-delete)
# All targets get these, or they could not share precompiled headers.
add_compile_options(-fPIC -pthread)
# Or GCC would inline no exported function of position-independent code.
add_compile_options(-fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Delays GCC's garbage collection until its heap reaches 1 GB, which saves a tenth of the compile time.
  add_compile_options(--param=ggc-min-heapsize=1048576)
else()
  # GCC reports what is deprecated, and unlike Clang leaves Beast and RapidCheck alone.
  add_compile_options(-Wno-deprecated-declarations)
endif()
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1 -D_GLIBCXX_ASSERTIONS")

if(WEIR_FUZZ)
  set(WEIR_SANITIZE fuzzer-no-link,address,undefined)
endif()

if(WEIR_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${WEIR_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WEIR_SANITIZE})
else()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fstack-protector-strong -D_FORTIFY_SOURCE=3")
  add_link_options(LINKER:-z,relro,-z,now)
endif()
