target_sources(gpudsp-engines PRIVATE
  cpu_fft.cc
  device.cc
  named_window.cc
  mirrored_buffer.cc
  parallel.cc
  queue.cc
  row_fft.cc)
if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    cuda_fft.cc
    cuda_fft_library.cc
    cuda_memory.cc
    cuda_queue.cc
    cuda_row_fft.cc
    gpu_transfers.cu)
else()
  target_sources(gpudsp-engines PRIVATE no_cuda.cc)
endif()
