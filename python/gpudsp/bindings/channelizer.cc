// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/channelizer.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>

#include <algorithm>

namespace gr::gpudsp::python {
namespace {

using complex_array = py::array_t<std::complex<double>, py::array::c_style | py::array::forcecast>;

filter_taps taps_from(const complex_array& values)
{
    if (values.ndim() != 1) {
        throw py::value_error("taps has " + std::to_string(values.ndim()) +
                              " dimensions; give a flat list of numbers");
    }
    return filter_taps(
        std::vector<std::complex<double>>(values.data(), values.data() + values.size()));
}

//! Not an implicit conversion, which would turn the reason for a refusal into a type error.
filter_taps taps_of(const py::object& given)
{
    if (py::isinstance<filter_taps>(given)) {
        return given.cast<filter_taps>();
    }
    // Before they are copied, which for a mistaken array of samples takes gigabytes.
    const std::size_t count =
        py::isinstance<py::array>(given) ? given.cast<py::array>().size() : py::len_hint(given);
    if (count > filter_taps::most) {
        throw py::value_error("there are " + std::to_string(count) + " taps; give at most " +
                              std::to_string(filter_taps::most));
    }
    return taps_from(complex_array(given));
}

std::optional<filter_taps> optional_taps_of(const py::object& given)
{
    return given.is_none() ? std::nullopt : std::optional(taps_of(given));
}

//! Real, if they all are.
py::object as_array(const std::vector<std::complex<double>>& taps)
{
    const complex_array array(static_cast<py::ssize_t>(taps.size()), taps.data());
    const bool real =
        std::all_of(taps.begin(), taps.end(), [](auto tap) { return tap.imag() == 0; });
    return real ? array.attr("real").attr("copy")() : py::object(array);
}

void bind_channel(py::module& module)
{
    py::class_<filter_taps>(
        module,
        "filter_taps",
        "Up to 2^20 + 1 taps, real or complex. Make one, and give it to many channels.")
        .def(py::init(&taps_of), arg("values"))
        .def(
            "values",
            [](const filter_taps& taps) { return as_array(taps.values()); },
            "The taps, as an array.")
        .def("__len__", [](const filter_taps& taps) { return taps.values().size(); });

    py::class_<channel>(
        module, "channel", R"(One receiver of a channelizer. Frequencies and rates are in Hz.

frequency: the absolute middle of the passband, within half the input's rate of its 0 Hz.
rate: output samples a second, up to 16 times the input's. It must be set.
bandwidth: the whole flat passband; 0 is 0.9 of what the output holds without aliases. A real output
    holds twice the distance from `offset` to the nearer of 0 and half its rate.
transition: from each edge to the stop band. 0 is the widest that keeps aliases out of the passband,
    but from 1/20 to 1/4 of the bandwidth.
attenuation: of the stop band, 20 to 140 dB. The passband's ripple is about as small.
taps: a low-pass filter at the input's rate, used as it is, in place of those three.
analytic: doubles a real input, so that a cosine of amplitude A gives A.
real: puts out the real part alone. muted: puts out zeros.
offset: where the frequency lies in the output; by default 0, or rate / 4 if it is real.)")
        .def(py::init([](double frequency,
                         double rate,
                         double bandwidth,
                         double transition,
                         double attenuation,
                         const py::object& taps,
                         bool analytic,
                         bool real,
                         std::optional<double> offset,
                         bool muted) {
                 return channel{ frequency,  rate,        bandwidth,
                                 transition, attenuation, optional_taps_of(taps),
                                 analytic,   real,        offset,
                                 muted };
             }),
             arg("frequency") = 0.0,
             arg("rate") = 0.0,
             arg("bandwidth") = 0.0,
             arg("transition") = 0.0,
             arg("attenuation") = channel::default_attenuation,
             arg("taps") = py::none(),
             arg("analytic") = false,
             arg("real") = false,
             arg("offset") = py::none(),
             arg("muted") = false)
        .def_readwrite("frequency", &channel::frequency)
        .def_readwrite("rate", &channel::rate)
        .def_readwrite("bandwidth", &channel::bandwidth)
        .def_readwrite("transition", &channel::transition)
        .def_readwrite("attenuation", &channel::attenuation)
        .def_property(
            "taps",
            [](const channel& one) { return one.taps; },
            [](channel& one, const py::object& taps) { one.taps = optional_taps_of(taps); })
        .def_readwrite("analytic", &channel::analytic)
        .def_readwrite("real", &channel::real)
        .def_readwrite("offset", &channel::offset)
        .def_readwrite("muted", &channel::muted)
        .def("__repr__", [](const channel& one) {
            return py::str("channel(frequency={}, rate={}, bandwidth={})")
                .format(one.frequency, one.rate, one.bandwidth);
        });

    module.attr("_most_channels") = channel::most;
    module.attr("_most_taps") = filter_taps::most;
    module.def("uniform_grid",
               &uniform_grid,
               arg("first"),
               arg("spacing"),
               arg("count"),
               "So many copies of a channel, each `spacing` Hz above the one before.");
    module.def("channel_list",
               &channel_list,
               arg("frequencies"),
               arg("rates") = std::vector<double>(),
               arg("bandwidths") = std::vector<double>(),
               arg("like") = channel(),
               "A copy of `like` at each frequency. Rates and bandwidths: one for each, one for "
               "all, or none.");
}

void def_setters(bound<channelizer>& block)
{
    const auto at = arg("at") = channelizer::at_once;
    const auto transition = arg("transition") = 0.0;
    const auto attenuation = arg("attenuation") = channel::default_attenuation;
    block
        .def("set_frequency",
             &channelizer::set_frequency,
             arg("index"),
             arg("frequency"),
             at,
             unlocked(),
             "Retunes a channel.")
        .def("set_filter",
             &channelizer::set_filter,
             arg("index"),
             arg("bandwidth"),
             transition,
             attenuation,
             at,
             unlocked(),
             "Designs a new filter, with the delay of the channel's first. It must fit in twice "
             "that.")
        .def(
            "set_taps",
            [](channelizer& self, int index, const py::object& taps, std::int64_t item) {
                const filter_taps given = taps_of(taps);
                const py::gil_scoped_release released;
                self.set_taps(index, given, item);
            },
            arg("index"),
            arg("taps"),
            at,
            "Gives a channel new taps: at most overlap() + 1, as they are. Pad them to keep the "
            "delay, and so the phase.")
        .def("set_muted",
             &channelizer::set_muted,
             arg("index"),
             arg("muted"),
             at,
             unlocked(),
             "Mutes or unmutes a channel. Its oscillator runs on.")
        .def("set_center_freq",
             &channelizer::set_center_freq,
             arg("center_freq"),
             at,
             unlocked(),
             "Tells of a retuned radio. Channels keep their frequencies.")
        .def("set_frequencies",
             &channelizer::set_frequencies,
             arg("frequencies"),
             at,
             unlocked(),
             "Retunes every channel.")
        .def("set_bandwidths",
             &channelizer::set_bandwidths,
             arg("bandwidths"),
             transition,
             attenuation,
             at,
             unlocked(),
             "Designs every filter anew: one bandwidth for each channel, or one for all.")
        .def("set_muted_channels",
             &channelizer::set_muted_channels,
             arg("indices"),
             at,
             unlocked(),
             "Mutes these channels, and unmutes all others.");
}

} // namespace

void bind_channelizer(py::module& module)
{
    bind_channel(module);
    bound<channelizer> block(
        module,
        "channelizer",
        R"(Many freely tuned receivers from one wide stream, with one forward FFT.

format: real or complex, in any encoding. channels: 1 to 4096 of gpudsp.channel.
sample_rate: in Hz; 0 takes it from the tags. center_freq: None follows the tags, and then a channel
    outside the band is found only when the input is described.
vector_output: one port of vectors, for channels that agree in rate, delay and being real.
latency: the longest wait of a real-time sample, beside the filter's delay; 0 sets no bound.
fft_size: 0 is at least four times the longest filter, unless `latency` forbids.
max_taps: leaves room for later filters of so many taps. Designed ones are centred in it, so it adds
    delay.
device: auto, cpu, cuda or cuda:N.

The message port `control` takes a dictionary with any of the keys chan, freq, bandwidth,
transition, attenuation, taps, mute, center_freq and at. In the setters, an `index` of -1 is every
channel, and `at` is the input item from which the change applies, by default now.)");
    block
        .def(py::init(&channelizer::make),
             arg("format"),
             arg("channels"),
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("vector_output") = false,
             arg("latency") = 0.0,
             arg("fft_size") = 0,
             arg("max_taps") = 0,
             arg("device") = "auto")
        .def("prepare",
             &channelizer::prepare,
             arg("input"),
             unlocked(),
             "Plans and checks now, so that a fault is raised. Returns each port's description.")
        .def("channels", &channelizer::channels, unlocked(), "The channels as they are now.")
        .def(
            "taps",
            [](const channelizer& self, int index) { return as_array(self.taps(index)); },
            arg("index"),
            "A channel's filter. For a rate of L / D of the input's, it is at L times the input's "
            "rate.")
        .def("delay",
             &channelizer::delay,
             arg("index"),
             unlocked(),
             "That filter's delay, in seconds.")
        .def("fft_size", &channelizer::fft_size, "The size of the forward FFT.")
        .def("overlap",
             &channelizer::overlap,
             "Input samples that each FFT shares with the one before.");
    def_setters(block);
}

} // namespace gr::gpudsp::python
