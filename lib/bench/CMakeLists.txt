target_sources(gnuradio-gpudsp PRIVATE
  bare_fft.cc
  bench.cc
  channelize.cc
  dedisperse.cc
  edges.cc
  endpoints.cc
  resident_flowgraph.cc
  scene_pairs.cc
  sources.cc
  sparse.cc
  stored_noise.cc
  survey.cc
  tiles.cc)
# The engine tests use the references too.
target_sources(gpudsp-engines PRIVATE channel_reference.cc image_reference.cc reference.cc
                                      tone_frames.cc)
