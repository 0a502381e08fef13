# The capabilities that a build on a machine without a GPU chooses, with imitations of nvcc.
cmake_minimum_required(VERSION 3.18)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/CudaTargets.cmake)
set(ENV{PATH} "")

function(expect CMAKE_SYSTEM_PROCESSOR known wanted)
  set(CUDAToolkit_NVCC_EXECUTABLE ${CMAKE_COMMAND} -E echo ${known})
  xb_cuda_targets(flags)
  string(REGEX MATCHALL ",code=[a-z_0-9]+" codes "${flags}")
  string(REGEX REPLACE ",code=(sm_)?" "" codes "${codes}")
  if(NOT codes STREQUAL wanted)
    message(SEND_ERROR "an nvcc that knows ${known} builds ${codes}, and not ${wanted}")
  endif()
endfunction()

set(cuda_13 75 80 86 87 88 89 90 100 110 103 120 121)
expect(x86_64 "70;72;75;80;86;89;90" "70;75;80;90;compute_90")
expect(x86_64 "${cuda_13}" "75;80;90;100;120;compute_120")
expect(aarch64 "${cuda_13}" "75;80;90;100;110;120;compute_120")
