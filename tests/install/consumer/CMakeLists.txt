# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
find_package(gnuradio-gpudsp ${WANTED} REQUIRED)
add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE gnuradio::gnuradio-gpudsp)
