target_sources(gpudsp-engines PRIVATE
  pulsar.cc)
