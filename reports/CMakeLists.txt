find_package(nlohmann_json REQUIRED)

assay_component(reports)
target_link_libraries(assay_reports PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
