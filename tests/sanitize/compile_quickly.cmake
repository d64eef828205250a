# For scripts/sanitize. The blocks and the bindings do no maths, and with instrumentation most of a
# build would go into optimising them and reading their headers.
function(gpudsp_compile_quickly)
  target_compile_options(gnuradio-gpudsp PRIVATE -O0)
  target_compile_options(gpudsp_python PRIVATE -O0)
  target_precompile_headers(gnuradio-gpudsp PRIVATE <gnuradio/block.h> <gnuradio/block_detail.h>)
  target_precompile_headers(gpudsp_python PRIVATE python/gpudsp/bindings/bindings.h)
endfunction()
cmake_language(DEFER CALL gpudsp_compile_quickly)
