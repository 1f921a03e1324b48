assay_component(reports)
target_link_libraries(assay_reports PUBLIC assay::backend $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
file(GLOB templates CONFIGURE_DEPENDS *.html *.js *.xml)
assay_embed(assay_reports report_templates ${CMAKE_CURRENT_SOURCE_DIR} ${templates})
# These are mostly their libraries' templates, and run once.
set_source_files_properties(pass_page.cpp job_page.cpp job_junit.cpp job_sarif.cpp templates.cpp PROPERTIES COMPILE_OPTIONS -O1)
