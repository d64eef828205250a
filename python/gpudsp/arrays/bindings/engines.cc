// SPDX-License-Identifier: GPL-3.0-or-later
// The engine contract, once, and each engine's settings.
#include "native.h"

#include "engine_runner.h"

#include <gnuradio/gpudsp/kernel/aligner.h>
#include <gnuradio/gpudsp/kernel/channel_averager.h>
#include <gnuradio/gpudsp/kernel/channelizer.h>
#include <gnuradio/gpudsp/kernel/cleaner.h>
#include <gnuradio/gpudsp/kernel/dedisperser.h>
#include <gnuradio/gpudsp/kernel/deramp.h>
#include <gnuradio/gpudsp/kernel/dm_transform.h>
#include <gnuradio/gpudsp/kernel/fft.h>
#include <gnuradio/gpudsp/kernel/flatten.h>
#include <gnuradio/gpudsp/kernel/folder.h>
#include <gnuradio/gpudsp/kernel/goldstein_filter.h>
#include <gnuradio/gpudsp/kernel/interferogram.h>
#include <gnuradio/gpudsp/kernel/kurtosis.h>
#include <gnuradio/gpudsp/kernel/offset_tracker.h>
#include <gnuradio/gpudsp/kernel/pulse_finder.h>
#include <gnuradio/gpudsp/kernel/pulse_search.h>
#include <gnuradio/gpudsp/kernel/receiver_bank.h>
#include <gnuradio/gpudsp/kernel/requantiser.h>
#include <gnuradio/gpudsp/kernel/reramp.h>
#include <gnuradio/gpudsp/kernel/resampler.h>
#include <gnuradio/gpudsp/kernel/sparse_fft.h>
#include <gnuradio/gpudsp/kernel/spectrum.h>
#include <gnuradio/gpudsp/kernel/tone_finder.h>
#include <gnuradio/gpudsp/kernel/unpacker.h>
#include <gnuradio/gpudsp/kernel/upsample.h>

#include "../../bindings/offset_field.h"
#include "../../bindings/per_axis.h"

#include <pybind11/complex.h>
#include <pybind11/numpy.h>

#include <sstream>

namespace gr::gpudsp::python {
namespace {

using unlocked = py::call_guard<py::gil_scoped_release>;

template <typename Value>
void read(const py::dict& given, const std::string& name, Value& value)
{
    const py::object found = given[name.c_str()];
    try {
        value = found.cast<Value>();
    } catch (const std::runtime_error&) {
        throw py::type_error(py::str("{} is {:.60}, which is of the wrong type or too large")
                                 .format(name, py::repr(found))
                                 .cast<std::string>());
    }
}

//! `names` has one word for each field.
template <typename... Values>
void read_all(const py::dict& given, const char* names, Values&... fields)
{
    std::istringstream words(names);
    std::string name;
    ((words >> name, read(given, name.substr(0, name.find(',')), fields)), ...);
}

template <typename Kernel>
kernel::engine::sptr
make(const typename Kernel::settings& asked, const kernel::placement& where, bool /*keeps_marks*/)
{
    return Kernel::make(asked, where);
}

template <>
kernel::engine::sptr make<kernel::deramp>(const kernel::deramp::settings& asked,
                                          const kernel::placement& where,
                                          bool keeps_marks)
{
    const kernel::deramp::sptr made = kernel::deramp::make(asked, where);
    made->mark_every_tile(keeps_marks);
    return made;
}

template <typename Kernel>
std::unique_ptr<engine_runner>
runner_of(const typename Kernel::settings& asked, const py::dict& given, int gpu)
{
    bool keeps_marks = false;
    read(given, "return_marks", keeps_marks);
    const py::gil_scoped_release released;
    return std::make_unique<engine_runner>(
        compute::device{ gpu }, keeps_marks, [&](const auto& where) {
            return make<Kernel>(asked, where, keeps_marks);
        });
}

// Defines NAME(settings, gpu). It must list all the fields of the engine's settings, in order.
#define GPUDSP_ENGINE(NAME, ...)                                                                   \
    module.def(#NAME, [](const py::dict& given, int gpu) {                                         \
        kernel::NAME::settings asked{};                                                            \
        auto& [__VA_ARGS__] = asked;                                                               \
        read_all(given, #__VA_ARGS__, __VA_ARGS__);                                                \
        return runner_of<kernel::NAME>(asked, given, gpu);                                         \
    })

void bind_settings(py::module& module)
{
    // clang-format off
    GPUDSP_ENGINE(aligner, format, dms, sum_channels);
    GPUDSP_ENGINE(channel_averager, format, factor);
    GPUDSP_ENGINE(channelizer, format, channels, center_freq, vector_output, latency, fft_size, max_taps);
    GPUDSP_ENGINE(cleaner, format, max_width, mask);
    GPUDSP_ENGINE(dedisperser, format, dms, channels, decimation, product, fft_size, overlap, taper,
                  normalise_ffts, memory_limit, rm, precision);
    GPUDSP_ENGINE(deramp, rows, cols, method, axes, slopes, chirp);
    GPUDSP_ENGINE(dm_transform, format, dms, decimation, max_loss);
    GPUDSP_ENGINE(fft, rows, cols, axes, forward, sample_type, range_window, azimuth_window, shift,
                  normalise, vectors);
    GPUDSP_ENGINE(flatten, rows, cols);
    GPUDSP_ENGINE(folder, format, predictor, bins, subint, cut);
    GPUDSP_ENGINE(goldstein_filter, rows, cols, alpha, patch);
    GPUDSP_ENGINE(interferogram, rows, cols, looks, oversample);
    GPUDSP_ENGINE(kurtosis, format, window, sigma, powers_averaged);
    GPUDSP_ENGINE(offset_tracker, rows, cols, window, search, step, deramp, min_peak);
    GPUDSP_ENGINE(pulse_finder, format, threshold, max_width);
    GPUDSP_ENGINE(pulse_search, format, dm_min, dm_max, threshold, max_width, max_loss, dm_step, clean,
                  mask, cutouts, memory_limit);
    GPUDSP_ENGINE(receiver_bank, format, receivers, spare, stereo, lookahead, latency);
    GPUDSP_ENGINE(requantiser, format, bits, scaling, interval, memory_limit);
    GPUDSP_ENGINE(reramp, rows, cols);
    GPUDSP_ENGINE(resampler, rows, cols, offsets, output_rows, output_cols, burst_rows, doppler, chirp);
    GPUDSP_ENGINE(sparse_fft, size, k, method, max_unexplained, sample_type, precision, seed, tuning,
                  reads_whole_frame);
    GPUDSP_ENGINE(spectrum, format, size, averages, window, overlap, scale, decibels, channel);
    GPUDSP_ENGINE(tone_finder, format, size, max_tones, method, threshold_db, max_unexplained,
                  display_points, seed, consecutive, reads_whole_frame);
    GPUDSP_ENGINE(unpacker, format, gain);
    GPUDSP_ENGINE(upsample, rows, cols, row_factor, col_factor, sample_type, shift, multiplier, nyquist);
    // clang-format on
}

template <typename Value>
py::array_t<Value> as_array(const std::vector<Value>& values)
{
    return py::array_t<Value>(static_cast<py::ssize_t>(values.size()), values.data());
}

//! The name of each mark's class in marks.py, and its fields after the first.
struct mark_fields {
    py::tuple operator()(const kernel::phase_ramp& ramp) const
    {
        return py::make_tuple("Ramp", ramp.azimuth, ramp.range, ramp.phase, ramp.valid, ramp.chirp);
    }
    py::tuple operator()(const kernel::level_scales& scales) const
    {
        return py::make_tuple(
            "Scales", as_array(scales.mean), as_array(scales.sigma), scales.instant);
    }
    py::tuple operator()(const kernel::clipped_values& clipped) const
    {
        return py::make_tuple("Clipped", as_array(clipped.places), as_array(clipped.values));
    }
    py::tuple operator()(const kernel::frame_result& frame) const
    {
        return py::make_tuple("Frame",
                              frame.method,
                              frame.unexplained,
                              frame.not_finite,
                              frame.time,
                              frame.tones_in_all,
                              as_array(frame.drifts));
    }
    py::tuple operator()(const kernel::trial_end& end) const
    {
        return py::make_tuple("TrialEnd", end.trial);
    }
    py::tuple operator()(const kernel::flagged_span& span) const
    {
        return py::make_tuple("Flagged", span.items, py::tuple(py::cast(span.series)));
    }
    py::tuple operator()(const kernel::subintegration& folded) const
    {
        return py::make_tuple("Subintegration", folded.epoch, folded.period, folded.seconds);
    }
    //! An array has one description, and no engine marks its output as lost.
    template <typename Other>
    py::tuple operator()(const Other& /*other*/) const
    {
        return py::tuple();
    }
};

py::list take_marks(engine_runner& self)
{
    py::list found;
    for (const kernel::mark& marked : self.take_marks()) {
        if (const py::tuple fields = std::visit(mark_fields(), marked.what); !fields.empty()) {
            found.append(py::make_tuple(marked.item, fields));
        }
    }
    return found;
}

py::list take_squelch_changes(engine_runner& self)
{
    using kind = kernel::receiver_bank::event::kind;
    py::list found;
    for (const auto& one : self.engine<kernel::receiver_bank>().take_events()) {
        if (one.what == kind::opened || one.what == kind::closed) {
            found.append(
                py::make_tuple(one.row, one.index, one.heard.open, one.heard.level, one.heard.snr));
        }
    }
    return found;
}

py::tuple run(engine_runner& self,
              const std::vector<array>& inputs,
              const std::vector<array>& outputs,
              bool last)
{
    std::vector<std::size_t> written;
    {
        const py::gil_scoped_release released;
        written = self.run(inputs, outputs, last);
    }
    return py::make_tuple(written, self.take_warnings());
}

//! A whole stream into new arrays, in one call: Python's steps would add a tenth to a sparse FFT.
py::cpp_function repeater(engine_runner& self,
                          const stream_description& input,
                          const std::vector<std::pair<std::string, extents>>& results)
{
    std::vector<std::pair<DLDataType, extents>> kinds;
    kinds.reserve(results.size());
    for (const auto& [type, shape] : results) {
        kinds.emplace_back(type_named(type), shape);
    }
    return [&self, input, kinds](const array& x) {
        std::vector<array> made;
        made.reserve(kinds.size());
        {
            const py::gil_scoped_release released;
            const device_scope scope(x.where); // so that the context is changed only once
            for (const auto& [type, shape] : kinds) {
                made.push_back(array::empty(x.where, type, shape));
            }
            self.begin(input);
            self.run({ x }, made, true);
        }
        return std::pair(std::move(made), self.take_warnings());
    };
}

//! Equal for equal channels. Taps count by their address, which an engine that has them keeps.
py::bytes key_of(const std::vector<const channel*>& channels)
{
    std::string key;
    const auto add = [&](const auto&... values) {
        (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
    };
    for (const channel* one : channels) {
        if (one == nullptr) {
            throw py::type_error("a channel is None; give a list of gpudsp.channel");
        }
        const auto& [frequency,
                     rate,
                     bandwidth,
                     transition,
                     attenuation,
                     taps,
                     analytic,
                     real,
                     offset,
                     muted] = *one;
        add(frequency, rate, bandwidth, transition, attenuation, analytic, real, muted);
        add(offset.has_value(),
            offset.value_or(0),
            reinterpret_cast<std::uintptr_t>(taps ? &taps->values() : nullptr));
    }
    return key;
}

} // namespace

void bind_engines(py::module& module)
{
    using self = engine_runner;
    py::class_<self>(module, "Engine")
        .def("begin", &self::begin, unlocked())
        .def("rooms", &self::rooms)
        .def("run", run)
        .def("repeater", repeater) // which must not outlast the engine
        .def("descriptions", &self::descriptions)
        .def("take_marks", take_marks)
        .def("input_formats", [](const self& one) { return one.engine().input_formats(); })
        .def("output_formats", [](const self& one) { return one.engine().output_formats(); })
        .def("add_lost",
             [](self& one,
                std::uint64_t item,
                std::uint64_t items,
                int first,
                int channels,
                int polarisation) {
                 return one.add_mark(
                     { 0, item, kernel::lost_span{ items, first, channels, polarisation } });
             })
        .def("add_flagged",
             [](self& one,
                std::uint64_t item,
                std::uint64_t items,
                const std::vector<std::uint32_t>& series) {
                 return one.add_mark({ 0, item, kernel::flagged_span{ items, series } });
             })
        .def("add_ramp",
             [](self& one,
                std::uint64_t item,
                double azimuth,
                double range,
                double phase,
                bool valid,
                double chirp) {
                 return one.add_mark(
                     { 0, item, kernel::phase_ramp{ azimuth, range, phase, valid, chirp } });
             })
        .def("take_squelch_changes", take_squelch_changes)
        .def("receiver_status",
             [](const self& one) { return one.engine<kernel::receiver_bank>().status(); })
        .def("output_shape",
             [](const self& one) {
                 const auto& images = one.engine<kernel::image_engine>();
                 return std::pair(images.output_rows(), images.output_cols());
             })
        .def("upsampled",
             [](const self& one,
                double azimuth,
                double range,
                double phase,
                bool valid,
                double chirp) {
                 const auto ramp = one.engine<kernel::upsample>().upsampled(
                     { azimuth, range, phase, valid, chirp });
                 return std::tuple(ramp.azimuth, ramp.range, ramp.phase, ramp.valid, ramp.chirp);
             })
        .def("flagged_fractions", [](const self& one) {
            return as_array(one.engine<kernel::kurtosis>().flagged_fractions());
        });
    bind_settings(module);

    module.def("key_of", key_of);
    module.def("copy_of", [](stream_description description) { return description; });
    module.def("centre_band", &stream_description::centre_band);
}

} // namespace gr::gpudsp::python
