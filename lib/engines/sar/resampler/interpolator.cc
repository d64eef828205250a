// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/sar/resampler/interpolator.h"

#include "core/compute/steps.h"
#include "core/samples/require.h"
#include "engines/sar/sinc.h"

#include <algorithm>

namespace gr::gpudsp::sar {
namespace {

void check_field(const offset_field& field, shape output)
{
    constexpr double farthest = 1 << 24;
    require(
        field.rows >= 1 && field.cols >= 1 && field.rows <= output.rows &&
            field.cols <= output.cols &&
            static_cast<std::int64_t>(field.values.size()) == 2 * field.rows * field.cols,
        "offsets has {} numbers on {} rows of {} nodes; give an azimuth and a range for each of "
        "1 x 1 to {} x {}, which is the output's shape",
        field.values.size(),
        field.rows,
        field.cols,
        output.rows,
        output.cols);
    for (const double value : field.values) {
        require(std::abs(value) <= farthest,
                "offsets holds {}; give finite numbers of pixels, up to {}",
                value,
                farthest);
    }
}

std::vector<float> sinc_table()
{
    // A sum of 1 would raise the power of a full band, which these keep.
    constexpr double beta = 3;
    std::vector<float> table;
    for (int step = 0; step <= sinc_fractions; ++step) {
        const std::vector<double> weights =
            windowed_sinc(sinc_taps, beta, sinc_lead + static_cast<double>(step) / sinc_fractions);
        table.insert(table.end(), weights.begin(), weights.end());
    }
    return table;
}

double nodes_per_pixel(std::int64_t nodes, std::int64_t pixels)
{
    return nodes > 1 ? static_cast<double>(nodes - 1) / static_cast<double>(pixels - 1) : 0;
}

//! Linearly, at a place that counts nodes.
double between_nodes(const std::vector<double>& values, double place)
{
    const auto before = std::min(static_cast<std::size_t>(place), values.size() - 1);
    const double next = values[std::min(before + 1, values.size() - 1)];
    return values[before] + (next - values[before]) * (place - static_cast<double>(before));
}

} // namespace

interpolator::interpolator(compute::queue& on, const offset_field& field, shape input, shape output)
    : d_queue(on), d_input(input), d_output(output)
{
    check_field(field, output);
    const double* middle = &field.values[2 * (field.rows / 2 * field.cols + field.cols / 2)];
    const extent whole{ static_cast<int>(middle[0]), static_cast<int>(middle[1]) };
    std::vector<pixel> nodes;
    nodes.reserve(field.values.size() / 2);
    d_lowest.assign(field.rows, INFINITY);
    d_highest.assign(field.rows, -INFINITY);
    for (std::size_t i = 0; i < field.values.size(); i += 2) {
        const std::size_t row = i / 2 / field.cols;
        nodes.push_back({ static_cast<float>(field.values[i] - whole.rows),
                          static_cast<float>(field.values[i + 1] - whole.cols) });
        d_lowest[row] = std::min(d_lowest[row], field.values[i]);
        d_highest[row] = std::max(d_highest[row], field.values[i]);
    }
    on.select();
    d_nodes = on.upload(nodes, "offsets");
    d_weights = on.upload(sinc_table(), "a sinc");
    d_field = { d_nodes.data<pixel>(),
                { static_cast<int>(field.rows), static_cast<int>(field.cols) },
                whole,
                nodes_per_pixel(field.rows, output.rows),
                static_cast<float>(nodes_per_pixel(field.cols, output.cols)) };

    // From offsets to rows of the input. One row of nodes serves the first row and the last.
    d_lowest.resize(std::max<std::int64_t>(field.rows, 2), d_lowest[0]);
    d_highest.resize(d_lowest.size(), d_highest[0]);
    const std::size_t last = d_lowest.size() - 1;
    for (std::size_t node = 0; node <= last; ++node) {
        const double row =
            static_cast<double>(node * (output.rows - 1)) / static_cast<double>(last);
        d_lowest[node] += row;
        d_highest[node] =
            std::max(d_highest[node] + row, node > 0 ? d_highest[node - 1] : -INFINITY);
    }
    for (std::size_t node = last; node > 0; --node) {
        d_lowest[node - 1] = std::min(d_lowest[node - 1], d_lowest[node]);
    }
}

row_span interpolator::needs(row_span strip) const
{
    // For the rounding of floats.
    constexpr int spare = 4;
    const auto row_for = [&](const std::vector<double>& bound, std::int64_t row, int further) {
        const double place = static_cast<double>(row) /
                             static_cast<double>(std::max<std::int64_t>(d_output.rows - 1, 1)) *
                             static_cast<double>(bound.size() - 1);
        return std::clamp<std::int64_t>(
            std::llround(between_nodes(bound, place)) + further, 0, d_input.rows);
    };
    return { row_for(d_lowest, strip.begin, -sinc_lead - spare),
             row_for(d_highest, strip.end - 1, sinc_taps - sinc_lead + spare) };
}

void interpolator::run(const held_image& image,
                       const std::vector<row_carrier>& carriers,
                       row_span strip,
                       pixel* output)
{
    const std::size_t bytes = carriers.size() * sizeof(row_carrier);
    if (d_carriers.bytes() < bytes) {
        d_queue.wait();
        d_carriers = d_queue.allocate(2 * bytes, "Doppler centroids");
    }
    if (bytes > 0) {
        d_queue.copy(d_carriers.data(), carriers.data(), bytes);
    }
    const resample_step step{ image,
                              d_field,
                              d_weights.data<sinc_weights>(),
                              d_carriers.data<row_carrier>(),
                              needs(strip),
                              static_cast<int>(strip.begin),
                              { static_cast<int>(strip.count()), static_cast<int>(d_output.cols) },
                              output };
    compute::run_teams(d_queue, step.squares(), step);
}

} // namespace gr::gpudsp::sar
