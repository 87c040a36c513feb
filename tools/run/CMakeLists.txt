# sprig-run opens the loaders when it runs, so building it takes only their headers.

find_path(VULKAN_HEADERS vulkan/vulkan_core.h)
find_path(OPENCL_HEADERS CL/cl.h)
if(NOT VULKAN_HEADERS OR NOT OPENCL_HEADERS)
    sprig_leave_out(run "the Vulkan and OpenCL headers")
    return()
endif()

file(GLOB run_sources CONFIGURE_DEPENDS *.c)
add_executable(sprig-run ${run_sources})
target_include_directories(sprig-run SYSTEM PRIVATE ${VULKAN_HEADERS} ${OPENCL_HEADERS})
target_link_libraries(sprig-run PRIVATE sprig_cli sprig::sprig ${CMAKE_DL_LIBS} m)
