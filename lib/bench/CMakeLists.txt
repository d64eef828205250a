target_sources(gnuradio-gpudsp PRIVATE
  bench.cc
  channelize.cc
  dedisperse.cc
  edges.cc
  endpoints.cc
  survey.cc)
# The engine tests use the references too.
target_sources(gpudsp-engines PRIVATE channel_reference.cc reference.cc)
