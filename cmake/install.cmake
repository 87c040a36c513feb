# The shared library, what `cmake --install` copies, and the packages that `cpack` makes of it.

include(CMakePackageConfigHelpers)

add_library(sprig_shared SHARED $<TARGET_OBJECTS:sprig_objects>)
add_library(sprig::shared ALIAS sprig_shared)
target_link_libraries(sprig_shared PRIVATE m)
target_include_directories(sprig_shared INTERFACE ${SPRIG_PUBLIC_HEADERS})
# Before version 1, each minor version may change the ABI.
set_target_properties(sprig_shared PROPERTIES
    OUTPUT_NAME sprig EXPORT_NAME shared LINKER_LANGUAGE C
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INTERPROCEDURAL_OPTIMIZATION ${SPRIG_USES_LTO})
sprig_export_only_public(sprig_shared)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sprig)
install(TARGETS sprig_core sprig_shared EXPORT sprig)
install(DIRECTORY include/sprig TYPE INCLUDE PATTERN llvm.h EXCLUDE)
if(TARGET sprig_llvm)
    install(TARGETS sprig_llvm COMPONENT sprig-cl)
    install(FILES include/sprig/llvm.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/sprig"
            COMPONENT sprig-cl)
endif()
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sprig")
install(EXPORT sprig NAMESPACE sprig:: FILE sprig-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(sprig-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/sprig-config-version.cmake" DESTINATION "${package_folder}")

# Relative to the file itself, so that an installed tree or a tarball works wherever it is put.
file(RELATIVE_PATH headers_from_pkgconfig
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/sprig.pc.in sprig.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sprig.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(completions "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
foreach(program sprig sprig-opt sprig-translate)
    if(TARGET ${program})
        if(program STREQUAL sprig)
            install(TARGETS sprig EXPORT sprig)
        else()
            install(TARGETS ${program})
        endif()
        install(FILES tools/completion.bash DESTINATION "${completions}" RENAME ${program})
        list(APPEND programs ${program})
    endif()
endforeach()
# These are packages of their own, so that the main one depends on the C library alone.
foreach(program sprig-cl)
    if(TARGET ${program})
        install(TARGETS ${program} COMPONENT ${program})
        list(APPEND programs ${program})
        string(TOUPPER ${program} component)
        set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${program})
        set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "sprig (= ${PROJECT_VERSION})")
    endif()
endforeach()

if(programs AND NOT CMAKE_CROSSCOMPILING)
    set(man_folder "${PROJECT_BINARY_DIR}/man")
    add_custom_command(OUTPUT "${man_folder}/sprig.1"
        COMMAND ${CMAKE_COMMAND} "-DPROGRAMS=$<TARGET_FILE_DIR:sprig>" "-DFOLDER=${man_folder}"
                -DVERSION=${PROJECT_VERSION} -P "${CMAKE_CURRENT_LIST_DIR}/man_pages.cmake"
        DEPENDS ${programs} "${CMAKE_CURRENT_LIST_DIR}/man_pages.cmake" VERBATIM)
    add_custom_target(man_pages ALL DEPENDS "${man_folder}/sprig.1")
    install(DIRECTORY "${man_folder}/" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
    if(DPKG_SHLIBDEPS)
        list(APPEND CPACK_GENERATOR DEB)
    endif()
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The sprig project")
    set(CPACK_PACKAGE_DESCRIPTION "Assembles, disassembles, validates, optimizes and links SPIR-V.")
    set(CPACK_DEB_COMPONENT_INSTALL ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_SPRIG_PACKAGE_NAME sprig)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    include(CPack)
endif()
