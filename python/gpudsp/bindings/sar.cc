// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "offset_field.h"
#include "per_axis.h"

#include <gnuradio/gpudsp/deramp.h>
#include <gnuradio/gpudsp/fft.h>
#include <gnuradio/gpudsp/flatten.h>
#include <gnuradio/gpudsp/goldstein_filter.h>
#include <gnuradio/gpudsp/interferogram.h>
#include <gnuradio/gpudsp/offset_tracker.h>
#include <gnuradio/gpudsp/reramp.h>
#include <gnuradio/gpudsp/resampler.h>
#include <gnuradio/gpudsp/upsample.h>

#include <pybind11/numpy.h>

namespace gr::gpudsp::python {
namespace {

using spectrum_array = py::array_t<std::complex<double>, py::array::c_style | py::array::forcecast>;

std::vector<std::complex<double>>
multiplier_values(const std::optional<spectrum_array>& array, std::int64_t rows, std::int64_t cols)
{
    if (!array) {
        return {};
    }
    if (array->ndim() > 1 && (array->ndim() > 2 || array->shape(1) != cols)) {
        throw std::invalid_argument("multiplier has the wrong shape; give (" +
                                    std::to_string(cols) + ",) or (" + std::to_string(rows) + ", " +
                                    std::to_string(cols) + ")");
    }
    return { array->data(), array->data() + array->size() };
}

void bind_fft(py::module& module)
{
    bound_image<fft>(module,
                     "fft",
                     R"(FFTs of a stream of tiles or images, each of rows x cols pixels.

axes: range (along each row), azimuth (along each column) or both.
forward: False takes spectra back to tiles. The shape is always the image's.
sample_type: of the image, not its spectrum: cf32, cf64, rf32 or rf64. A real image has bins 0 to
n / 2 along range (along azimuth, if that is the only axis), as in numpy.fft.rfft2.
range_window, azimuth_window: multiply the input: a value for each column or row, or a name as for
    spectrum.
shift: the spectrum has DC in the middle. normalise: none, size (1 / n) or unitary (1 / sqrt n).
vectors: an item is a row, as for fft_vcc, and not a pixel. device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&fft::make),
             arg("rows"),
             arg("cols"),
             arg("axes") = "both",
             arg("forward") = true,
             arg("sample_type") = "cf32",
             arg("range_window") = py::tuple(),
             arg("azimuth_window") = py::tuple(),
             arg("shift") = false,
             arg("normalise") = "none",
             arg("vectors") = false,
             arg("device") = "auto")
        .def("input_format", &fft::input_format, "The format that it takes.");
}

void bind_ramps(py::module& module)
{
    bound_image<deramp>(
        module,
        "deramp",
        R"(Takes the phase ramp out of each rows x cols tile of a stream of complex floats.

method: quadratic (estimates each tile's slopes and azimuth chirp), linear (its slopes alone, which
    is faster), supplied, magnitude (puts that out as a complex number) or none (puts out the input).
slopes: (azimuth, range) for `supplied`, in radians a pixel, which may pass pi.
chirp: for `supplied`; what the azimuth slope grows by in a row. axes: azimuth, range or both.
tags: puts gpudsp_slopes on each tile's first pixel, for reramp. Small tiles are much faster
without. The message port `slopes` gives the same. device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&deramp::make),
             arg("rows"),
             arg("cols"),
             arg("method") = "quadratic",
             arg("axes") = "both",
             arg("slopes") = py::none(),
             arg("tags") = true,
             arg("device") = "auto",
             arg("chirp") = 0.0)
        .def("slopes", &deramp::slopes, "The latest tile's (azimuth, range), or None.");

    bound_image<reramp>(module,
                        "reramp",
                        R"(Puts back the ramps that deramp took out, from its gpudsp_slopes tags.

rows, cols: of a tile as it arrives here, after any upsampling.)")
        .def(py::init(&reramp::make), arg("rows"), arg("cols"), arg("device") = "auto");
}

void bind_upsample(py::module& module)
{
    bound_image<upsample>(module,
                          "upsample",
                          R"(Interpolates each rows x cols tile, as scipy.signal.resample does.

row_factor, col_factor: whole numbers. sample_type: cf32 or cf64.
shift: (azimuth, range); moves the picture toward later rows and columns, in input pixels. To undo
    an offset, give its negative.
multiplier: of the input's spectrum, with DC first: of shape (cols,) for range, or (rows, cols).
nyquist: that bin is split between both sides (as SciPy) or negative (as ISCE).
device: auto, cpu, cuda or cuda:N.)")
        .def(py::init([](std::int64_t rows,
                         std::int64_t cols,
                         int row_factor,
                         int col_factor,
                         const std::string& sample_type,
                         per_axis<double> shift,
                         const std::optional<spectrum_array>& multiplier,
                         const std::string& nyquist,
                         const std::string& device) {
                 return upsample::make(rows,
                                       cols,
                                       row_factor,
                                       col_factor,
                                       sample_type,
                                       shift,
                                       multiplier_values(multiplier, rows, cols),
                                       nyquist,
                                       device);
             }),
             arg("rows"),
             arg("cols"),
             arg("row_factor"),
             arg("col_factor"),
             arg("sample_type") = "cf32",
             arg("shift") = per_axis<double>(),
             arg("multiplier") = py::none(),
             arg("nyquist") = "split",
             arg("device") = "auto");
}

void bind_pairs(py::module& module)
{
    bound_image<offset_tracker>(
        module,
        "offset_tracker",
        R"(Finds where each window of a reference image lies in a secondary one.

The inputs are the two images, each of rows x cols complex floats. An output item is seven floats:
row, col, azimuth_offset, range_offset, peak, snr, valid.
window (8 to 1024), search (1 to 1024), step: in pixels; one number, or (azimuth, range). It finds
    up to search - 0.5 each way.
deramp: False for images with their spectra centred on 0.
min_peak: the least correlation that is valid; by default 5.5 / sqrt(pixels in a window).)")
        .def(py::init(&offset_tracker::make),
             arg("rows"),
             arg("cols"),
             arg("window") = 64,
             arg("search") = 8,
             arg("step") = 64,
             arg("deramp") = true,
             arg("min_peak") = py::none(),
             arg("device") = "auto");

    bound_image<interferogram>(module,
                               "interferogram",
                               R"(The multilooked interferogram and coherence of two images.

The inputs are the co-registered reference and secondary, each of rows x cols complex floats.
Output 0 is the mean of reference x conj(secondary) in each cell; output 1, the coherence, is
optional. looks: one number, or (azimuth, range). oversample: the factor in range, 1 to 16.)")
        .def(py::init(&interferogram::make),
             arg("rows"),
             arg("cols"),
             arg("looks") = 1,
             arg("oversample") = 2,
             arg("device") = "auto")
        .def("coherence_format", &interferogram::coherence_format, "The format of output 1.");
}

void bind_corrections(py::module& module)
{
    bound_image<resampler>(
        module,
        "resampler",
        R"(Puts a secondary image of rows x cols complex floats on a reference's grid, and keeps its phase.

offsets: position in the secondary less that in the reference: (azimuth, range), or an array
[rows, cols, 2] of nodes that are evenly spaced from the output's first pixel to its last.
output_rows, output_cols: 0 is the input's. burst_rows: of a TOPS swath; 0 if blank rows part its bursts.
doppler: the centroid in the middle of a burst, in radians a pixel, which may pass pi.
chirp: what that grows by in a row. Both are estimated unless they are given.)")
        .def(py::init(&resampler::make),
             arg("rows"),
             arg("cols"),
             arg("offsets"),
             arg("output_rows") = 0,
             arg("output_cols") = 0,
             arg("burst_rows") = 0,
             arg("doppler") = py::none(),
             arg("chirp") = py::none(),
             arg("device") = "auto");

    bound_image<flatten>(module,
                         "flatten",
                         R"(Turns a secondary image so that a known phase leaves its interferogram.

The inputs are rows x cols complex floats, and as many floats of phase in radians. The output is
secondary x exp(i phase).)")
        .def(py::init(&flatten::make), arg("rows"), arg("cols"), arg("device") = "auto");

    bound_image<goldstein_filter>(
        module,
        "goldstein_filter",
        R"(Lowers the phase noise of an interferogram of rows x cols complex floats.

alpha: from 0, which changes nothing, to 1. patch: the side of its FFTs: 8, 16, 32 or 64.)")
        .def(py::init(&goldstein_filter::make),
             arg("rows"),
             arg("cols"),
             arg("alpha") = 0.5,
             arg("patch") = 32,
             arg("device") = "auto");
}

} // namespace

void bind_sar(py::module& module)
{
    bind_fft(module);
    bind_ramps(module);
    bind_upsample(module);
    bind_pairs(module);
    bind_corrections(module);
}

} // namespace gr::gpudsp::python
