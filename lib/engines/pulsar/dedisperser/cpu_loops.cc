// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/dedisperser/cpu_loops.h"

#include "core/compute/arithmetic.h"
#include "core/compute/vectorised.h"

#include <array>
#include <cstring>

namespace gr::gpudsp::dedisperse {
namespace {

template <product Kind, int Index>
inline __attribute__((always_inline)) void detect_pairs(const float* __restrict x,
                                                        const float* __restrict y,
                                                        std::size_t count,
                                                        float* __restrict values)
{
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = product_value(Kind, Index, { x[2 * i], x[2 * i + 1], y[2 * i], y[2 * i + 1] });
    }
}

template <product Kind>
inline __attribute__((always_inline)) void
detect_pairs(int index, const float* x, const float* y, std::size_t count, float* values)
{
    switch (index) {
    case 0:
        return detect_pairs<Kind, 0>(x, y, count, values);
    case 1:
        return detect_pairs<Kind, 1>(x, y, count, values);
    case 2:
        return detect_pairs<Kind, 2>(x, y, count, values);
    default:
        return detect_pairs<Kind, 3>(x, y, count, values);
    }
}

using four_floats = float __attribute__((vector_size(16)));

inline four_floats load(const float* values)
{
    four_floats result;
    std::memcpy(&result, values, sizeof result);
    return result;
}

inline float total(four_floats v) { return (v[0] + v[2]) + (v[1] + v[3]); }

} // namespace

GPUDSP_VECTORISED
void fill_filter(const chirp& phase,
                 const float* __restrict taper,
                 int bins,
                 float* __restrict filter)
{
    // The library's sine does not vectorise. These Taylor series of half the angle, which lies
    // within pi / 2, are good to 6e-8.
    const chirp local = phase;
    for (int bin = 0; bin < bins; ++bin, filter += 2) {
        const float half = local.turns(bin - bins / 2) * static_cast<float>(compute::pi);
        const float square = half * half;
        float sine = 1;
        float cosine = 1;
#pragma GCC unroll 6
        for (int n = 12; n > 0; n -= 2) {
            sine = 1 - sine * square * (1.0F / static_cast<float>(n * (n + 1)));
            cosine = 1 - cosine * square * (1.0F / static_cast<float>(n * (n - 1)));
        }
        sine *= half;
        filter[0] = taper[bin] * (cosine * cosine - sine * sine);
        filter[1] = taper[bin] * 2 * sine * cosine;
    }
}

GPUDSP_VECTORISED
void detect(product kind, int index, voltage_arrays voltages, int count, float* values)
{
    const auto [x, y] = voltages;
    const std::size_t size = count;
    if (kind == product::voltages) {
        const float* part = (index < 2 ? x : y) + index % 2;
        for (std::size_t i = 0; i < size; ++i) {
            values[i] = part[2 * i];
        }
    } else if (y == nullptr) {
        detect_pairs<product::coherence, 0>(x, x, size, values);
    } else if (kind == product::coherence) {
        detect_pairs<product::coherence>(index, x, y, size, values);
    } else {
        detect_pairs<product::stokes>(index, x, y, size, values);
    }
}

GPUDSP_VECTORISED
void add_runs(const float* __restrict values, int count, int run, float* __restrict sums)
{
    const std::size_t runs = count / run;
    for (std::size_t i = 0; run == 16 && i < runs; ++i) {
        const float* first = values + 16 * i;
        sums[i] = total((load(first) + load(first + 4)) + (load(first + 8) + load(first + 12)));
    }
    for (std::size_t i = 0; run == 4 && i < runs; ++i) {
        sums[i] = total(load(values + 4 * i));
    }
    for (std::size_t i = 0; run == 2 && i < runs; ++i) {
        sums[i] = values[2 * i] + values[2 * i + 1];
    }
}

GPUDSP_VECTORISED
void add_intensities(voltage_arrays voltages, int count, float* __restrict sums)
{
    using eight_floats = float __attribute__((vector_size(32)));
    const auto add_squares = [](const float* parts, eight_floats& sum) {
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8) {
            eight_floats values;
            std::memcpy(&values, parts + i, sizeof values);
            sum += values * values;
        }
    };
    for (std::size_t i = 0; i < static_cast<std::size_t>(count) / 16; ++i) {
        eight_floats sum = {};
        add_squares(voltages.x + 32 * i, sum);
        if (voltages.y != nullptr) {
            add_squares(voltages.y + 32 * i, sum);
        }
        sums[i] = total(four_floats{ sum[0], sum[1], sum[2], sum[3] } +
                        four_floats{ sum[4], sum[5], sum[6], sum[7] });
    }
}

GPUDSP_VECTORISED
void add_moments(const float* values, int count, double* moments)
{
    constexpr int lanes = 8;
    std::array<double, lanes> sums{};
    std::array<double, lanes> squares{};
    const auto add = [&](int lane, double value) {
        sums[lane] += value;
        squares[lane] += value * value;
    };
    int first = 0;
    for (; first + lanes <= count; first += lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
            add(lane, values[first + lane]);
        }
    }
    for (; first < count; ++first) {
        add(0, values[first]);
    }
    for (int lane = 0; lane < lanes; ++lane) {
        moments[0] += sums[lane];
        moments[1] += squares[lane];
    }
}

} // namespace gr::gpudsp::dedisperse
