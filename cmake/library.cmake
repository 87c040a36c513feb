# The library. Each file is compiled once. With link-time optimization an object holds both machine
# code and the compiler's own form: the programs link the objects, and `sprig_core`, the static
# library that users and tests link, keeps only the machine code, which suits any compiler.

file(GLOB_RECURSE SPRIG_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
file(GLOB SPRIG_LLVM_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/llvm/*.c")
list(REMOVE_ITEM SPRIG_SOURCES ${SPRIG_LLVM_SOURCES})

if(EMSCRIPTEN)
    # A page must load all of the module, so only what most jobs spend their time in is fast.
    sprig_optimize_sources(-Os "/src/(api|assembly|legalize|link|opencl|passes|spelling|structure|text)/"
                           ${SPRIG_SOURCES})
else()
    # The loops over a subgroup's lanes are written to be vectorized.
    sprig_optimize_sources(-O3 "/src/(evaluate/scalar\\.c|interpret/)" ${SPRIG_SOURCES})
    # These take little of any job's time: rare rules, and what runs once before a kernel does.
    set(seldom_used legalize/ opencl/ api/edits/ api/reflect/
        "verify/(cooperative|pipes|tensors|module/graphs|module/untyped)\\.c"
        "interpret/(accesses|flow|images|instructions|values|variables)\\.c")
    list(JOIN seldom_used | seldom_used)
    sprig_optimize_sources(-Os "/src/(${seldom_used})" ${SPRIG_SOURCES})
endif()

set(SPRIG_PUBLIC_HEADERS "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

add_library(sprig_objects OBJECT ${SPRIG_SOURCES})
target_link_libraries(sprig_objects PUBLIC m)
target_include_directories(sprig_objects PUBLIC ${SPRIG_PUBLIC_HEADERS}
    PRIVATE "${PROJECT_SOURCE_DIR}/src")
if(NOT WIN32 AND NOT EMSCRIPTEN)
    set_target_properties(sprig_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
if(NOT WIN32 AND NOT EMSCRIPTEN AND NOT APPLE)
    target_compile_options(sprig_objects PRIVATE -fno-semantic-interposition)
endif()

add_library(sprig_core STATIC $<TARGET_OBJECTS:sprig_objects>)
target_include_directories(sprig_core INTERFACE ${SPRIG_PUBLIC_HEADERS})
target_link_libraries(sprig_core INTERFACE m)
set_target_properties(sprig_core PROPERTIES OUTPUT_NAME sprig EXPORT_NAME sprig LINKER_LANGUAGE C)
add_library(sprig::sprig ALIAS sprig_core)

if(SPRIG_USES_LTO)
    set_target_properties(sprig_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    target_compile_options(sprig_objects PRIVATE -ffat-lto-objects)
    add_custom_command(TARGET sprig_core POST_BUILD VERBATIM
        COMMAND "${CMAKE_OBJCOPY}" -R ".gnu.lto_*" -R .llvm.lto $<TARGET_FILE:sprig_core>)
endif()

# Links a program whose speed matters.
function(sprig_link_optimized target)
    target_link_libraries(${target} PRIVATE sprig_objects)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${SPRIG_USES_LTO})
    if(SPRIG_USES_LTO)
        target_link_options(${target} PRIVATE -ffat-lto-objects)
    endif()
endfunction()

function(sprig_export_only_public target)
    if(APPLE)
        target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_sprig_*")
    else()
        target_link_options(${target} PRIVATE
            "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
    endif()
endfunction()
