target_sources(gpudsp-engines PRIVATE
  describe.cc
  filterbank_header.cc
  filterbank_layout.cc
  filterbank_notes.cc
  filterbank_writer.cc
  hdf5.cc
  input_file.cc
  lofar_header.cc
  lofar_reader.cc
  lofar_writer.cc
  output_files.cc)
