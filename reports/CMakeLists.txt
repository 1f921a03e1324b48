find_package(nlohmann_json REQUIRED)

assay_component(reports)
target_link_libraries(assay_reports PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
assay_embed(assay_reports report_templates ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/pass_page.html
            ${CMAKE_CURRENT_SOURCE_DIR}/pass_page.js)
set_source_files_properties(pass_page.cpp PROPERTIES COMPILE_OPTIONS -O1)
