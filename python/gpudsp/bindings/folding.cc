// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/archive_sink.h>
#include <gnuradio/gpudsp/folder.h>

namespace gr::gpudsp::python {
namespace {

void bind_predictor(py::module& module)
{
    py::class_<polyco>(
        module,
        "polyco",
        R"(One of TEMPO's polynomials, with its span in seconds and its frequency in Hz.

At t seconds from `middle`, the turns are phase + spin t + the sum of coefficients[k] (t / 60)^k.)")
        .def(py::init<timestamp, double, double, double, double, std::vector<double>>(),
             arg("middle"),
             arg("span"),
             arg("phase"),
             arg("spin"),
             arg("frequency"),
             arg("coefficients"))
        .def_readonly("middle", &polyco::middle, "The time from which it counts.")
        .def_readonly("span", &polyco::span, "Half on each side of the middle.")
        .def_readonly("phase", &polyco::phase, "Less whole turns.")
        .def_readonly("spin", &polyco::spin, "Turns a second.")
        .def_readonly("frequency", &polyco::frequency, "Whose arrival it predicts; 0 is infinite.")
        .def_readonly("coefficients", &polyco::coefficients, "Of the powers of minutes.");

    py::class_<predictor>(module, "predictor", "A pulsar's phase against the telescope's time.")
        .def(py::init<>())
        .def_static("from_period",
                    &predictor::from_period,
                    arg("seconds"),
                    arg("dm") = py::none(),
                    "Phase 0 is the stream's first sample. Without a DM, the stream's is taken.")
        .def_static("from_polyco",
                    &predictor::from_polyco,
                    arg("path"),
                    arg("pulsar") = "",
                    "Reads TEMPO's format. `pulsar` says which one, if the file has several.")
        .def_readwrite("period", &predictor::period, "Seconds, if there are no polycos.")
        .def_readwrite("polycos", &predictor::polycos, "In the order of time.")
        .def_readwrite("dm", &predictor::dm, "In pc/cm^3.")
        .def_readwrite("site", &predictor::site, "A telescope's name or code; @ is the barycentre.")
        .def_readwrite("pulsar", &predictor::pulsar, "Its name, for an archive.")
        .def_readwrite("position", &predictor::position, "Its J2000 degrees, for an archive.")
        .def_readwrite("rm", &predictor::rm, "In rad/m^2, for an archive.")
        .def_readwrite("parameters", &predictor::parameters, "Its .par file, for an archive.");
}

} // namespace

void bind_folding(py::module& module)
{
    bind_predictor(module);
    bound<folder>(
        module, "folder", R"(Folds spectra at a pulsar's phase, into sub-integrations of profiles.

It takes up to 4 products. Of several DMs, the nearest to the predictor's is folded.
bins: 2 to 2^20. subint: seconds, at least a period, or 0 for single pulses.
cut: the phase at which those part.)")
        .def(py::init(&folder::make),
             arg("format"),
             arg("predictor"),
             arg("bins") = 1024,
             arg("subint") = 10.0,
             arg("cut") = 0.5,
             arg("device") = "auto")
        .def("prepare",
             &folder::prepare,
             arg("input"),
             "The output's description. Raises now if the block cannot take such an input.");

    bound_sink<archive_sink>(
        module, "archive_sink", "Writes a folder's sub-integrations as PSRFITS.")
        .def(py::init(&archive_sink::make), arg("format"), arg("path"), arg("overwrite") = false)
        .def("subintegrations", &archive_sink::subintegrations, "Written so far.")
        .def("profile",
             &archive_sink::profile,
             unlocked(),
             "The dedispersed total intensity so far, in deviations of its noise. The port "
             "`profile` sends it as a PDU.")
        .def("phase_frequency",
             &archive_sink::phase_frequency,
             unlocked(),
             "The same in up to 128 bands.")
        .def("phase_time",
             &archive_sink::phase_time,
             unlocked(),
             "The same in up to 128 stretches of time.");
}

} // namespace gr::gpudsp::python
