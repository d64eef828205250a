// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/sar/fft/fft_plan.h"

#include "core/compute/named_window.h"
#include "core/samples/require.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::sar {
namespace {

bool is_given(const fft_settings::window& window)
{
    return std::visit([](const auto& choice) { return !choice.empty(); }, window);
}

line_pass::table window_weights(const fft_settings& settings, const line_pass& pass)
{
    const auto& window = pass.across ? settings.azimuth_window : settings.range_window;
    if (!is_given(window)) {
        return {};
    }
    const char* axis = pass.across ? "azimuth" : "range";
    const auto* name = std::get_if<std::string>(&window);
    const std::vector<double> values = name != nullptr
                                           ? compute::named_window(*name, pass.input_length())
                                           : std::get<std::vector<double>>(window);
    require(values.size() == static_cast<std::size_t>(pass.input_length()),
            "{}_window has {} values; give {}, one for each {} of the input",
            axis,
            values.size(),
            pass.input_length(),
            pass.across ? "row" : "column");
    for (const double value : values) {
        require(std::isfinite(value), "{}_window holds {}; give finite values", axis, value);
    }
    return { values.begin(), values.end() };
}

//! A pass over tiles whose lines along the axis have all their points in `full`.
line_pass pass_along(const fft_settings& settings, bool across, shape full, bool halved)
{
    line_pass pass = line_pass::along(across, full, settings.is_double);
    pass.way = settings.forward ? compute::direction::forward : compute::direction::inverse;
    if (halved) {
        pass.kind = settings.forward ? line_kind::from_real : line_kind::to_real;
    } else if (settings.shift) {
        (settings.forward ? pass.output_turn : pass.input_turn) = pass.length / 2;
    }
    if (settings.normalise != normalisation::none) {
        pass.scale =
            1 / (settings.normalise == normalisation::size ? pass.length : std::sqrt(pass.length));
    }
    pass.weights = window_weights(settings, pass);
    return pass;
}

bool changes_nothing(const line_pass& pass)
{
    return pass.length == 1 && pass.kind == line_kind::complex && pass.weights.empty();
}

} // namespace

shape fft_settings::spectrum() const
{
    if (!is_real) {
        return image;
    }
    return axes.range ? shape{ image.rows, image.cols / 2 + 1 }
                      : shape{ image.rows / 2 + 1, image.cols };
}

std::vector<line_pass> fft_passes(const fft_settings& settings)
{
    const auto [azimuth, range] = settings.axes;
    require(range || !is_given(settings.range_window),
            "range_window is given, but only azimuth is transformed; give azimuth_window");
    require(azimuth || !is_given(settings.azimuth_window),
            "azimuth_window is given, but only range is transformed; give range_window");
    require(!settings.shift || !settings.is_real || (azimuth && range && settings.image.rows > 1),
            "a real image's spectrum has no negative frequencies along this axis; turn shift off");

    std::vector<line_pass> passes;
    if (range) {
        const shape unit{ settings.works_by_rows() ? 1 : settings.image.rows, settings.image.cols };
        passes.push_back(pass_along(settings, false, unit, settings.is_real));
    }
    if (azimuth) {
        const shape full{ settings.image.rows, settings.spectrum().cols };
        passes.push_back(pass_along(settings, true, full, settings.is_real && !range));
    }
    if (settings.is_real && !settings.forward) {
        std::reverse(passes.begin(), passes.end());
    }
    passes.erase(std::remove_if(passes.begin(), passes.end(), changes_nothing), passes.end());
    return passes;
}

} // namespace gr::gpudsp::sar
