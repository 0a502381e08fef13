# The GPU plug-ins. Each is the host code and kernels of src/plugins/gpu, plus its runtime's folder.
set(XB_CUDA AUTO CACHE STRING "Build the CUDA plug-in: ON, OFF, or AUTO if nvcc is found")
set(XB_CUDA_ARCHITECTURES "" CACHE STRING
    "Compute capabilities to build for, such as 80;90. Empty: this machine's, or else common ones")

set(xb_gpu ${PROJECT_SOURCE_DIR}/src/plugins/gpu)
file(GLOB xb_gpu_host CONFIGURE_DEPENDS ${xb_gpu}/*.c ${xb_gpu}/collectives/*.c ${xb_gpu}/memory/*.c
     ${xb_gpu}/peercheck/*.c ${xb_gpu}/runner/*.c ${xb_gpu}/storage/*.c)
file(GLOB xb_gpu_kernels CONFIGURE_DEPENDS ${xb_gpu}/kernels/*.cu)
file(GLOB_RECURSE xb_gpu_headers CONFIGURE_DEPENDS src/*.h src/*.cuh)
set(xb_plugins "")

if(POLICY CMP0116)
  cmake_policy(SET CMP0116 NEW)
endif()

# Vendor compilers are run as plain commands. CMake's own CUDA and HIP languages would each pin a
# C++ compiler for the whole project, and the HIP one does not work with Debian's packages.
function(xb_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMPILE;INCLUDE;LINK")
  string(TOUPPER XB_${name} define)
  file(GLOB own CONFIGURE_DEPENDS ${xb_gpu}/${name}/*.c)
  set(objects "")
  foreach(kernel ${xb_gpu_kernels})
    get_filename_component(stem ${kernel} NAME_WE)
    set(object ${CMAKE_BINARY_DIR}/CMakeFiles/${name}-${stem}.o)
    set(depends DEPENDS ${kernel} DEPFILE ${object}.d)
    if(CMAKE_VERSION VERSION_LESS 3.20)
      set(depends DEPENDS ${kernel} ${xb_gpu_headers})
    endif()
    add_custom_command(
      OUTPUT ${object} ${depends} VERBATIM
      COMMENT "Building ${name} kernels: ${stem}.cu"
      COMMAND ${arg_COMPILE} -std=c++17 -D${define} -I${PROJECT_SOURCE_DIR}/include
              -I${PROJECT_SOURCE_DIR}/src -MD -MF ${object}.d -c ${kernel} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  add_library(xferbench-${name} MODULE ${xb_gpu_host} ${own} ${objects})
  target_compile_definitions(xferbench-${name} PRIVATE ${define})
  target_include_directories(xferbench-${name} SYSTEM PRIVATE ${arg_INCLUDE})
  target_link_libraries(xferbench-${name} PRIVATE xb_model ${arg_LINK} ${CMAKE_DL_LIBS} stdc++)
  # A node may have no libstdc++, so only a plug-in that calls it may ask for it.
  target_link_options(xferbench-${name} PRIVATE -Wl,--exclude-libs,ALL -Wl,--as-needed)
  set(xb_plugins ${xb_plugins} xferbench-${name} PARENT_SCOPE)
endfunction()

# Call this before looking for a toolkit. What the cache holds by then may be the user's choice.
macro(xb_begin_search)
  get_cmake_property(xb_cached_before CACHE_VARIABLES)
endmacro()

# Reports a plug-in that cannot be built: as an error if it was asked for. What the search found is
# forgotten, or an old or partial toolkit would hide the one that is installed next.
function(xb_without name choice reason)
  get_cmake_property(found CACHE_VARIABLES)
  list(REMOVE_ITEM found ${xb_cached_before})
  foreach(variable ${found})
    unset(${variable} CACHE)
  endforeach()
  if(choice AND NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "The ${name} plug-in was asked for, but ${reason}")
  endif()
  message(STATUS "${name} plug-in: off (${reason})")
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Hip.cmake)

# The simulator runs the real kernels, compiled as host code.
set(sim_flags -x c++ -O2 -fPIC -fvisibility=hidden -fno-strict-aliasing -fno-exceptions -Wall
              -Wextra -Wno-unknown-pragmas)
if(XB_WERROR)
  list(APPEND sim_flags -Werror)
endif()
xb_plugin(sim COMPILE ${CMAKE_CXX_COMPILER} ${sim_flags} ${xb_sanitize})
