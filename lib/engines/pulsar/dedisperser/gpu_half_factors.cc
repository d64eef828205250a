// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "engines/pulsar/dedisperser/gpu_half_layout.h"

#include <cuda_fp16.h>

#include <array>
#include <complex>
#include <cstring>

namespace gr::gpudsp::dedisperse::half_fft {
namespace {

using row = std::array<std::complex<double>, 16>;
using matrix = std::array<row, 16>;

double rounded(double value) { return __half2float(__double2half(value)); }

//! In half precision: the 8192nd root of unity to the power `step`, times `size`.
std::complex<double> root(int step, double size = 1)
{
    const std::complex<double> exact = std::polar(size, 2 * compute::pi * (step % points) / points);
    return { rounded(exact.real()), rounded(exact.imag()) };
}

template <typename Element>
matrix matrix_of(const Element& element)
{
    matrix made;
    for (int i = 0; i < 256; ++i) {
        made[i / 16][i % 16] = element(i / 16, i % 16);
    }
    return made;
}

double mean_power(const row& values)
{
    double sum = 0;
    for (const std::complex<double>& value : values) {
        sum += std::norm(value);
    }
    return sum / 16;
}

//! Fills the fragments of a warp's lanes.
void share_out(const matrix& whole, fragment* lanes)
{
    for (int lane = 0; lane < 32; ++lane) {
        std::array<__half, 16> parts{};
        for (int i = 0; i < 8; ++i) {
            const auto value = whole[lane / 4 + i / 2 % 2 * 8][lane % 4 * 2 + i % 2 + i / 4 * 8];
            parts[i] = __double2half(value.real());
            parts[i + 8] = __double2half(value.imag());
        }
        std::memcpy(&lanes[lane], parts.data(), sizeof(fragment));
    }
}

void fill_twiddles(int p, const matrix& first, fragment* all)
{
    // Of power, in each row. Every twiddle makes up for the rounding of those before it.
    std::array<double, 16> excess{};
    for (int r = 0; r < warps; ++r) {
        const auto twiddle = [&](int down, int m1) {
            const double wanted = 1 / mean_power(first[down]);
            const std::complex<double> value =
                root((r + 16 * m1) * (2 * time_of(down) + p), std::sqrt(wanted - excess[down]));
            excess[down] += std::norm(value) - wanted;
            return value;
        };
        share_out(matrix_of(twiddle), all + std::ptrdiff_t{ 32 } * r);
    }
}

} // namespace

std::vector<factors> make_factors()
{
    std::vector<factors> one(1);
    factors& made = one[0];
    std::array<matrix, 2> first;
    for (int p = 0; p < 2; ++p) {
        first[p] =
            matrix_of([&](int down, int m2) { return root(256 * m2 * (2 * time_of(down) + p)); });
        share_out(first[p], made.first[p]);
        fill_twiddles(p, first[p], made.twiddles[p]);
    }
    for (int warp = 0; warp < warps; ++warp) {
        const matrix last =
            matrix_of([&](int u, int r) { return root(32 * r * (time_of(warp) + 16 * u)); });
        share_out(last, made.last + std::ptrdiff_t{ 32 } * warp);
        const auto gain = [&](int u) {
            return static_cast<float>(1 / (mean_power(first[0][warp]) * mean_power(last[u])));
        };
        for (int lane = 0; lane < 32; ++lane) {
            made.gains[32 * warp + lane] = { gain(lane / 4), gain(lane / 4 + 8) };
        }
    }
    return one;
}

} // namespace gr::gpudsp::dedisperse::half_fft
