# SPDX-License-Identifier: GPL-3.0-or-later
# What the recipe is built with. Override a line with --variant, such as --variant python=3.12.
python: ["3.10"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: ["12.9"]
extra_cmake_args: [""]
