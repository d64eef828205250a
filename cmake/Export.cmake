# SPDX-License-Identifier: GPL-3.0-or-later
# Lets other projects say find_package(gnuradio-gpudsp) and link gnuradio::gnuradio-gpudsp.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-gpudsp)
install(EXPORT gnuradio-gpudsp NAMESPACE gnuradio:: FILE gnuradio-gpudspTargets.cmake
        DESTINATION ${config_dir})
configure_file(cmake/gnuradio-gpudspConfig.cmake.in gnuradio-gpudspConfig.cmake @ONLY)
write_basic_package_version_file(gnuradio-gpudspConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gnuradio-gpudspConfig.cmake
              ${PROJECT_BINARY_DIR}/gnuradio-gpudspConfigVersion.cmake DESTINATION ${config_dir})
