// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpudsp/stream_format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::gpudsp::dedisperse {

enum class product : std::uint8_t { intensity, stokes, coherence, voltages };

product product_named(const std::string& name);
const char* name_of(product kind);

//! What the user asks for. kernel::dedisperser documents each.
struct settings {
    stream_format input;
    std::vector<double> dms;
    int channels = 8;
    int decimation = 1;
    dedisperse::product product = product::intensity;
    std::int64_t fft_size = 0; //!< 0 to choose
    std::int64_t overlap = -1; //!< -1 to choose
    bool taper = true;
    int normalise_ffts = 0;
    double rm = 0;
    bool allows_half = false;

    //! A real band is half as wide as its rate, so two of its samples make one complex point.
    int instants_per_point() const { return input.is_complex ? 1 : 2; }
    std::int64_t instants_per_row() const
    {
        return std::int64_t{ channels } * decimation * instants_per_point();
    }

    //! Checks all that can be checked without the rate and frequencies, and gives the result's
    //! form.
    stream_format output_format() const;
};

constexpr std::int64_t max_fft_size = std::int64_t{ 1 } << 30;

} // namespace gr::gpudsp::dedisperse
