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

# A project that includes this one may have a compiler with other warnings, which must not stop its build.
# The evaluator's floats are the reference for every target, so the host may not fuse a multiply and an add.
add_compile_options(-Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror> -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-maybe-uninitialized)  # Its optimiser gives false ones for std::optional.
endif()
set(assay_coverage_flag -fsanitize-coverage=inline-8bit-counters,pc-table)  # For libFuzzer and AFL++.
if(ASSAY_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
         " ${assay_coverage_flag}")
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1 -DNDEBUG)  # Only libraries have assertions; the sanitized build keeps them.
endif()
add_link_options(-Wl,--as-needed,--build-id)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld)
endif()
