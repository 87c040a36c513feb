# Each tests/unit/NAME.c is a cmocka program, built as the target test_NAME. The tests under
# tests/lit need no build step: `lit tests/lit -D build=FOLDER`.

if(CMAKE_CROSSCOMPILING)
    include_directories(cross)
else()
    find_library(CMOCKA_LIBRARY cmocka REQUIRED)
endif()
find_package(Threads REQUIRED)

add_custom_target(unit_tests)
file(GLOB sources CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(test_${name} "${source}")
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(test_${name} PRIVATE sprig_core ${CMOCKA_LIBRARY} Threads::Threads m)
    add_dependencies(unit_tests test_${name})
    add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()

# Runs kernels on PoCL, and skips itself where that or sprig-cl is missing.
if(NOT SPRIG_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME opencl_builtins COMMAND python3 tests/opencl/compare.py
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    add_test(NAME opencl_instructions COMMAND python3 tests/opencl/instructions.py
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    add_test(NAME opencl_units COMMAND python3 tests/opencl/units.py --build "${PROJECT_BINARY_DIR}"
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(opencl_builtins opencl_instructions opencl_units PROPERTIES SKIP_RETURN_CODE 77)
endif()
