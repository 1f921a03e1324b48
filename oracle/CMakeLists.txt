assay_component(oracle)

# Debian's Z3 has no CMake package. For another Z3, put its prefix in CMAKE_PREFIX_PATH.
find_path(Z3_INCLUDE_DIR z3.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

target_include_directories(assay_oracle SYSTEM PUBLIC ${Z3_INCLUDE_DIR})
target_link_libraries(assay_oracle PUBLIC assay::backend assay::reports ${Z3_LIBRARY} PRIVATE nlohmann_json::nlohmann_json)

file(GLOB_RECURSE go_tree_data CONFIGURE_DEPENDS gotree/*.ops gotree/*.go gotree/*.txt)
assay_embed(assay_oracle go_tree_files ${PROJECT_SOURCE_DIR} ${go_tree_data})
assay_embed(assay_oracle go_dump_files ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/godump/dump.ops)

# Cached verdicts lapse when any code that could change one does.
file(GLOB prover_sources CONFIGURE_DEPENDS smt/*.h smt/*.cpp prove/*.h prove/*.cpp prove/*.txt)
list(FILTER prover_sources EXCLUDE REGEX "_test\\.cpp$")
foreach(source ir/signature ir/type lang/program lang/queries lang/term lang/term_arithmetic lang/term_simplify)
  file(GLOB found ${PROJECT_SOURCE_DIR}/backend/${source}.*)
  list(APPEND prover_sources ${found})
endforeach()
set(prover_version ${PROJECT_BINARY_DIR}/generated/prover_version.inc)
add_custom_command(
  OUTPUT ${prover_version}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${prover_version} "-DSOURCES=${prover_sources}" -P ${PROJECT_SOURCE_DIR}/cmake/digest.cmake
  DEPENDS ${prover_sources}
  VERBATIM)
target_sources(assay_oracle PRIVATE ${prover_version})
