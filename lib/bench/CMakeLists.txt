target_sources(gnuradio-gpudsp PRIVATE
  bench.cc
  dedisperse.cc
  edges.cc
  endpoints.cc
  survey.cc)
# The engine tests use the references too.
target_sources(gpudsp-engines PRIVATE reference.cc)
