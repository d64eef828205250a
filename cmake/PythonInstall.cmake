# SPDX-License-Identifier: GPL-3.0-or-later
set(GPUDSP_PYTHON_DIR "" CACHE STRING "Python packages, under the prefix (default: ask Python)")

# Takes a folder that Python searches by itself, if the prefix has one.
function(gpudsp_choose_python_dir)
  if(GPUDSP_PYTHON_DIR)
    return()
  endif()
  set(choose [[
import os, site, sys
prefix = os.path.realpath(sys.argv[1])
searched = [*site.getsitepackages(), site.getusersitepackages()]
relative = [os.path.relpath(os.path.realpath(folder), prefix) for folder in searched]
private = "lib/python%d.%d/dist-packages" % sys.version_info[:2]
print(next((folder for folder in relative if folder.startswith("lib")), private))
]])
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "${choose}" ${CMAKE_INSTALL_PREFIX}
                  OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(GPUDSP_PYTHON_DIR ${folder} PARENT_SCOPE)
endfunction()

# Users may not be able to write the cache. A hash, unlike a time, stays valid in a copied prefix.
function(gpudsp_install_bytecode package)
  install(CODE "
    execute_process(COMMAND \"${Python3_EXECUTABLE}\" -m compileall -q --invalidation-mode
                    checked-hash \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${package}\"
                    COMMAND_ERROR_IS_FATAL ANY)")
endfunction()

# An extension module over the library, installed in a package's folder.
function(gpudsp_add_python_module name package)
  pybind11_add_module(${name} MODULE NO_EXTRAS ${ARGN})
  gpudsp_compile_by_part(${name})
  target_compile_definitions(${name} PRIVATE ${GPUDSP_PYBIND_DEFINITIONS})
  target_link_libraries(${name} PRIVATE gnuradio-gpudsp gpudsp-internals)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  set(folder ${GPUDSP_PYTHON_DIR}/${package})
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_PREFIX}/${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}"
                                           INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()
