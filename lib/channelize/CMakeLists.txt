target_sources(gpudsp-engines PRIVATE
  channel.cc
  control.cc
  cpu_backend.cc
  engine.cc
  filter.cc
  plan.cc
  ratio.cc
  response.cc
  settings.cc
  timeline.cc)
if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    forward_kernels.cu
    fused_kernel.cu
    gpu_backend.cc
    layout_kernels.cu
    separate_kernels.cu)
endif()
