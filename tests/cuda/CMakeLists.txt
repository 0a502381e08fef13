# A test links its fake, so dlopen finds that by its name even where the real library is installed.
function(xb_cuda_fake part library)
  add_library(fake_${part} SHARED EXCLUDE_FROM_ALL fake_${part}.c)
  set_target_properties(fake_${part} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1
                        C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# The further arguments are the plug-in's sources that the test needs.
function(xb_cuda_test part library)
  set(name cuda_${part})
  add_executable(${name} EXCLUDE_FROM_ALL test_${part}.c ${ARGN})
  target_include_directories(${name} PRIVATE ../unit)
  target_link_libraries(${name} PRIVATE xb_model ${library} PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

file(GLOB nvml_sources CONFIGURE_DEPENDS ${xb_gpu}/cuda/nvml*.c)
xb_cuda_fake(nvml nvidia-ml)
xb_cuda_test(nvml fake_nvml ${nvml_sources})
xb_cuda_test(condition fake_nvml ${nvml_sources})

add_test(NAME cuda_targets
         COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/test_targets.cmake)
set_tests_properties(cuda_targets PROPERTIES LABELS unit TIMEOUT 300)

if(TARGET xferbench-cuda)
  xb_cuda_fake(driver cuda)
  xb_cuda_test(driver fake_driver ${xb_gpu}/cuda/driver.c ${xb_gpu}/cuda/streams.c
               ${xb_gpu}/variables.c)
  target_compile_definitions(cuda_driver PRIVATE XB_CUDA)
  target_include_directories(cuda_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  xb_cuda_test(errors CUDA::cudart_static ${xb_gpu}/runtime.c ${xb_gpu}/cuda/no_gpu.c)
  target_compile_definitions(cuda_errors PRIVATE XB_CUDA)
  target_link_libraries(cuda_errors PRIVATE stdc++)
  add_test(NAME cuda_assembly
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_assembly.py
                   ${CUDAToolkit_NVCC_EXECUTABLE})
  set_tests_properties(cuda_assembly PROPERTIES LABELS unit TIMEOUT 300)
endif()
