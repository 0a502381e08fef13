# The benchmark's reference programs. They lie beside xferbench, where bench.py looks for them.
add_custom_target(bench)
add_dependencies(bench xferbench_cli ${xb_plugins})
add_dependencies(tests bench)

function(xb_reference name)
  add_executable(reference-${name} EXCLUDE_FROM_ALL reference_${name}.c)
  target_link_libraries(reference-${name} PRIVATE ${ARGN})
  set_target_properties(reference-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  add_dependencies(bench reference-${name})
endfunction()

xb_reference(libc Threads::Threads)
if(TARGET CUDA::cudart_static)
  xb_reference(cuda CUDA::cudart_static)
endif()
if(TARGET xferbench-mpi)
  xb_reference(mpi MPI::MPI_C)
endif()

add_library(reference-huge-pages MODULE EXCLUDE_FROM_ALL reference_huge_pages.c)
set_target_properties(reference-huge-pages PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
add_dependencies(bench reference-huge-pages)
