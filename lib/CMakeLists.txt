# Engines and formats know nothing of GNU Radio's runtime, and are tested without it.
add_library(gpudsp-engines OBJECT
  compute/cpu_fft.cc
  compute/device.cc
  compute/parallel.cc
  compute/queue.cc
  dedisperse/cpu_backend.cc
  dedisperse/cpu_loops.cc
  dedisperse/engine.cc
  dedisperse/plan.cc
  dedisperse/settings.cc
  dedisperse/workspace.cc
  formats/describe.cc
  formats/filterbank_header.cc
  formats/filterbank_layout.cc
  formats/filterbank_notes.cc
  formats/filterbank_writer.cc
  formats/hdf5.cc
  formats/input_file.cc
  formats/lofar_header.cc
  formats/lofar_reader.cc
  formats/lofar_writer.cc
  formats/output_files.cc
  requantise/cpu_kernels.cc
  requantise/engine.cc
  samples/stream_description.cc
  samples/stream_format.cc
  samples/timestamp.cc
  simulate/pulsar.cc
  unpack/unpack.cc
  bench/reference.cc)
target_include_directories(gpudsp-engines PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpudsp-engines PUBLIC
  fmt::fmt nlohmann_json::nlohmann_json HDF5::HDF5 TBB::tbb Volk::volk
  PkgConfig::FFTW ${FFTW_FLOAT_THREADS} ${FFTW_DOUBLE_THREADS})
# Nothing here reads floating-point traps or errno, and keeping them stops loops from vectorising.
target_compile_options(gpudsp-engines PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math;-fno-math-errno>")

if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    compute/cuda_fft.cc
    compute/cuda_memory.cc
    compute/cuda_queue.cc
    dedisperse/fused_kernel.cu
    dedisperse/gather_kernels.cu
    dedisperse/gpu_backend.cc
    dedisperse/separate_kernels.cu
    dedisperse/unpack_kernel.cu
    requantise/gpu_kernels.cu
    unpack/gpu_kernel.cu)
  target_compile_definitions(gpudsp-engines PUBLIC GPUDSP_HAVE_CUDA)
  target_link_libraries(gpudsp-engines PUBLIC CUDA::cudart_static CUDA::cufft)
else()
  target_sources(gpudsp-engines PRIVATE compute/no_cuda.cc)
endif()

add_library(gnuradio-gpudsp SHARED
  bench/bench.cc
  bench/dedisperse.cc
  bench/edges.cc
  bench/endpoints.cc
  bench/survey.cc
  blocks/dedisperser.cc
  blocks/filterbank_sink.cc
  blocks/lofar_sink.cc
  blocks/lofar_source.cc
  blocks/pulsar_source.cc
  blocks/requantiser.cc
  blocks/unpacker.cc
  stream/block_base.cc
  stream/description_tracker.cc
  stream/edge.cc
  stream/ports.cc
  stream/run_record.cc
  stream/sink_block.cc
  stream/source_block.cc
  stream/tags.cc
  stream/topology.cc
  stream/transform_block.cc)
target_include_directories(gnuradio-gpudsp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(gnuradio-gpudsp PUBLIC gnuradio::gnuradio-runtime PRIVATE gpudsp-engines)
target_link_options(gnuradio-gpudsp PRIVATE LINKER:--no-undefined)
set_target_properties(gnuradio-gpudsp PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gnuradio-gpudsp)
