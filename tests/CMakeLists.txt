pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_package(Python3 3.8 COMPONENTS Interpreter)
if(NOT CMOCKA_FOUND OR NOT Python3_FOUND)
  message(STATUS "Tests: off (they need cmocka and Python 3)")
  return()
endif()

# Built on request, so that a plain build stays quick.
add_custom_target(tests)
add_dependencies(tests xferbench_cli ${xb_plugins})

# The simulated runtime by itself, as the layer that unit/sim tests.
file(GLOB sim_sources CONFIGURE_DEPENDS ${xb_gpu}/sim/*.c)
add_library(xb_sim STATIC EXCLUDE_FROM_ALL ${sim_sources} ${xb_gpu}/runtime.c ${xb_gpu}/numbering.c
            ${xb_gpu}/variables.c)
target_compile_definitions(xb_sim PUBLIC XB_SIM)
target_link_libraries(xb_sim PUBLIC xb_model)

# unit/LAYER/test_NAME.c tests that part. Other .c files in its folder are shared fixtures.
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
list(FILTER unit_folders EXCLUDE REGEX "[.]h$")
foreach(folder ${unit_folders})
  get_filename_component(layer ${folder} NAME)
  file(GLOB fixtures CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER fixtures EXCLUDE REGEX "/test_[^/]*$")
  if(fixtures)
    add_library(fixtures_${layer} OBJECT EXCLUDE_FROM_ALL ${fixtures})
    set(scope PUBLIC)
  else()
    add_library(fixtures_${layer} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(fixtures_${layer} ${scope} unit)
  target_compile_definitions(fixtures_${layer} ${scope} XB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fixtures_${layer} ${scope} ${xb_layers} PkgConfig::CMOCKA)
endforeach()
target_link_libraries(fixtures_sim INTERFACE xb_sim)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(layer ${folder} NAME)
  get_filename_component(stem ${source} NAME_WE)
  string(REPLACE test_ ${layer}_ name ${stem})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fixtures_${layer})
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

# Prints what the library reads from sysfs, for guest/test_pcie.py.
add_executable(guest_probe EXCLUDE_FROM_ALL guest/probe.c)
target_link_libraries(guest_probe PRIVATE ${xb_layers})
add_dependencies(tests guest_probe)

# LeakSanitizer misreads the thread-local block of a plug-in under newer glibc, and crashes.
# A finding gets an exit code of its own, since many tests expect the usual 1.
set(asan ASAN_OPTIONS=intercept_tls_get_addr=0:exitcode=99 UBSAN_OPTIONS=exitcode=99)

# A client of the shared library, which loads the simulator as any program would.
add_executable(api_leaks EXCLUDE_FROM_ALL api/test_leaks.c)
target_include_directories(api_leaks PRIVATE unit)
target_link_libraries(api_leaks PRIVATE xferbench PkgConfig::CMOCKA)
add_dependencies(tests api_leaks)
add_test(NAME api_leaks COMMAND api_leaks)
set_tests_properties(api_leaks PROPERTIES LABELS unit TIMEOUT 600
                     ENVIRONMENT "${asan};GLIBC_TUNABLES=glibc.malloc.tcache_count=0")

# Runs each script of a folder, which exits 77 when it skips everything, and says why.
function(xb_scripts folder label)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(script ${scripts})
    get_filename_component(stem ${script} NAME_WE)
    string(REPLACE test_ ${label}_ name ${stem})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script})
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600 SKIP_RETURN_CODE 77
      ENVIRONMENT "XFERBENCH=$<TARGET_FILE:xferbench_cli>;XFERBENCH_SANITIZE=${XB_SANITIZE};${asan};${ARGN}")
    if(label STREQUAL gpu)
      set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endfunction()

xb_scripts(e2e e2e)
set_tests_properties(e2e_available_memory PROPERTIES RUN_SERIAL ON)
# It waits for over a minute, so it starts first. In its own turn it would outlast all the others.
set_tests_properties(e2e_time_limit PROPERTIES COST 1000)
xb_scripts(gpu gpu)
xb_scripts(gpu switch XFERBENCH_SIMULATE=switch)
xb_scripts(gpu mesh XFERBENCH_SIMULATE=mesh)

add_subdirectory(fakes)
add_subdirectory(cluster)
add_subdirectory(hip)
add_subdirectory(cuda)
add_subdirectory(bench)
add_subdirectory(fuzz)
