# The engines' programs, in libexec/assay: `libfuzzer`, `afl`, and the mutator library that afl-fuzz loads. They are built
# by the target `engines`. One set of instrumented objects serves both.
set(engines_source ${CMAKE_CURRENT_LIST_DIR})
set(ASSAY_FUZZING_ENGINE -fsanitize=fuzzer CACHE STRING "What links libFuzzer, or another engine with its entry points")
find_path(ASSAY_AFL_FOLDER afl-compiler-rt.o PATHS ENV AFL_PATH PATH_SUFFIXES lib/afl)
set(afl_runtime /usr/lib/afl/afl-compiler-rt.o)  # Where it will be, if AFL++ is installed later.
if(ASSAY_AFL_FOLDER)
  set(afl_runtime ${ASSAY_AFL_FOLDER}/afl-compiler-rt.o)
endif()

if(ASSAY_ENGINES_ONLY)
  # What the programs need of oracle and fuzz, none of which includes Z3.
  file(GLOB sources CONFIGURE_DEPENDS oracle/interp/*.cpp oracle/validate/allocation*.cpp fuzz/exec/*.cpp fuzz/gen/*.cpp
       fuzz/reduce/*.cpp fuzz/engines/*.cpp fuzz/campaign/checker.cpp fuzz/campaign/rewritten_runs.cpp
       fuzz/campaign/scrutiny.cpp fuzz/campaign/subject.cpp oracle/validate/pipeline_steps.cpp
       oracle/validate/replayer.cpp oracle/validate/same_code.cpp)
  list(FILTER sources EXCLUDE REGEX "_(test|main)\\.cpp$")
  add_library(assay_fuzz STATIC ${sources})
  target_link_libraries(assay_fuzz PUBLIC assay::backend)
  include(fuzz/exec/guest/guests.cmake)
  set(libraries assay_fuzz)
else()
  # Named as files, so that Z3 does not come with them.
  set(libraries $<TARGET_FILE:assay_fuzz> $<TARGET_FILE:assay_oracle>)
endif()

# A sanitizer build is instrumented throughout. Any other leaves `assay` at full speed, and compiles the backend again.
set(backend assay_backend)
if(NOT ASSAY_SANITIZE AND NOT ASSAY_ENGINES_ONLY)
  set(backend assay_backend_instrumented)
  get_target_property(sources assay_backend SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  add_library(${backend} STATIC EXCLUDE_FROM_ALL ${sources})
  add_dependencies(${backend} assay_backend)  # For its generated files.
  target_compile_options(${backend} PRIVATE -O1 ${assay_coverage_flag})
  foreach(property INCLUDE_DIRECTORIES LINK_LIBRARIES)
    get_target_property(value assay_backend ${property})
    set_target_properties(${backend} PROPERTIES ${property} "${value}" INTERFACE_${property} "${value}")
  endforeach()
endif()

foreach(engine libfuzzer afl)
  add_executable(assay_${engine} EXCLUDE_FROM_ALL ${engines_source}/${engine}_main.cpp)
  set_target_properties(assay_${engine} PROPERTIES OUTPUT_NAME ${engine} RUNTIME_OUTPUT_DIRECTORY
                        ${PROJECT_BINARY_DIR}/libexec/assay)
  # The backend comes first, so that its instrumented copies of inline functions are the ones that are kept.
  target_link_libraries(assay_${engine} PRIVATE ${backend} ${libraries} ${backend})
  add_dependencies(assay_${engine} assay_fuzz)
endforeach()
separate_arguments(fuzzing_engine UNIX_COMMAND "${ASSAY_FUZZING_ENGINE}")
target_link_options(assay_libfuzzer PRIVATE ${fuzzing_engine})
target_link_options(assay_afl PRIVATE ${afl_runtime})

if(ASSAY_ENGINES_ONLY)
  # The program runs where nothing is installed. Debian has no static fmt, but its headers hold the code.
  find_library(static_gmp libgmp.a REQUIRED)
  get_filename_component(static_folder ${static_gmp} DIRECTORY)
  file(GLOB static_abseil ${static_folder}/libabsl_*.a)
  file(CONFIGURE OUTPUT fmt_code.cpp CONTENT [[
#include <fmt/format-inl.h>
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
]])
  target_sources(assay_libfuzzer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/fmt_code.cpp)
  target_link_options(assay_libfuzzer PRIVATE -static-libstdc++ -static-libgcc ${static_abseil} ${static_gmp}
                      ${static_folder}/libcrypto.a)
endif()

add_library(assay_afl_mutator MODULE EXCLUDE_FROM_ALL ${engines_source}/afl_mutator_main.cpp
            backend/source/child_process.cpp backend/source/source.cpp)
target_link_libraries(assay_afl_mutator PRIVATE fmt::fmt absl::strings)
set_target_properties(assay_afl_mutator PROPERTIES OUTPUT_NAME afl-mutator PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/libexec/assay)
target_include_directories(assay_afl_mutator PRIVATE ${PROJECT_SOURCE_DIR})
set(uninstrumented -fno-sanitize=all -fno-sanitize-coverage=inline-8bit-counters,pc-table)
target_compile_options(assay_afl_mutator PRIVATE ${uninstrumented})
target_link_options(assay_afl_mutator PRIVATE ${uninstrumented})
add_dependencies(assay_afl assay_afl_mutator assay_libfuzzer)  # libFuzzer's program replays the finds of both.

add_custom_target(engines DEPENDS assay_libfuzzer assay_afl)
install(TARGETS assay_libfuzzer assay_afl assay_afl_mutator RUNTIME DESTINATION libexec/assay OPTIONAL
        LIBRARY DESTINATION libexec/assay OPTIONAL)
if(TARGET cli_engines_test)
  add_dependencies(cli_engines_test assay engines)
endif()
