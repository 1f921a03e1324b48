assay_component(backend)
target_link_libraries(assay_backend PUBLIC fmt::fmt absl::flat_hash_map absl::flat_hash_set absl::strings Threads::Threads)
find_library(GMP_LIBRARY gmp REQUIRED)
target_link_libraries(assay_backend PUBLIC ${GMP_LIBRARY} OpenSSL::Crypto)

file(GLOB_RECURSE data CONFIGURE_DEPENDS *.ops *.rules *.go *.ssa)
assay_embed(assay_backend backend_files ${PROJECT_SOURCE_DIR} ${data})

# The enumerators of Op come from the generic op table.
add_executable(assay_op_names ops/op_names_main.cpp ops/families.cpp source/source.cpp)
target_include_directories(assay_op_names PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(assay_op_names PRIVATE fmt::fmt absl::strings)
set(names ${PROJECT_BINARY_DIR}/generated/generic_op_names.inc)
add_custom_command(
  OUTPUT ${names}
  COMMAND assay_op_names ${CMAKE_CURRENT_SOURCE_DIR}/ops/generic.ops > ${names}.new
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${names}.new ${names}
  DEPENDS assay_op_names ops/generic.ops)
target_sources(assay_backend PRIVATE ${names})

add_executable(assay_example EXCLUDE_FROM_ALL builder/example_main.cpp)
target_link_libraries(assay_example PRIVATE assay::backend)
if(ASSAY_TESTS)
  add_dependencies(tests assay_example)
  add_test(NAME example COMMAND assay_example)
  set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "gcd\\(1071, 462\\) = 21")
endif()
