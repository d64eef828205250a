target_sources(gpudsp-engines PRIVATE
  unpack.cc)
if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    gpu_kernel.cu)
endif()
