// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/dedisperser.h>
#include <gnuradio/gpudsp/filterbank_sink.h>
#include <gnuradio/gpudsp/kernel/dedisperser.h>
#include <gnuradio/gpudsp/lofar_sink.h>
#include <gnuradio/gpudsp/lofar_source.h>
#include <gnuradio/gpudsp/pulsar_source.h>
#include <gnuradio/gpudsp/requantiser.h>
#include <gnuradio/gpudsp/unpacker.h>

namespace gr::gpudsp::python {
namespace {

void bind_transforms(py::module& module)
{
    bound<dedisperser>(
        module,
        "dedisperser",
        R"(Coherent dedispersion at a list of DMs. Output items are float [DM][product][channel].

dms: in pc/cm^3. channels: for each subband, a power of two up to 4096.
decimation: detected samples averaged into one. product: I, IQUV, coherence or voltages.
fft_size, overlap: in input samples; 0 and -1 choose them from the smearing.
taper: rounds the channels' edges. rm: Faraday rotation to remove, in rad/m^2.
sample_rate, center_freq: in Hz; 0 takes them from the tags. center_freq is that at the
    samples' 0 Hz, which for real ones is an edge. sideband: auto, upper or lower.
    Subbands that the tags do not list are taken to touch, and to rise.
normalise_ffts: if not 0, puts out (I - mean) / sigma, both measured before decimation over so
    many FFTs at a time, as cdmt does.
memory_limit: bytes on the device; 0 follows the job. device: auto, cpu, cuda or cuda:N.
precision: single, half, or auto, which is half for four DMs or more before a search or a
    requantiser to 8 bits.)")
        .def(py::init(&dedisperser::make),
             arg("format"),
             arg("dms"),
             arg("channels") = 8,
             arg("decimation") = 1,
             arg("product") = "I",
             arg("fft_size") = 0,
             arg("overlap") = -1,
             arg("taper") = true,
             arg("sample_rate") = 0.0,
             arg("center_freq") = 0.0,
             arg("sideband") = "auto",
             arg("normalise_ffts") = 0,
             arg("memory_limit") = 0,
             arg("device") = "auto",
             arg("rm") = 0.0,
             arg("precision") = "auto")
        .def(
            "prepare",
            &dedisperser::prepare,
            arg("input"),
            unlocked(),
            "Plans and allocates now, so that a fault is raised. Returns the output's description.")
        .def("keep_stretch",
             &dedisperser::keep_stretch,
             arg("first"),
             arg("count") = -1,
             "After prepare(): puts out only these spectra of a recording, as a run over all of it "
             "would. A count of -1 is all the rest. Returns the start and length, in samples, of "
             "the input to give.")
        .def("set_center_freq", &dedisperser::set_center_freq, arg("center_freq"), retune_help)
        .def("set_dms",
             &dedisperser::set_dms,
             arg("dms"),
             "As many as before, from the next item. It cuts the stream as a retune does.")
        .def("fft_size", &dedisperser::fft_size, "The size in use, or 0 before there is a plan.")
        .def("overlap", &dedisperser::overlap, "The overlap in use, or -1 before there is a plan.");

    module.attr("_fewest_dms_for_half") = kernel::dedisperser::fewest_dms_for_half;
    module.def("dedisperser_sizes",
               &dedisperser_sizes,
               arg("format"),
               arg("description"),
               arg("dms"),
               arg("channels") = 8,
               arg("decimation") = 1,
               arg("fft_size") = 0,
               arg("overlap") = -1,
               "The (fft_size, overlap) that a dedisperser would use. It needs no GPU. Runs on "
               "parts of a list of DMs can share those of the whole list.");

    bound<requantiser>(
        module,
        "requantiser",
        R"(Scales float spectra to 8 bits, floor(32 (z - mean) / sigma + 96), or 1, 2, 4, 16 or 32.

bits: 32 leaves the floats as they are. scaling: running, frozen, or none for input that is scores.
interval: the longest burst, in spectra, that is not taken for a change of gain; 0 chooses.
memory_limit: bytes on a GPU for spectra that are held back; 0 is half of what is free.
device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&requantiser::make),
             arg("format"),
             arg("bits") = 8,
             arg("scaling") = "running",
             arg("interval") = 0,
             arg("memory_limit") = 0,
             arg("device") = "auto");

    bound<unpacker>(
        module,
        "unpacker",
        "Turns samples of any encoding into floats, times a gain. Integers keep their units.")
        .def(py::init(&unpacker::make), arg("format"), arg("gain") = 1.0F, arg("device") = "auto")
        .def("set_gain", &unpacker::set_gain, arg("gain"), "From the next item.");
}

void bind_sources(py::module& module)
{
    bound_source<lofar_source> lofar(
        module,
        "lofar_source",
        R"(Reads a LOFAR complex-voltage observation. Items are [subband][polarisation].

path: any one of the four .h5 files. start, length: in samples; -1 reads to the end.
expected_format: if given, an observation in another format is refused.)");
    lofar.def(py::init(&lofar_source::make),
              arg("path"),
              arg("start") = 0,
              arg("length") = -1,
              arg("expected_format") = py::none());

    bound_source<pulsar_source> pulsar(
        module,
        "pulsar_source",
        R"(Simulates the voltages of a pulsar in noise, as cs8 or cf32 [subband][polarisation].

sample_rate: of each subband, in Hz. center_freq: of the whole band, in Hz. dm: in pc/cm^3.
period, width: in seconds, rounded to samples. amplitude: the burst's voltage over the noise's.
length: in samples; -1 never ends.

It starts at MJD 60000. Subbands touch and rise, and the noise has an rms of 16 in each real number.
At the top edge of the band, the first pulse is half a period in.)");
    pulsar.def(py::init(&pulsar_source::make),
               arg("format"),
               arg("sample_rate") = 195312.5,
               arg("center_freq") = 150e6,
               arg("dm") = 26.76,
               arg("period") = 0.5,
               arg("width") = 1e-4,
               arg("amplitude") = 3.0,
               arg("length") = -1,
               arg("seed") = 1);
    pulsar.def("set_pulse",
               &pulsar_source::set_pulse,
               arg("dm"),
               arg("period"),
               arg("width"),
               arg("amplitude"),
               unlocked(),
               "From the next sample.");
    pulsar.def("set_center_freq",
               &pulsar_source::set_center_freq,
               arg("center_freq"),
               unlocked(),
               "Retunes, and tags the next sample.");
}

void bind_sinks(py::module& module)
{
    bound_sink<filterbank_sink>(
        module,
        "filterbank_sink",
        R"(Writes one SIGPROC filterbank for each DM, as PREFIX_cDM012.44_P000.fil.

prefix: a path, whose folder must exist.
part: the number after _P; -1 takes it from the tags. write_refdm: puts the DM in the header,
    where PRESTO before 2022 refuses it.
side_files: saves the DM, scales and gaps in NAME.json. file_format: "sigproc" or "psrfits".)")
        .def(py::init(&filterbank_sink::make),
             arg("format"),
             arg("prefix"),
             arg("part") = -1,
             arg("overwrite") = false,
             arg("write_refdm") = false,
             arg("side_files") = true,
             arg("file_format") = "sigproc")
        .def("prepare",
             &filterbank_sink::prepare,
             arg("input"),
             "Raises now what would fail when a stream so described arrives.")
        .def("set_paths",
             &filterbank_sink::set_paths,
             arg("paths"),
             "Before the run, names the files, one for each trial, in place of the prefix and the "
             "DMs.")
        .def("set_settings",
             &filterbank_sink::set_settings,
             arg("json"),
             "A JSON object, which each side file saves as its `settings`.")
        .def("await_summaries",
             &filterbank_sink::await_summaries,
             "Keeps the files unfinished after the stream's end, until summarise().")
        .def("summarise",
             &filterbank_sink::summarise,
             arg("summaries"),
             unlocked(),
             "Adds a JSON object to each trial's side file, and gives the files their final names.")
        .def("paths", &filterbank_sink::paths, unlocked(), "The files' final names.")
        .def("spectra", &filterbank_sink::spectra, "Spectra in the longest file so far.");

    bound_sink<lofar_sink>(module,
                           "lofar_sink",
                           "Writes cs8 or cf32 voltages into a folder, as a LOFAR observation's "
                           "eight files, such as L000001_SAP000_B000_S0_P000_bf.h5.")
        .def(py::init(&lofar_sink::make), arg("format"), arg("folder"), arg("overwrite") = false)
        .def("paths", &lofar_sink::paths, unlocked(), "The .h5 files' final names.");
}

} // namespace

void bind_blocks(py::module& module)
{
    const char* format_help = "The format to give the next block.";
    py::class_<gpudsp::block, gr::block, gr::basic_block, std::shared_ptr<gpudsp::block>>(
        module, "block", "What all blocks of this module have in common.")
        .def(
            "error",
            [](const gpudsp::block& self) { return readable(self.error()); },
            "Why the last run failed, here or in a connected block. Empty if it did not.")
        .def("device", &gpudsp::block::device, "Where the block runs: 'cpu' or 'cuda:N'.")
        .def("end_stream",
             &gpudsp::block::end_stream,
             "Ends a running stream here, and flushes all that is held back. Call wait() next.")
        .def("device_name", &gpudsp::block::device_name, "The device and its model.");
    derived<source>(module, "_source", "What all sources have in common.")
        .def("output_format", &source::output_format, format_help)
        .def("description", &source::description, "What the stream's first tags say.")
        .def("samples",
             &source::samples,
             "Instants in the whole stream, or -1 if that is unknown or endless.")
        .def("samples_done", &source::samples_done, "Instants put out so far.");
    derived<stream_transform>(module, "_transform")
        .def("output_format", &stream_transform::output_format, arg("port") = 0, format_help);
    bound<image_transform>(module, "_image_transform")
        .def("output_rows", &image_transform::output_rows, "The rows to give the next block.")
        .def("output_cols", &image_transform::output_cols, "The cols to give the next block.");
    derived<sink>(module, "_sink")
        .def("close",
             &sink::close,
             unlocked(),
             "Gives the files their final names, unless the run failed. Stop the flowgraph first.");
    bind_transforms(module);
    bind_sources(module);
    bind_sinks(module);
}

} // namespace gr::gpudsp::python
