# Language level, warnings and optimisation for everything that runs on the host.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

# The evaluator's floats are the reference for every target, so the host may not fuse a multiply and an add.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)
set(assay_coverage_flag -fsanitize-coverage=inline-8bit-counters,pc-table)  # For libFuzzer and AFL++.
if(ASSAY_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
         " ${assay_coverage_flag}")
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
endif()
add_link_options(-Wl,--as-needed,--build-id)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld)
endif()
