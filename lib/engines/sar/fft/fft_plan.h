// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/sar/lines/line_pass.h"

#include <variant>

namespace gr::gpudsp::sar {

enum class normalisation : std::uint8_t { none, size, unitary };

//! As for kernel::fft.
struct fft_settings {
    using window = std::variant<std::vector<double>, std::string>;

    shape image{};
    axis_choice axes{};
    bool forward = true;
    bool is_real = false;
    bool is_double = false;
    window range_window{};
    window azimuth_window{};
    bool shift = false;
    normalisation normalise = normalisation::none;

    shape spectrum() const;
    shape input() const { return forward ? image : spectrum(); }
    shape output() const { return forward ? spectrum() : image; }
    //! Each row is transformed by itself.
    bool works_by_rows() const { return !axes.azimuth; }
};

//! The passes for a tile, or for a row if the settings work by rows.
std::vector<line_pass> fft_passes(const fft_settings& settings);

} // namespace gr::gpudsp::sar
