# The library. `sprig_core` is the static library that users and tests link. It holds machine code
# only, because an archive built for link-time optimization suits just the compiler that made it.

file(GLOB_RECURSE SPRIG_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")

set(SPRIG_PUBLIC_HEADERS "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

function(sprig_add_library name)
    add_library(${name} STATIC ${SPRIG_SOURCES})
    target_include_directories(${name} PUBLIC ${SPRIG_PUBLIC_HEADERS}
        PRIVATE "${PROJECT_SOURCE_DIR}/src")
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    if(NOT WIN32 AND NOT APPLE)
        target_compile_options(${name} PRIVATE -fno-semantic-interposition)
    endif()
endfunction()

sprig_add_library(sprig_core)
set_target_properties(sprig_core PROPERTIES OUTPUT_NAME sprig EXPORT_NAME sprig)
add_library(sprig::sprig ALIAS sprig_core)

if(SPRIG_USES_LTO)
    sprig_add_library(sprig_optimized)
    set_target_properties(sprig_optimized PROPERTIES
        INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
else()
    add_library(sprig_optimized ALIAS sprig_core)
endif()

# Links a program whose speed matters.
function(sprig_link_optimized target)
    target_link_libraries(${target} PRIVATE sprig_optimized)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${SPRIG_USES_LTO})
endfunction()
