target_sources(gpudsp-engines PRIVATE
  correlator.cc
  cpu_lines.cc
  cpu_ramps.cc
  fft_plan.cc
  image.cc
  multilooker.cc
  pass_chain.cc
  ramps.cc
  tracker.cc
  upsample_plan.cc)
set_source_files_properties(cpu_ramps.cc TARGET_DIRECTORY gpudsp-engines
                            PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
if(GPUDSP_HAVE_CUDA)
  target_sources(gpudsp-engines PRIVATE
    cuda_tiles.cc
    cufft_lines.cu
    fused_fft.cu
    fused_resample.cu
    gpu_ramps.cu
    gpu_steps.cu)
endif()
