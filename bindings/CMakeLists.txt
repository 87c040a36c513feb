# The native part of the Python package, or the WebAssembly module. See docs/bindings.md.

file(GLOB sources CONFIGURE_DEPENDS *.c)

if(EMSCRIPTEN)
    file(STRINGS call.h declarations REGEX "sprig_call_[a-z_]+\\(")
    string(REGEX MATCHALL "sprig_call_[a-z_]+\\(" exports "${declarations}")
    list(TRANSFORM exports REPLACE "(.*)\\(" "_\\1")
    list(JOIN exports "," exports)
    add_executable(sprig_binding ${sources})
    set_target_properties(sprig_binding PROPERTIES SUFFIX .wasm)
    # Above -O1 the link runs Binaryen, of which conda-forge pairs Emscripten with too old a version.
    target_link_options(sprig_binding PRIVATE -O1 --no-entry -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB
        -Wl,--strip-all,--compress-relocations
        -sEXPORTED_FUNCTIONS=_malloc,_free,${exports})
else()
    add_library(sprig_binding MODULE ${sources})
    # With this ending, Python does not take it for an extension of one of its own versions.
    set_target_properties(sprig_binding PROPERTIES PREFIX "" SUFFIX .module)
    set_target_properties(sprig_cli sprig_commands PROPERTIES POSITION_INDEPENDENT_CODE ON)
    sprig_export_only_public(sprig_binding)
    install(TARGETS sprig_binding DESTINATION sprig COMPONENT python)
    install(TARGETS sprig DESTINATION sprig/bin COMPONENT python)
endif()

set_target_properties(sprig_binding PROPERTIES OUTPUT_NAME sprig)
target_link_libraries(sprig_binding PRIVATE sprig_commands)
sprig_link_optimized(sprig_binding)
