# The sources under some folders. Those that need CUDA's headers are left out where there is none.
function(gpudsp_sources result)
  list(TRANSFORM ARGN APPEND /*.c[cu] OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  if(GPUDSP_HAVE_CUDA)
    list(FILTER files EXCLUDE REGEX "/no_cuda\\.cc$")
  else()
    list(FILTER files EXCLUDE REGEX "\\.cu$|/(cuda|gpu)_[^/]*$")
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# What code needs in order to include the headers under lib/, which are not installed.
add_library(gpudsp-internals INTERFACE)
target_include_directories(gpudsp-internals INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpudsp-internals INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json HDF5::HDF5 TBB::tbb Volk::volk ZLIB::ZLIB Boost::headers
  PkgConfig::CFITSIO PkgConfig::FFTW ${FFTW_FLOAT_THREADS} ${FFTW_DOUBLE_THREADS} ${CMAKE_DL_LIBS})
if(GPUDSP_HAVE_CUDA)
  target_compile_definitions(gpudsp-internals INTERFACE GPUDSP_HAVE_CUDA)
  target_link_libraries(gpudsp-internals INTERFACE CUDA::cudart_static)
endif()

# Engines and formats know nothing of GNU Radio's runtime, and are tested without it.
gpudsp_sources(engine_files core engines formats)
list(FILTER engine_files EXCLUDE REGEX /gdal/module/)
add_library(gpudsp-engines OBJECT ${engine_files})
gpudsp_compile_by_part(gpudsp-engines)
target_link_libraries(gpudsp-engines PUBLIC gpudsp-internals)
# Nothing here reads floating-point traps or errno, and keeping them stops loops from vectorising.
target_compile_options(gpudsp-engines PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math;-fno-math-errno;-fopenmp-simd>")
# The bindings and the benchmarks call these from outside the library.
set_target_properties(gpudsp-engines PROPERTIES CXX_VISIBILITY_PRESET default
                                                VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(gpudsp-engines PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>")

gpudsp_sources(block_files runtime blocks)
add_library(gnuradio-gpudsp SHARED ${block_files})
gpudsp_compile_by_part(gnuradio-gpudsp)
target_include_directories(gnuradio-gpudsp PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(gnuradio-gpudsp SYSTEM PRIVATE ${SOAPY_INCLUDE_DIR})
# The blocks do no maths.
target_compile_options(gnuradio-gpudsp PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_features(gnuradio-gpudsp INTERFACE cxx_std_17)
target_link_libraries(gnuradio-gpudsp PUBLIC gnuradio::gnuradio-runtime PRIVATE gpudsp-engines)
target_link_options(gnuradio-gpudsp PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
set_target_properties(gnuradio-gpudsp PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH "$ORIGIN;${GPUDSP_CUFFT_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gnuradio-gpudsp EXPORT gnuradio-gpudsp)

# GDAL takes long to load, so the library opens this only for an image that needs it.
if(GPUDSP_GDAL AND GDAL_FOUND)
  gpudsp_sources(gdal_files formats/gdal/module)
  add_library(gnuradio-gpudsp-gdal MODULE ${gdal_files})
  gpudsp_compile_by_part(gnuradio-gpudsp-gdal)
  target_include_directories(gnuradio-gpudsp-gdal PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(gnuradio-gpudsp-gdal PRIVATE -O1)
  target_link_libraries(gnuradio-gpudsp-gdal PRIVATE PkgConfig::GDAL fmt::fmt)
  target_link_options(gnuradio-gpudsp-gdal PRIVATE LINKER:--no-undefined)
  set_target_properties(gnuradio-gpudsp-gdal PROPERTIES INSTALL_RPATH $ORIGIN
                                                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS gnuradio-gpudsp-gdal DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
