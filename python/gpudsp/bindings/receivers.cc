// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/receiver_bank.h>
#include <gnuradio/gpudsp/receiver_sink.h>

namespace gr::gpudsp::python {
namespace {

void bind_receiver(py::module& module)
{
    py::class_<receiver>(
        module, "receiver", R"(One channel of a receiver bank. Frequencies are in Hz.

frequency: the carrier's, which for a sideband is the dial frequency.
mode: nfm, wfm, am, usb, lsb, cw or iq. name: for its files.
bandwidth: of the passband, or a sideband's highest audio frequency; 0 is the mode's default.
squelch: the SNR in dB that opens it, or -inf for off; None is 5 for FM and AM, and else off.
ctcss: the tone that nfm's squelch also needs. agc: FM needs none.
deemphasis: FM's time constant in seconds; None is 530e-6 for nfm and 75e-6 for wfm.)")
        .def(py::init<double,
                      std::string,
                      std::string,
                      double,
                      std::optional<double>,
                      double,
                      bool,
                      std::optional<double>>(),
             arg("frequency") = 0.0,
             arg("mode") = "nfm",
             arg("name") = "",
             arg("bandwidth") = 0.0,
             arg("squelch") = py::none(),
             arg("ctcss") = 0.0,
             arg("agc") = true,
             arg("deemphasis") = py::none())
        .def_readwrite("frequency", &receiver::frequency)
        .def_readwrite("mode", &receiver::mode)
        .def_readwrite("name", &receiver::name)
        .def_readwrite("bandwidth", &receiver::bandwidth)
        .def_readwrite("squelch", &receiver::squelch)
        .def_readwrite("ctcss", &receiver::ctcss)
        .def_readwrite("agc", &receiver::agc)
        .def_readwrite("deemphasis", &receiver::deemphasis)
        .def("check", &receiver::check, "Raises ValueError for a setting that no bank takes.")
        .def("rate", &receiver::rate, "Instants a second of its output.")
        .def("tracks", &receiver::tracks, "Values in each instant: 2 for wfm and iq, and else 1.")
        .def("columns", &receiver::columns, "Its values in each row of a bank's audio.")
        .def("__eq__", &receiver::operator==, py::is_operator())
        .def("__repr__", [](const receiver& one) {
            const auto& [frequency, mode, name, bandwidth, squelch, ctcss, agc, deemphasis] = one;
            return py::str("receiver({}, {!r}, {!r}, bandwidth={}, squelch={}, ctcss={}, agc={}, "
                           "deemphasis={})")
                .format(frequency, mode, name, bandwidth, squelch, ctcss, agc, deemphasis);
        });

    py::class_<receiver_status>(module, "receiver_status", "What a receiver hears, over 0.1 s.")
        .def_readonly("open", &receiver_status::open, "Whether its squelch is.")
        .def_readonly("level", &receiver_status::level, "Of its passband, in dB from full scale.")
        .def_readonly("snr", &receiver_status::snr, "In its passband, in dB.")
        .def("__repr__", [](const receiver_status& one) {
            return py::str("receiver_status(open={}, level={:.1f}, snr={:.1f})")
                .format(one.open, one.level, one.snr);
        });

    module.def("receiver_raster",
               &receiver_raster,
               arg("start"),
               arg("stop"),
               arg("step"),
               arg("like") = receiver(),
               "A copy of `like` on each frequency from start to stop, narrowed to fit the step.");
}

void bind_receiver_bank(py::module& module)
{
    using bank = receiver_bank;
    bound<bank>(module,
                "receiver_bank",
                R"(Many receivers from one wide stream, each with its own mode and squelch.

Output 0 plays the receivers in `listening` at 48 kHz. Output 1 has all audio, for a receiver_sink.

format: real or complex, in any encoding. receivers: up to 4096 of gpudsp.receiver.
sample_rate: in Hz; 0 takes it from the tags. center_freq: None follows the tags.
listening: None is the first. spare: columns of output 1 for later receivers.
stereo: output 0 has left and right. device: auto, cpu, cuda or cuda:N.
lookahead: seconds by which output 1 waits, up to 2, so that a transmission keeps its start.
latency: the longest wait of a real-time sample, beside the filters' 18 ms; 0 sets no bound.)")
        .def(py::init(&bank::make),
             arg("format"),
             arg("receivers"),
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("listening") = py::none(),
             arg("spare") = 16,
             arg("stereo") = false,
             arg("lookahead") = 0.3,
             arg("latency") = 0.0,
             arg("device") = "auto")
        .def("prepare",
             &bank::prepare,
             arg("input"),
             unlocked(),
             "Plans and checks now, so that a fault is raised. Returns each port's description.")
        .def(
            "add_receiver", &bank::add_receiver, arg("receiver"), unlocked(), "Returns its number.")
        .def("set_receiver",
             &bank::set_receiver,
             arg("index"),
             arg("receiver"),
             unlocked(),
             "Changes its frequency, mode or any other setting.")
        .def("remove_receiver",
             &bank::remove_receiver,
             arg("index"),
             unlocked(),
             "The others keep their numbers.")
        .def("set_receivers",
             &bank::set_receivers,
             arg("receivers"),
             unlocked(),
             "Makes these the receivers, numbered from 0. Those that stay the same run on.")
        .def("set_listening",
             &bank::set_listening,
             arg("indices"),
             unlocked(),
             "Chooses what output 0 plays.")
        .def("set_center_freq", &bank::set_center_freq, arg("center_freq"), unlocked(), retune_help)
        .def("receivers", &bank::receivers, unlocked(), "The receivers as they are now, by number.")
        .def("listening", &bank::listening, unlocked(), "The numbers of those that output 0 plays.")
        .def("column",
             &bank::column,
             arg("index"),
             unlocked(),
             "A receiver's first in the rows of output 1.")
        .def("status",
             &bank::status,
             unlocked(),
             "The receiver_status of each that has run, by number.");
}

void bind_receiver_sink(py::module& module)
{
    bound_sink<receiver_sink>(
        module, "receiver_sink", R"(Writes a receiver bank's audio as 16-bit WAV files.

format: the bank's output_format(1). folder: is made if it does not exist.
split: none for a file of each receiver, transmissions for one of each opening of its squelch and a
log.csv, or time for one of each `period` seconds, which divides an hour, named as WSJT-X does.
start_time: ISO 8601 or an MJD, in place of the tags'. keeps_activity: for activity().
overwrite: replaces the log too.)")
        .def(py::init(&receiver_sink::make),
             arg("format"),
             arg("folder"),
             arg("split") = "none",
             arg("period") = 15.0,
             arg("start_time") = "",
             arg("overwrite") = false,
             arg("keeps_activity") = false)
        .def("files", &receiver_sink::files, unlocked(), "The WAV files that it has begun.")
        .def("transmissions", &receiver_sink::transmissions, "How many have ended.")
        .def(
            "activity",
            [](const receiver_sink& self) {
                py::list all;
                for (const auto& [index, start, length, snr] : self.activity()) {
                    all.append(py::make_tuple(index, start, length, snr));
                }
                return all;
            },
            "Each transmission's channel, start and length in seconds, and SNR in dB.");
}

} // namespace

void bind_receivers(py::module& module)
{
    bind_receiver(module);
    bind_receiver_bank(module);
    bind_receiver_sink(module);
}

} // namespace gr::gpudsp::python
