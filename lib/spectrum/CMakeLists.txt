target_sources(gpudsp-engines PRIVATE
  cpu_backend.cc
  engine.cc
  plan.cc
  window.cc)
if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    gpu_backend.cu)
endif()
