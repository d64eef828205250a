find_package(Gnuradio REQUIRED COMPONENTS blocks)
pkg_check_modules(CPPUNIT REQUIRED IMPORTED_TARGET cppunit)
file(GLOB engine_test_files CONFIGURE_DEPENDS engine/*.cc)
add_executable(engine-tests ${engine_test_files} ${PROJECT_SOURCE_DIR}/lib/runtime/loss_detector.cc)
gpudsp_compile_by_part(engine-tests)
target_compile_options(engine-tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(engine-tests PRIVATE gpudsp-engines gpudsp-references PkgConfig::CPPUNIT)

set(GPUDSP_TEST_SECONDS 900 CACHE STRING "The time limit of each suite")

function(add_engine_tests name suites)
  add_test(NAME ${name} COMMAND engine-tests cpu ${suites})
  add_test(NAME ${name}.gpu COMMAND engine-tests cuda ${suites})
  set_tests_properties(${name} ${name}.gpu PROPERTIES TIMEOUT ${GPUDSP_TEST_SECONDS})
  set_tests_properties(${name}.gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()
add_engine_tests(engines engines)
add_engine_tests(engines-long long)
add_engine_tests(engines-seeds seeds)

# The shared memory of Turing, and of the consumer cards since.
foreach(kib 64 99)
  add_test(NAME engines-${kib}-kib.gpu COMMAND engine-tests cuda engines)
  set_tests_properties(engines-${kib}-kib.gpu PROPERTIES ENVIRONMENT GPUDSP_SHARED_KIB=${kib}
    TIMEOUT ${GPUDSP_TEST_SECONDS} LABELS gpu SKIP_RETURN_CODE 77)
endforeach()

add_executable(gr-assumptions gr_internals/assumptions.cc)
target_compile_options(gr-assumptions PRIVATE -O0)
target_link_libraries(gr-assumptions PRIVATE gnuradio::gnuradio-blocks PkgConfig::CPPUNIT)
add_test(NAME gr-assumptions COMMAND gr-assumptions)
set_tests_properties(gr-assumptions PROPERTIES TIMEOUT 120)

# The Python tests use the product as it is installed, in a prefix of their own.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME make-prefix COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set(python_there bash -c ". \"$0\" && exec \"$@\"" ${prefix}/share/gpudsp/env.sh
                 ${Python3_EXECUTABLE} -B)
add_test(NAME import-from-prefix
         COMMAND ${python_there} ${CMAKE_CURRENT_SOURCE_DIR}/install/check_import.py ${prefix})
set_tests_properties(make-prefix PROPERTIES FIXTURES_SETUP copied)
set_tests_properties(import-from-prefix PROPERTIES FIXTURES_REQUIRED copied FIXTURES_SETUP installed)

set(GPUDSP_PYTEST_ENVIRONMENT "" CACHE STRING "NAME=VALUE settings for the Python tests")

add_subdirectory(soapy)
list(APPEND GPUDSP_PYTEST_ENVIRONMENT SOAPY_SDR_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/soapy)

# Without a GPU this says so sooner than Python would.
set(if_gpu bash -c "\"$0\" cuda none && exec \"$@\"" $<TARGET_FILE:engine-tests>)

function(add_pytest name file marks)
  add_test(NAME ${name}
           COMMAND ${ARGN} ${python_there} -m pytest -q -rs -p no:cacheprovider -m ${marks} ${file})
  # pytest's last line then counts skips and nothing else.
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED installed TIMEOUT ${GPUDSP_TEST_SECONDS}
                       ENVIRONMENT "${GPUDSP_PYTEST_ENVIRONMENT}"
                       SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped(, [0-9]+ deselected)? in ;^skipped: ")
endfunction()

file(GLOB test_files CONFIGURE_DEPENDS python/test_*.py)
foreach(file ${test_files})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${file})
  add_pytest(${name} ${file} "not gpu")
  file(STRINGS ${file} uses_gpu REGEX "mark\\.gpu|[(, ]device[,)]")
  if(uses_gpu)
    add_pytest(${name}.gpu ${file} gpu ${if_gpu})
    set_tests_properties(${name}.gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 5)
  endif()
endforeach()

# The longest go first, so that no core is idle at the end.
set_tests_properties(engines-seeds sar_benchmarks surveys restarts manual tones_command interrupts
                     commands examples random_flowgraphs PROPERTIES COST 100)

# It reads the free memory of the whole GPU.
set_tests_properties(restarts.gpu PROPERTIES RUN_SERIAL ON)
