// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "engines/pulsar/dedisperser/gpu_half_layout.h"

#include <cuda_fp16.h>

#include <array>
#include <complex>
#include <cstring>
#include <numeric>

namespace gr::gpudsp::dedisperse::half_fft {
namespace {

using row = std::array<double, 16>;
using matrix = std::array<row, 16>;

double rounded(double value) { return __half2float(__double2half(value)); }

//! In half precision: the 8192nd root of unity to the power `step`, times `size`.
std::complex<double> root(int step, double size = 1)
{
    const std::complex<double> exact = std::polar(size, 2 * compute::pi * (step % points) / points);
    return { rounded(exact.real()), rounded(exact.imag()) };
}

//! step(down) is the power of that root from one input to the next, in a row.
template <typename Step>
matrix cosines_and_sines(const Step& step)
{
    matrix made;
    for (int down = 0; down < 16; ++down) {
        for (int k = 0; k < 8; ++k) {
            const std::complex<double> factor = root(step(down) / 2 * (2 * k - 15));
            made[down][k] = factor.real();
            made[down][k + 8] = factor.imag();
        }
    }
    return made;
}

double power_gain(const row& factors)
{
    return std::inner_product(factors.begin(), factors.end(), factors.begin(), 0.0) / 8;
}

uint4 share_of(const matrix& whole, int lane)
{
    std::array<std::uint16_t, 8> halves{};
    for (int i = 0; i < 8; ++i) {
        const double value = whole[lane / 4 + i / 2 % 2 * 8][lane % 4 * 2 + i % 2 + i / 4 * 8];
        halves[i] = __half_raw(__double2half(value)).x;
    }
    uint4 words{};
    std::memcpy(&words, halves.data(), sizeof(words));
    return words;
}

void fill_twiddles(int p, const matrix& first, fragment* all)
{
    // Of power, in each row. Every twiddle makes up for the rounding of those before it.
    row excess{};
    for (int r = 0; r < warps; ++r) {
        matrix re;
        matrix im;
        for (int i = 0; i < 256; ++i) {
            const int down = i / 16;
            const double wanted = 1 / power_gain(first[down]);
            const std::complex<double> value =
                root((r + 16 * mirrored(i % 16)) * (2 * time_of(down) + p),
                     std::sqrt(wanted - excess[down]));
            excess[down] += std::norm(value) - wanted;
            re[down][i % 16] = value.real();
            im[down][i % 16] = value.imag();
        }
        for (int lane = 0; lane < 32; ++lane) {
            all[32 * r + lane] = { share_of(re, lane), share_of(im, lane) };
        }
    }
}

} // namespace

std::vector<factors> make_factors(const std::vector<float>& taper)
{
    std::vector<factors> one(1);
    factors& made = one[0];
    std::array<matrix, 2> first{};
    for (int p = 0; p < 2; ++p) {
        first[p] = cosines_and_sines([&](int down) { return 256 * (2 * time_of(down) + p); });
        for (int lane = 0; lane < 32; ++lane) {
            made.first[p][lane] = share_of(first[p], lane);
        }
        fill_twiddles(p, first[p], made.twiddles[p]);
    }
    for (int warp = 0; warp < warps; ++warp) {
        const matrix last = cosines_and_sines([&](int u) { return 32 * (time_of(warp) + 16 * u); });
        const auto gain = [&](int u) {
            return static_cast<float>(1 / (power_gain(first[0][warp]) * power_gain(last[u])));
        };
        for (int lane = 0; lane < 32; ++lane) {
            const int thread = 32 * warp + lane;
            made.last[thread] = share_of(last, lane);
            made.gains[thread] = { gain(lane / 4), gain(lane / 4 + 8) };
            for (int i = 0; i < 8; ++i) {
                made.taper[i][thread] = { taper[bin_of(warp, i / 4, lane, i % 4 * 2)],
                                          taper[bin_of(warp, i / 4, lane, i % 4 * 2 + 1)] };
            }
        }
    }
    return one;
}

} // namespace gr::gpudsp::dedisperse::half_fft
