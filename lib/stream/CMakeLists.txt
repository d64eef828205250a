target_sources(gnuradio-gpudsp PRIVATE
  block_base.cc
  deep_rings.cc
  description_tracker.cc
  edge.cc
  lost_tracker.cc
  ports.cc
  run_record.cc
  segment_block.cc
  sink_block.cc
  source_block.cc
  tags.cc
  topology.cc
  transform_block.cc)
