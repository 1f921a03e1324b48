cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER clang++-19 REQUIRED)
endif()
project(assay VERSION 0.1.0 LANGUAGES CXX)

option(ASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ASSAY_TESTS "Define the test programs (built by the `tests` target)" ON)

include(cmake/compiler.cmake)
include(cmake/components.cmake)
include(cmake/embed.cmake)

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(backend)
add_subdirectory(reports)
add_subdirectory(oracle)
add_subdirectory(fuzz)
add_subdirectory(cli)
