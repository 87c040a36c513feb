# Compiler settings for every target of this project, and for none of a project that includes it.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
include(GNUInstallDirs)

# Rows of tables leave their last fields zero on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(SPRIG_WERROR)
    add_compile_options(-Werror)
endif()

# CMake's -O3 makes the programs an eighth larger, and no faster on real shaders.
add_compile_options($<$<CONFIG:Release>:-O2>)
add_link_options($<$<CONFIG:Release>:-O2>)

# Gives the sources that match a regular expression another level in a Release build.
function(sprig_optimize_sources level pattern)
    list(FILTER ARGN INCLUDE REGEX "${pattern}")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
endfunction()

# The library unwinds with longjmp, which by default would need JavaScript of Emscripten's own.
if(EMSCRIPTEN)
    add_compile_options(-sSUPPORT_LONGJMP=wasm)
    add_link_options(-sSUPPORT_LONGJMP=wasm)
endif()

if(SPRIG_SANITIZE)
    add_compile_options(-fsanitize=${SPRIG_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_compile_definitions(SPRIG_IS_SANITIZED)
    add_link_options(-fsanitize=${SPRIG_SANITIZE})
endif()

set(SPRIG_USES_LTO OFF)
if(SPRIG_LTO AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SPRIG_SANITIZE)
    include(CheckIPOSupported)
    include(CheckCCompilerFlag)
    check_c_compiler_flag("-Werror -flto -ffat-lto-objects" SPRIG_HAS_FAT_OBJECTS)
    if(SPRIG_HAS_FAT_OBJECTS)
        check_ipo_supported(RESULT SPRIG_USES_LTO LANGUAGES C)
    endif()
endif()
