# SPDX-License-Identifier: GPL-3.0-or-later
# Turns the tree that cpack installed into the one that Debian expects.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(python_dir lib/python3/dist-packages)

if(NOT CPACK_GPUDSP_PYTHON MATCHES "^(/usr)?/bin/python3")
  message(FATAL_ERROR "A .deb is for Debian's Python, and this build is for ${CPACK_GPUDSP_PYTHON}. "
                      "Configure it with -DPython3_EXECUTABLE=/usr/bin/python3.")
endif()
if(NOT CPACK_GPUDSP_PYTHON_DIR MATCHES "^lib/(python[^/]*)/dist-packages$")
  message(FATAL_ERROR "GPUDSP_PYTHON_DIR is ${CPACK_GPUDSP_PYTHON_DIR}, which a .deb cannot use. "
                      "Configure with -DGPUDSP_PYTHON_DIR=${python_dir}.")
endif()

file(RENAME ${usr}/lib/${CMAKE_MATCH_1} ${usr}/lib/python3)
file(READ ${usr}/bin/gpudsp launcher)
string(REPLACE ${CPACK_GPUDSP_PYTHON_DIR} ${python_dir} launcher "${launcher}")
file(WRITE ${usr}/bin/gpudsp "${launcher}")

# postinst makes the bytecode, and /usr needs no environment.
file(GLOB_RECURSE caches LIST_DIRECTORIES true ${usr}/${python_dir}/*)
list(FILTER caches INCLUDE REGEX "/__pycache__$")
file(REMOVE_RECURSE ${caches} ${usr}/share/gpudsp/env.sh)
file(RENAME ${usr}/share/doc/gr-gpudsp/LICENSE ${usr}/share/doc/gr-gpudsp/copyright)
