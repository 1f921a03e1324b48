# find_package(assay) defines assay::backend.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(fmt)
find_dependency(OpenSSL)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/assay-targets.cmake)
