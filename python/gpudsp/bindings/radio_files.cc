// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/iq_source.h>
#include <gnuradio/gpudsp/sigmf_sink.h>

namespace gr::gpudsp::python {
namespace {

//! Lets Ctrl-C end the wait for a pipe's header.
void check_signals()
{
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
    }
}

void bind_source(py::module& module)
{
    bound_source<iq_source>(
        module,
        "iq_source",
        R"(Reads raw samples, WAV, SigMF, sdriq or a File Meta Sink's file; or from a pipe.

path: a file, a FIFO, '-' for standard input, or either file or the stem of a SigMF pair.
sample_type: of raw samples, such as cu8, cs16 or ri16_le; else the file's name gives it.
sample_rate, center_freq: in Hz, in place of the recording's, with a warning if that hides a retune.
start, length: in samples; -1 reads to the end. repeat: plays them for ever, and time runs on.
channel: the one to read, from 0. Without it an item holds all, and a stereo WAV is I and Q.
expected_format: if given, a recording in another format is refused.

For a pipe whose type is not given, this waits until its WAV header has arrived.)")
        .def(py::init([](const std::string& file,
                         const std::string& sample_type,
                         double sample_rate,
                         std::optional<double> center_freq,
                         std::int64_t start,
                         std::int64_t length,
                         bool repeat,
                         std::optional<int> channel,
                         const std::optional<stream_format>& expected) {
                 const py::gil_scoped_release released;
                 return iq_source::make(file,
                                        sample_type,
                                        sample_rate,
                                        center_freq,
                                        start,
                                        length,
                                        repeat,
                                        channel,
                                        expected,
                                        check_signals);
             }),
             arg("path"),
             arg("sample_type") = "",
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("start") = 0,
             arg("length") = -1,
             arg("repeat") = false,
             arg("channel") = py::none(),
             arg("expected_format") = py::none())
        .def("rate_changes",
             &iq_source::rate_changes,
             "Each later item at which the rate changes, with the new rate.");
}

void bind_sink(py::module& module)
{
    bound_sink<sigmf_sink>(module,
                           "sigmf_sink",
                           R"(Writes a SigMF recording, with a new capture for each retune or gap.

path: the stem, or the name of either file.
sample_rate, center_freq: in Hz, in place of what the tags say.
split_channels: writes a recording for each channel, as STEM_000 and so on, which starts far
    sooner than thousands of sinks.)")
        .def(py::init(&sigmf_sink::make),
             arg("format"),
             arg("path"),
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("overwrite") = false,
             arg("split_channels") = false)
        .def("prepare",
             &sigmf_sink::prepare,
             arg("input"),
             "Raises now what would fail when a stream so described arrives.")
        .def("set_center_freq", &sigmf_sink::set_center_freq, arg("center_freq"), retune_help)
        .def("paths", &sigmf_sink::paths, "The final names of each recording's data and metadata.")
        .def("samples", &sigmf_sink::samples, "Items written so far.");
}

} // namespace

void bind_radio_files(py::module& module)
{
    bind_source(module);
    bind_sink(module);
}

} // namespace gr::gpudsp::python
