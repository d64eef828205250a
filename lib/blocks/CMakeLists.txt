target_sources(gnuradio-gpudsp PRIVATE
  channelizer.cc
  channelizer_messages.cc
  channelizer_stream.cc
  channelizer_tags.cc
  dedisperser.cc
  filterbank_sink.cc
  iq_source.cc
  lofar_sink.cc
  lofar_source.cc
  pulsar_source.cc
  requantiser.cc
  sigmf_sink.cc
  spectrum.cc
  unpacker.cc)
