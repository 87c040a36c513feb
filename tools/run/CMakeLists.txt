# `sprig run`. The built-in device needs nothing. The drivers' loaders are opened at run time, so using
# them takes only their headers.

add_library(sprig_run STATIC arguments.c builtin.c command.c images.c interface.c npy.c numbers.c)
target_link_libraries(sprig_run PUBLIC sprig_cli m)
target_compile_options(sprig_run PRIVATE $<$<CONFIG:Release>:-Os>)
target_link_libraries(sprig PRIVATE sprig_run)

find_path(VULKAN_HEADERS vulkan/vulkan_core.h)
find_path(OPENCL_HEADERS CL/cl.h)
if(VULKAN_HEADERS AND OPENCL_HEADERS AND NOT CMAKE_CROSSCOMPILING)
    target_sources(sprig_run PRIVATE opencl.c vulkan.c vulkan_device.c vulkan_features.c)
    target_include_directories(sprig_run SYSTEM PRIVATE ${VULKAN_HEADERS} ${OPENCL_HEADERS})
    target_link_libraries(sprig_run PRIVATE ${CMAKE_DL_LIBS})
    target_compile_definitions(sprig_run PRIVATE SPRIG_HAS_DRIVERS)
else()
    set_property(GLOBAL APPEND PROPERTY SPRIG_LEFT_OUT COMMAND "${CMAKE_COMMAND}" -E echo
        "'sprig run' has only its built-in device. To add Vulkan and OpenCL: scripts/build.sh run")
endif()
