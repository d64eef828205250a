# SPDX-License-Identifier: GPL-3.0-or-later
option(GPUDSP_UNITY "Compile each part's C++ files as one" ON)

# Most of a file's compile time goes into headers and templates that its neighbours need too. So the
# private names in one part, which is a family of engines or another folder of lib/, must differ.
function(gpudsp_compile_by_part target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUDSP_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cc$")
  foreach(file ${files})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "^(lib/(engines/)?[^/]+).*" "\\1" part ${folder})
    string(MAKE_C_IDENTIFIER ${part} group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
