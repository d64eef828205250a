# SPDX-License-Identifier: GPL-3.0-or-later
# Finds CUDA and chooses the GPUs to compile for.
include(CheckLanguage)

# Tells one source file which GPUs there is code for, and the compiler's version, as 12040 for 12.4.
function(gpudsp_state_gpu_code file target)
  string(REPLACE ";" "," listed "${GPUDSP_ARCHITECTURES}")
  math(EXPR version "0${CUDAToolkit_VERSION_MAJOR} * 1000 + 0${CUDAToolkit_VERSION_MINOR} * 10")
  set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_DEFINITIONS
    "GPUDSP_ARCHITECTURES=\"${listed}\";GPUDSP_NVCC_VERSION=${version}")
endfunction()

set(GPUDSP_HAVE_CUDA OFF)
if(GPUDSP_THIS_MACHINE)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listed ERROR_QUIET)
  string(REPLACE "." "" listed "${listed}")
  string(REGEX MATCHALL "[0-9]+\n" own_gpus "${listed}")
  if(NOT own_gpus)
    message(NOTICE "gr-gpudsp: nvidia-smi lists no GPU; building the CPU paths only. For a build "
                   "that can use one, run scripts/build or pass -DGPUDSP_THIS_MACHINE=OFF")
    return()
  endif()
endif()
# The kernels need Turing, and a conda environment's list has older GPUs too.
set(usable_gpus $ENV{CUDAARCHS})
list(FILTER usable_gpus EXCLUDE REGEX "^([1-6][0-9]|7[0-4])(-|$)")
set(ENV{CUDAARCHS} "${usable_gpus}")
if(GPUDSP_CUDA)
  check_language(CUDA)
endif()
if(NOT GPUDSP_CUDA OR NOT CMAKE_CUDA_COMPILER)
  if(GPUDSP_ALL_GPUS)
    message(FATAL_ERROR "GPUDSP_ALL_GPUS is on, but nvcc was not found or is switched off. Put it "
                        "on PATH, or pass -DGPUDSP_ALL_GPUS=OFF for the CPU paths alone.")
  endif()
  message(NOTICE "gr-gpudsp: nvcc was not found or is switched off; building the CPU paths only")
  return()
endif()

# Machine code for Hopper; the driver compiles the Turing PTX for any other GPU at first use.
if(NOT usable_gpus)
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPUs to compile for")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "nvcc is ${CMAKE_CUDA_COMPILER_VERSION}, and CUDA 12 or later is needed. "
                      "Install it, or pass -DGPUDSP_CUDA=OFF for the CPU paths alone.")
endif()
find_package(CUDAToolkit REQUIRED)
if(NOT CUDA_cufft_LIBRARY)
  message(FATAL_ERROR "CUDA ${CUDAToolkit_VERSION} was found without cuFFT. Install libcufft-dev, "
                      "or pass -DGPUDSP_CUDA=OFF for the CPU paths alone.")
endif()
set(GPUDSP_HAVE_CUDA ON)
set(GPUDSP_CUDA_VERSION ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})

# Machine code runs on all of its major architecture, and the PTX on any later one.
if(GPUDSP_ALL_GPUS AND GPUDSP_CUDA_VERSION VERSION_LESS 12.8)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
elseif(GPUDSP_ALL_GPUS)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100 120-real)
elseif(GPUDSP_THIS_MACHINE)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  set(CMAKE_CUDA_ARCHITECTURES "")
  foreach(gpu ${own_gpus})
    string(STRIP ${gpu} gpu)
    if(gpu GREATER_EQUAL 75 AND known MATCHES "sm_${gpu}\n")
      list(APPEND CMAKE_CUDA_ARCHITECTURES ${gpu}-real)
    else()
      list(APPEND CMAKE_CUDA_ARCHITECTURES 75-virtual)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES CMAKE_CUDA_ARCHITECTURES)
endif()

set(GPUDSP_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
if(GPUDSP_ARCHITECTURES MATCHES "^(native|all|all-major)$")
  string(MAKE_C_IDENTIFIER ${GPUDSP_ARCHITECTURES} keyword)
  string(TOUPPER ${keyword} keyword)
  set(GPUDSP_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_${keyword}})
endif()

# cuFFT is opened at run time, which looks along the run path too.
cmake_path(GET CUDA_cufft_LIBRARY PARENT_PATH GPUDSP_CUFFT_DIR)
list(APPEND CMAKE_BUILD_RPATH ${GPUDSP_CUFFT_DIR})
file(REAL_PATH ${CUDA_cufft_LIBRARY} cufft_file)
string(REGEX MATCH "libcufft\\.so\\.[0-9]+" GPUDSP_CUFFT_NAME ${cufft_file})

message(STATUS "gr-gpudsp: building the CPU and GPU paths, with CUDA ${CUDAToolkit_VERSION} "
               "for ${GPUDSP_ARCHITECTURES}")
