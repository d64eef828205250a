target_sources(gpudsp-engines PRIVATE
  stream_description.cc
  stream_format.cc
  timestamp.cc)
