cmake_minimum_required(VERSION 3.21)
project(sprig VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A SPIR-V compiler library with MLIR's text form")

option(SPRIG_PROGRAMS "Build the command-line programs" ${PROJECT_IS_TOP_LEVEL})
option(SPRIG_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SPRIG_TESTS "Build the tests, which need cmocka" OFF)
option(SPRIG_LTO "Optimize across files in a Release build" ${PROJECT_IS_TOP_LEVEL})
option(SPRIG_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(SPRIG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/settings.cmake)
include(cmake/library.cmake)

if(SPRIG_PROGRAMS)
    add_subdirectory(tools)
endif()
if(SPRIG_EXAMPLES AND EXISTS "${PROJECT_SOURCE_DIR}/examples/CMakeLists.txt")
    add_subdirectory(examples)
endif()
if(SPRIG_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
