# A test links its fake, so dlopen finds that by its name even where the real library is installed.
function(xb_against_fake part library)
  add_library(fake_${part} SHARED EXCLUDE_FROM_ALL fake_${part}.c)
  set_target_properties(fake_${part} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1
                        C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(name cuda_${part})
  add_executable(${name} EXCLUDE_FROM_ALL test_${part}.c ${xb_gpu}/cuda/${part}.c)
  target_include_directories(${name} PRIVATE ../unit)
  target_link_libraries(${name} PRIVATE xb_model fake_${part} PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

xb_against_fake(nvml nvidia-ml)

if(TARGET xferbench-cuda)
  xb_against_fake(driver cuda)
  target_include_directories(cuda_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_test(NAME cuda_assembly
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_assembly.py
                   ${CUDAToolkit_NVCC_EXECUTABLE})
  set_tests_properties(cuda_assembly PROPERTIES LABELS unit TIMEOUT 300)
endif()
