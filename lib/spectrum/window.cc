// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectrum/window.h"

#include "compute/arithmetic.h"
#include "samples/require.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace gr::gpudsp::welch {
namespace {

std::vector<double> cosine_window(const std::string& name, int size)
{
    static const std::map<std::string, std::vector<double>> harmonics{
        { "rectangular", { 1 } },
        { "hann", { 0.5, -0.5 } },
        { "hamming", { 0.54, -0.46 } },
        { "blackman", { 0.42, -0.5, 0.08 } },
        { "blackman-harris", { 0.35875, -0.48829, 0.14128, -0.01168 } },
        { "flat-top", { 0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368 } },
    };
    require(harmonics.count(name) > 0,
            "window '{}' is unknown; use rectangular, hann, hamming, blackman, blackman-harris or "
            "flat-top, or give its values",
            name);
    std::vector<double> values(size);
    double turns = 0;
    for (const double weight : harmonics.at(name)) {
        for (int i = 0; i < size; ++i) {
            values[i] += weight * std::cos(2 * compute::pi * turns * i / size);
        }
        ++turns;
    }
    return values;
}

} // namespace

std::vector<double> window_values(const window_choice& choice, int size)
{
    const auto* name = std::get_if<std::string>(&choice);
    std::vector<double> values =
        name != nullptr ? cosine_window(*name, size) : std::get<std::vector<double>>(choice);
    require(values.size() == static_cast<std::size_t>(size),
            "window has {} values and size is {}; give one for each sample of the FFT",
            values.size(),
            size);
    double largest = 0;
    for (int i = 0; i < size; ++i) {
        require(std::isfinite(values[i]), "window value {} is {}; give finite ones", i, values[i]);
        largest = std::max(largest, std::abs(values[i]));
    }
    require(largest > 0, "window is all zeros; give other values, or a name such as hann");
    for (double& value : values) {
        value /= largest;
    }
    return values;
}

} // namespace gr::gpudsp::welch
