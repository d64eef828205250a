# SPDX-License-Identifier: GPL-3.0-or-later
# Lets cpack make a .deb of any build, whatever its prefix.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gr-gpudsp project")
set(CPACK_PACKAGE_DESCRIPTION
    "Coherent dedispersion, a channelizer, SAR blocks and a sparse FFT, for GNU
Radio Companion, Python, C++ and the gpudsp command. Each runs on the CPU where
there is no NVIDIA GPU, driver or cuFFT.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/postinst
    ${CMAKE_CURRENT_LIST_DIR}/prerm ${CMAKE_CURRENT_LIST_DIR}/triggers)

math(EXPR next_python "${Python3_VERSION_MINOR} + 1")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
       "gnuradio (>= ${Gnuradio_VERSION})"
       "python3 (>= 3.${Python3_VERSION_MINOR}~)" "python3 (<< 3.${next_python})"
       python3-matplotlib python3-numpy python3-tqdm)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gnuradio-dev)
# NVIDIA's repository has it and Debian's does not, so to depend on it would bar CPU users.
if(GPUDSP_HAVE_CUDA)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
endif()

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Stage.cmake)
set(CPACK_GPUDSP_PYTHON ${Python3_EXECUTABLE})
set(CPACK_GPUDSP_PYTHON_DIR ${GPUDSP_PYTHON_DIR})
include(CPack)
