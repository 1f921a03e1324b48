cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER clang++-19 REQUIRED)
endif()
project(assay VERSION 0.1.0 LANGUAGES CXX)

option(ASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ASSAY_TESTS "Define the test programs (built by the `tests` target)" ON)
option(ASSAY_ENGINES_ONLY "Define only the engines' programs, which need no Z3 and no shared library but the C library" OFF)

include(cmake/compiler.cmake)
include(cmake/components.cmake)
include(cmake/embed.cmake)

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(backend)
if(NOT ASSAY_ENGINES_ONLY)
  add_subdirectory(reports)
  add_subdirectory(oracle)
  add_subdirectory(fuzz)
  add_subdirectory(cli)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  include(fuzz/engines/engines.cmake)
endif()
