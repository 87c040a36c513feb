# What `make bench` needs besides the programs. None of it is part of the default build.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_compile_definitions(_GNU_SOURCE)

add_executable(launch launch.c)
add_custom_target(bench_tools DEPENDS launch)

# The builder in process, beside SPIRV-Tools' library.
find_path(SPIRV_TOOLS_HEADERS spirv-tools/libspirv.h HINTS "${PROJECT_SOURCE_DIR}/.tools/include")
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools-shared HINTS "${PROJECT_SOURCE_DIR}/.tools/lib")
if(SPIRV_TOOLS_HEADERS AND SPIRV_TOOLS_LIBRARY)
    add_executable(builder builder.c)
    target_include_directories(builder SYSTEM PRIVATE ${SPIRV_TOOLS_HEADERS})
    target_link_libraries(builder PRIVATE sprig::sprig ${SPIRV_TOOLS_LIBRARY})
    add_dependencies(bench_tools builder)
endif()
