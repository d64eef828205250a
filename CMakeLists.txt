cmake_minimum_required(VERSION 3.25)
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW) # Boost is found by its own files
endif()
project(gr-gpudsp VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "GPU signal processing blocks for GNU Radio")

option(GPUDSP_CUDA "Build the GPU paths if nvcc is found" ON)
option(GPUDSP_ALL_GPUS "Compile for every GPU generation from Turing on, as packages do" OFF)
option(GPUDSP_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# As a PATH, a relative one from the command line would be taken from the working directory.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Libraries, under the prefix")
include(GNUInstallDirs)
include(cmake/PythonAbi.cmake)
include(cmake/PythonInstall.cmake)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(language CXX CUDA)
  set(CMAKE_${language}_STANDARD 17)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")

include(cmake/Cuda.cmake)

# The Python that imports GNU Radio need not be the first on PATH.
if(NOT Python3_EXECUTABLE)
  function(gpudsp_imports_gnuradio accepted candidate)
    execute_process(COMMAND ${candidate} -c "import gnuradio.gr" RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_QUIET)
    if(failed)
      set(${accepted} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(Python3_EXECUTABLE python3 VALIDATOR gpudsp_imports_gnuradio REQUIRED)
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
gpudsp_check_python_abi()

set(ENABLE_PYTHON OFF CACHE BOOL "GNU Radio's binding generator, which is not used")
set(ENABLE_TESTING OFF CACHE BOOL "GNU Radio's test support, which is not used")
find_package(Gnuradio 3.10 REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f fftw3)
find_library(FFTW_FLOAT_THREADS fftw3f_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
find_library(FFTW_DOUBLE_THREADS fftw3_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)

gpudsp_choose_python_dir()

add_subdirectory(lib)
add_subdirectory(python/gpudsp)
add_subdirectory(apps)

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/gpudsp
        FILES_MATCHING PATTERN "*.grc" PATTERN "*.sbatch" REGEX "/examples/[^./]+$|__pycache__" EXCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(cmake/Export.cmake)
include(packaging/debian/Package.cmake)

if(GPUDSP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
