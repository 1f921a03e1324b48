# What `cmake --install` and CPack deliver: the program, and the backend as a library for find_package(assay).
# Rules, op tables, templates and guests are inside the program and the library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(include_folder ${CMAKE_INSTALL_INCLUDEDIR}/assay)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
set_target_properties(assay_backend PROPERTIES EXPORT_NAME backend)
install(TARGETS assay_backend EXPORT assay INCLUDES DESTINATION ${include_folder})
install(DIRECTORY backend DESTINATION ${include_folder}
        FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *_test.h EXCLUDE REGEX "/backend/(rules|runtime/.*)$" EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/generated/generic_op_names.inc DESTINATION ${include_folder})
install(EXPORT assay NAMESPACE assay:: FILE assay-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/assay-config.cmake ${PROJECT_BINARY_DIR}/assay-config-version.cmake DESTINATION ${config_folder})
if(ASSAY_BACKEND_ONLY)
  return()
endif()

install(TARGETS assay)
install(PROGRAMS ci/slurm/submit DESTINATION ${CMAKE_INSTALL_DATADIR}/assay/slurm)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:assay>\" completion bash COMMAND_ERROR_IS_FATAL ANY
                              OUTPUT_FILE \"${PROJECT_BINARY_DIR}/assay.bash\")")
install(FILES ${PROJECT_BINARY_DIR}/assay.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME assay)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A Go-style SSA backend, and the harness that tries to break it")
set(CPACK_PACKAGE_DESCRIPTION "Fuzzes a compiler backend on six targets, proves its rewrite rules, and checks the Go compiler.")
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Assay project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qemu-user | qemu-user-static")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "afl++, cvc5, llvm-19, libabsl-dev, libfmt-dev, libgmp-dev, libssl-dev")
include(CPack)
