find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(assay ${sources})
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)
target_link_libraries(assay PRIVATE assay::fuzz CLI11::CLI11 absl::time)

if(ASSAY_TESTS)
  # These tests run the program as users do.
  add_library(assay_cli INTERFACE)
  add_library(assay::cli ALIAS assay_cli)
  target_include_directories(assay_cli INTERFACE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(assay_cli INTERFACE ASSAY_PROGRAM="$<TARGET_FILE:assay>")
  target_link_libraries(assay_cli INTERFACE nlohmann_json::nlohmann_json)
  assay_tests(cli)
  add_dependencies(cli_test assay)
endif()
