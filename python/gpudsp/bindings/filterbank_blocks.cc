// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/aligner.h>
#include <gnuradio/gpudsp/channel_averager.h>
#include <gnuradio/gpudsp/cleaner.h>
#include <gnuradio/gpudsp/dm_transform.h>
#include <gnuradio/gpudsp/kernel/dm_transform.h>
#include <gnuradio/gpudsp/kurtosis.h>
#include <gnuradio/gpudsp/pulse_finder.h>
#include <gnuradio/gpudsp/pulse_search.h>

namespace gr::gpudsp::python {
namespace {

template <typename Block>
bound<Block> bind_stage(py::module& module, const char* name, const char* help)
{
    bound<Block> block(module, name, help);
    block.def("prepare",
              &Block::prepare,
              arg("input"),
              "The output's description. Raises now if the block cannot take such an input.");
    return block;
}

constexpr const char* blanked_help =
    "The share of the input that was blanked, once the run has ended.";

template <typename Block>
bound<Block> bind_finder(py::module& module, const char* name, const char* help)
{
    bound<Block> block = bind_stage<Block>(module, name, help);
    block.def("dms", &Block::dms, "After prepare(): the trial DMs.")
        .def("latency",
             &Block::latency,
             "After prepare(): the most input, in seconds, that follows a pulse before its "
             "candidate.")
        .def("dropped", &Block::dropped, "The weakest detections of floods, which had no room.")
        .def("flagged_fraction", &Block::flagged_fraction, blanked_help);
    return block;
}

void bind_search(py::module& module)
{
    bind_stage<cleaner>(
        module,
        "cleaner",
        R"(Scales spectra to noise of mean 0 and variance 1, and removes interference.

max_width: of the pulses that must survive, in seconds.
mask: channels to blank, from 0 in the stream's order.)")
        .def(py::init(&cleaner::make),
             arg("format"),
             arg("max_width") = 0.25,
             arg("mask") = std::vector<int>(),
             arg("device") = "auto")
        .def("flagged_fraction", &cleaner::flagged_fraction, blanked_help);

    bind_stage<dm_transform>(module,
                             "dm_transform",
                             R"(Dedisperses spectra into a time series at each of thousands of DMs.

dms: rising, as from trial_dms(). decimation: a power of two up to 512; 0 is the most that
    max_loss allows at every DM.
max_loss: the share of its S/N that a narrow pulse may lose, from 0.005 to 0.5.)")
        .def(py::init(&dm_transform::make),
             arg("format"),
             arg("dms"),
             arg("decimation") = 0,
             arg("max_loss") = 0.1,
             arg("device") = "auto");

    bind_finder<pulse_finder>(
        module,
        "pulse_finder",
        R"(Finds single pulses in dedispersed series, and gives one candidate for each.

threshold: the least S/N, 3 or more. max_width: of the widest pulse, in seconds.)")
        .def(py::init(&pulse_finder::make),
             arg("format"),
             arg("threshold") = 7.0,
             arg("max_width") = 0.25,
             arg("device") = "auto");

    bind_finder<pulse_search>(
        module,
        "pulse_search",
        R"(Searches spectra for dispersed pulses, and gives one candidate for each.

threshold: the least S/N, 3 or more. max_width: of the widest pulse, in seconds.
max_loss: the share of its S/N that a narrow pulse may lose, from 0.005 to 0.5. dm_step: 0 plans it.
clean: removes interference, and not only the baseline, the mask and lost samples.
mask: channels to blank, from 0 in the stream's order.
cutouts: candidates among so many strongest so far get pictures; -1 is all.
memory_limit: a search that takes more bytes is refused; 0 is what is free.)")
        .def(py::init(&pulse_search::make),
             arg("format"),
             arg("dm_min") = 0.0,
             arg("dm_max") = 1000.0,
             arg("threshold") = 7.0,
             arg("max_width") = 0.25,
             arg("max_loss") = 0.1,
             arg("dm_step") = 0.0,
             arg("clean") = true,
             arg("mask") = std::vector<int>(),
             arg("cutouts") = 30,
             arg("memory_limit") = 0,
             arg("device") = "auto");

    module.def("trial_dms",
               &kernel::trial_dms,
               arg("description"),
               arg("dm_min"),
               arg("dm_max"),
               arg("max_loss") = 0.1,
               "The DMs at which to search spectra so described.");
    module.def("coherent_dms",
               &kernel::coherent_dms,
               arg("format"),
               arg("description"),
               arg("dm_min"),
               arg("dm_max"),
               arg("channels") = 8,
               arg("decimation") = 1,
               arg("max_loss") = 0.1,
               "The DMs for a dedisperser of such voltages, when a search follows it.");
}

} // namespace

void bind_spectra(py::module& module)
{
    bind_search(module);
    bind_stage<aligner>(
        module,
        "aligner",
        R"(Shifts each channel of spectra to the top one, by the delay of each trial's DM.

dms: one for each trial, or any number for a stream of one; none takes them from the tags.
sum_channels: adds the channels up. device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&aligner::make),
             arg("format"),
             arg("dms") = std::vector<double>(),
             arg("sum_channels") = false,
             arg("device") = "auto")
        .def("set_dms",
             &aligner::set_dms,
             arg("dms"),
             "As many as before, from the next item. It cuts the stream as a retune does.");

    bind_stage<channel_averager>(
        module, "channel_averager", R"(Averages each run of `factor` neighbouring channels into one.

The factor must divide their number, and a run may not span a gap in the band. Align first, or the
delays within a run smear a pulse.)")
        .def(py::init(&channel_averager::make),
             arg("format"),
             arg("factor"),
             arg("device") = "auto");

    bind_stage<kurtosis>(
        module,
        "kurtosis",
        R"(Replaces interference in a dedisperser's spectra, found by spectral kurtosis.

window: spectra judged together, 64 to 2^20. sigma: the limits, as 1 to 8 normal deviations.
powers_averaged: the independent ones in each value; 0 takes it from the tags.
device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&kurtosis::make),
             arg("format"),
             arg("window") = 512,
             arg("sigma") = 4.0,
             arg("powers_averaged") = 0.0,
             arg("device") = "auto")
        .def("set_sigma", &kurtosis::set_sigma, arg("sigma"), "From the next window.")
        .def("flagged_fraction",
             &kurtosis::flagged_fraction,
             "The share of the data that was replaced, once the run has ended.")
        .def("flagged_fractions", &kurtosis::flagged_fractions, "The same as [DM][channel].");
}

} // namespace gr::gpudsp::python
