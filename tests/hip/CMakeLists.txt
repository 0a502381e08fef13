# The HIP plug-in's own host code, against the real headers and fakes of ROCm's libraries.
if(NOT TARGET xferbench-hip)
  return()
endif()
file(GLOB own CONFIGURE_DEPENDS ${xb_gpu}/hip/*.c)
# The virtual-memory calls have no fakes.
list(FILTER own EXCLUDE REGEX "/driver.c$")
add_library(hip_faked OBJECT EXCLUDE_FROM_ALL ${own} ${xb_gpu}/runtime.c ${xb_gpu}/variables.c
            ${xb_gpu}/collectives/nccl.c fake_hip.c fake_hsa.c fixture.c)
target_compile_definitions(hip_faked PUBLIC XB_HIP)
target_include_directories(hip_faked PUBLIC ../unit)
target_include_directories(hip_faked SYSTEM PUBLIC ${XB_HIP_INCLUDE} ${XB_HSA_INCLUDE})
target_link_libraries(hip_faked PUBLIC xb_model PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
target_link_options(hip_faked INTERFACE -Wl,--wrap=syscall)
# HSA's header declares hsa_init() without a prototype.
set_source_files_properties(fake_hsa.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)

# hip_vendor's HSA is an old one, which has no calls that name an engine.
add_executable(hip_vendor EXCLUDE_FROM_ALL test_vendor.c)
add_executable(hip_dma EXCLUDE_FROM_ALL test_dma.c fake_engines.c)
add_executable(hip_streams EXCLUDE_FROM_ALL test_streams.c)
# The plug-in looks for amd-smi beside the HIP runtime, which here is part of the test's program.
# So the fake has a folder of its own, where the tests that are to go without it do not find it.
add_library(fake_amd_smi SHARED EXCLUDE_FROM_ALL fake_smi.c)
add_executable(hip_smi EXCLUDE_FROM_ALL test_smi.c tree.c)
add_executable(hip_sysfs EXCLUDE_FROM_ALL test_sysfs.c tree.c)
target_link_libraries(hip_smi PRIVATE fake_amd_smi)
set_target_properties(fake_amd_smi PROPERTIES OUTPUT_NAME amd_smi SOVERSION 26
                      C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/with-amd-smi)
set_target_properties(hip_smi PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/with-amd-smi)
add_executable(hip_xcc_clocks EXCLUDE_FROM_ALL test_xcc_clocks.c ${xb_gpu}/runner/xcc_clocks.c)
foreach(name hip_vendor hip_dma hip_streams hip_smi hip_sysfs hip_xcc_clocks)
  target_link_libraries(${name} PRIVATE hip_faked)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()
