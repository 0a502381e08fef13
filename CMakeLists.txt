cmake_minimum_required(VERSION 3.18)

# The public header is the one source of the version.
file(READ include/xferbench.h xb_header)
foreach(part MAJOR MINOR PATCH)
  string(REGEX MATCH "#define XB_VERSION_${part} ([0-9]+)" xb_match "${xb_header}")
  set(xb_${part} ${CMAKE_MATCH_1})
endforeach()
project(xferbench VERSION ${xb_MAJOR}.${xb_MINOR}.${xb_PATCH} LANGUAGES C CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/xferbench.h)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()

option(XB_TESTS "Build the tests, if cmocka is found" ON)
option(XB_WERROR "Treat compiler warnings as errors" OFF)
set(XB_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build folder can be moved or copied to another machine as it is.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_GNU_SOURCE)
include_directories(include)
set(xb_warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla
                -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${XB_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${xb_warnings}>")
if(XB_SANITIZE)
  # Instrumented code is slow to optimise, and a finding needs only line numbers.
  set(xb_sanitize -O1 -g1 -fsanitize=${XB_SANITIZE} -fno-sanitize-recover=all)
  add_compile_options(${xb_sanitize})
  add_link_options(-fsanitize=${XB_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(NUMA REQUIRED IMPORTED_TARGET numa)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(URING REQUIRED IMPORTED_TARGET liburing>=2.1)

# One static library a layer, linked only to the layers below it.
set(xb_layers "")
function(xb_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
  add_library(xb_${name} STATIC ${sources})
  target_include_directories(xb_${name} PUBLIC src)
  target_link_libraries(xb_${name} PUBLIC ${ARGN})
  set_target_properties(xb_${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY layers)
  set(xb_layers ${xb_layers} xb_${name} PARENT_SCOPE)
endfunction()

xb_layer(base m Threads::Threads)
xb_layer(model xb_base)
xb_layer(machine xb_model PkgConfig::HWLOC PkgConfig::NUMA)
xb_layer(input xb_machine)
xb_layer(settings xb_input)
xb_layer(result xb_settings PkgConfig::JANSSON)
xb_layer(plan xb_settings PkgConfig::YAML PkgConfig::INIH)
include(cmake/Presets.cmake)
xb_layer(engine xb_plan xb_result PkgConfig::URING ${CMAKE_DL_LIBS})
xb_layer(analysis xb_result)
xb_layer(workflow xb_engine xb_analysis)
# The TransferBench format asks the public API which variables a preset reads.
xb_layer(report xb_analysis xb_plan)

# CMake wants a source of the library's own; the public calls live in the layers.
add_library(xferbench SHARED include/xferbench.h)
set_target_properties(xferbench PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(xferbench PRIVATE -Wl,--whole-archive ${xb_layers} -Wl,--no-whole-archive)
set_target_properties(xferbench PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The command sees the public header and its own folder, and nothing else.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(xb_cli OBJECT ${cli_sources})
target_include_directories(xb_cli PRIVATE src)
add_executable(xferbench_cli)
target_link_libraries(xferbench_cli PRIVATE xb_cli xferbench Threads::Threads)
set_target_properties(xferbench_cli PROPERTIES OUTPUT_NAME xferbench)

# The second process of IPC, which the library starts from its own folder.
add_executable(xferbench-helper src/programs/helper/main.c)
target_link_libraries(xferbench-helper PRIVATE xb_engine)
add_dependencies(xferbench_cli xferbench-helper)

include(cmake/GpuPlugins.cmake)
include(cmake/Nvshmem.cmake)
include(cmake/Cluster.cmake)
include(cmake/Install.cmake)

if(XB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
