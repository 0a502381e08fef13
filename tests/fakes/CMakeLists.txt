# Simulated GPUs look for these by name. They lie apart, so that only the tests that ask find them.
foreach(release new old)
  add_library(gdrapi_${release} MODULE EXCLUDE_FROM_ALL gdrapi.c)
  set_target_properties(gdrapi_${release} PROPERTIES OUTPUT_NAME gdrapi-sim
                        LIBRARY_OUTPUT_DIRECTORY gdrapi-${release})
endforeach()
target_compile_definitions(gdrapi_old PRIVATE FAKE_GDR_OLD)

foreach(release cufile cufile-old hipfile)
  add_library(fake_${release} MODULE EXCLUDE_FROM_ALL gpu_file.c)
  target_include_directories(fake_${release} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(fake_${release} PROPERTIES OUTPUT_NAME gpufile-sim
                        LIBRARY_OUTPUT_DIRECTORY ${release})
  add_dependencies(tests fake_${release})
endforeach()
target_compile_definitions(fake_cufile-old PRIVATE FAKE_WITHOUT_STATISTICS)
target_compile_definitions(fake_hipfile PRIVATE FAKE_HIPFILE)

add_executable(xferbench-nvshmem-sim EXCLUDE_FROM_ALL pe.c
               ${PROJECT_SOURCE_DIR}/src/programs/nvshmem/main.c)
target_include_directories(xferbench-nvshmem-sim PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(tests gdrapi_new gdrapi_old xferbench-nvshmem-sim)

add_library(open-mpi-leaks MODULE EXCLUDE_FROM_ALL open_mpi_leaks.c)
# The shell that starts a rank loads it too, and must not get a sanitizer's runtime with it.
set_target_properties(open-mpi-leaks PROPERTIES COMPILE_OPTIONS "${xb_warnings}" LINK_OPTIONS "")
target_link_libraries(open-mpi-leaks PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests open-mpi-leaks)

if(TARGET xferbench-verbs)
  add_library(fake_verbs SHARED EXCLUDE_FROM_ALL verbs.c)
  target_include_directories(fake_verbs SYSTEM PRIVATE ${XB_VERBS_INCLUDE})
  set_target_properties(fake_verbs PROPERTIES OUTPUT_NAME ibverbs SOVERSION 1
                        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY verbs)
  add_custom_command(TARGET fake_verbs POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                     libibverbs.so.1 $<TARGET_FILE_DIR:fake_verbs>/libmlx5.so.1)
  add_dependencies(tests fake_verbs)
endif()

add_library(stuck-finalize MODULE EXCLUDE_FROM_ALL stuck_finalize.c)
set_target_properties(stuck-finalize PROPERTIES COMPILE_OPTIONS "${xb_warnings}" LINK_OPTIONS "")
add_dependencies(tests stuck-finalize)
