# A pybind11 or compiler ABI other than GNU Radio's fails only at import, with "unknown base type".
# The two agree when pybind11 gives its shared state the same name in both.
function(gpudsp_read_python_abi result binary)
  file(STRINGS ${binary} name REGEX "^__pybind11_internals_v" LIMIT_COUNT 1)
  set(${result} ${name} PARENT_SCOPE)
endfunction()

function(gpudsp_probe_python_abi result definitions)
  set(probe ${CMAKE_BINARY_DIR}/abi_probe.cc)
  list(TRANSFORM definitions REPLACE "(.+)=(.*)" "#define \\1 \\2\n")
  file(WRITE ${probe} ${definitions}
       "#include <pybind11/pybind11.h>\nconst char* id = PYBIND11_INTERNALS_ID;\n")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(compiled ${CMAKE_BINARY_DIR}/abi_probe ${probe}
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${pybind11_INCLUDE_DIRS};${Python3_INCLUDE_DIRS}"
              CXX_STANDARD 17 COPY_FILE ${probe}.a OUTPUT_VARIABLE log)
  if(NOT compiled)
    message(FATAL_ERROR "pybind11 does not compile:\n${log}")
  endif()
  gpudsp_read_python_abi(name ${probe}.a)
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Sets GPUDSP_PYBIND_DEFINITIONS to what makes the names agree.
function(gpudsp_check_python_abi)
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -c "from gnuradio.gr import gr_python; print(gr_python.__file__)"
    OUTPUT_VARIABLE theirs_file OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR "${Python3_EXECUTABLE} cannot import gnuradio. "
                        "Pass -DPython3_EXECUTABLE= with the Python that can.")
  endif()
  gpudsp_read_python_abi(theirs ${theirs_file})
  gpudsp_probe_python_abi(ours "")
  if(ours STREQUAL theirs)
    return()
  endif()

  # conda-forge's GNU Radio leaves the compiler out of the name.
  set(no_compiler "PYBIND11_COMPILER_TYPE=\"\"" "PYBIND11_BUILD_ABI=\"\"")
  gpudsp_probe_python_abi(shortened "${no_compiler}")
  if(NOT shortened STREQUAL theirs)
    message(FATAL_ERROR "GNU Radio's bindings are ${theirs}, but this pybind11 and compiler give "
                        "${ours}. Use those of the distribution that GNU Radio came from.")
  endif()
  set(GPUDSP_PYBIND_DEFINITIONS ${no_compiler} PARENT_SCOPE)
endfunction()
