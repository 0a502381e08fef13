if(NOT TARGET xferbench-mpi)
  return()
endif()
add_executable(cluster_gpu_support EXCLUDE_FROM_ALL test_gpu_support.c
               ${PROJECT_SOURCE_DIR}/src/plugins/mpi/gpu_support.c
               ${PROJECT_SOURCE_DIR}/src/plugins/mpi/library.c)
target_include_directories(cluster_gpu_support PRIVATE ../unit)
target_link_libraries(cluster_gpu_support PRIVATE xb_base MPI::MPI_C PkgConfig::CMOCKA)
add_library(fake_ucp SHARED EXCLUDE_FROM_ALL fake_ucp.c)
set_target_properties(fake_ucp PROPERTIES OUTPUT_NAME ucp SOVERSION 0 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ucx)
target_compile_definitions(cluster_gpu_support PRIVATE FAKE_UCX="$<TARGET_FILE:fake_ucp>")
add_dependencies(cluster_gpu_support fake_ucp)
add_dependencies(tests cluster_gpu_support)
add_test(NAME cluster_gpu_support COMMAND cluster_gpu_support)
set_tests_properties(cluster_gpu_support PROPERTIES LABELS unit TIMEOUT 300)
