// SPDX-License-Identifier: GPL-3.0-or-later
/*
 * An inverse FFT of 8192 points in half precision, as three matrix products for the tensor cores.
 *
 * Bin r + 16 m1 + 256 m2 + 4096 top gives to sample p + 2 t1 + 32 t2 + 512 u. Warp r makes p of top
 * by a butterfly, and then t1 of m2 and t2 of m1 by a product each, with twiddles between. After an
 * exchange, a warp has one t2, and makes u of r. Every factor stays in a register.
 *
 * Each product counts its 16 inputs from their middle, which turns only the output's phase. Inputs
 * k and 15 - k then have conjugate factors, so their sum and difference need one real matrix, of 8
 * cosines and 8 sines in a row.
 */
#pragma once

#include "core/samples/host_device.h"

#include <vector_types.h>

#include <vector>

namespace gr::gpudsp::dedisperse::half_fft {

constexpr int points = 8192;
constexpr int warps = 16;
constexpr int threads = 32 * warps;
//! Of eight halves, in one transform: [r][top][real, imaginary][lane].
constexpr int packs = points / 4;

//! The t1 or t2 that a row of a product holds. This leaves a thread with 8 samples in a run.
GPUDSP_HOST_DEVICE constexpr int time_of(int row)
{
    return row % 8 / 2 * 4 + row / 8 * 2 + row % 2;
}

//! The input in a row of a product's second operand, and the other way round. It puts k and 15 - k
//! in one lane.
GPUDSP_HOST_DEVICE constexpr int mirrored(int row) { return row < 8 ? row : 23 - row; }

//! The bin of half number `element` in a lane's pack, as the tensor cores take a second operand.
GPUDSP_HOST_DEVICE constexpr int bin_of(int r, int top, int lane, int element)
{
    const int m1 = mirrored(lane / 4 + element / 4 * 8);
    const int m2 = mirrored(lane % 4 * 2 + element % 2 + element / 2 % 2 * 8);
    return r + 16 * m1 + 256 * m2 + 4096 * top;
}

//! The inverse of that: the place of a bin's real part, in halves. Its imaginary part is 256 on.
GPUDSP_HOST_DEVICE constexpr int place_of(int bin)
{
    const int m1 = mirrored(bin / 16 % 16);
    const int m2 = mirrored(bin / 256 % 16);
    const int lane = m1 % 8 * 4 + m2 % 8 / 2;
    return ((bin % 16 * 4 + bin / 4096 * 2) * 32 + lane) * 8 + m1 / 8 * 4 + m2 / 8 * 2 + m2 % 2;
}

//! A lane's eight elements of a complex matrix of 16 x 16, as the tensor cores take a first
//! operand.
struct fragment {
    uint4 re;
    uint4 im;
};

struct factors {
    uint4 first[2][32];            //!< by p: t1 from m2. That of p = 0 also makes t2 from m1.
    fragment twiddles[2][threads]; //!< by p: of t1 and m1
    uint4 last[threads];           //!< u from r
    float2 gains[threads];         //!< of the power, in the thread's two rows of `last`
    float2 taper[8][threads];      //!< by top and pair of elements
};

//! Just one. Rounding the factors would put a pattern into every frame's power, which a search for
//! periods would find. So the twiddles and the gains take it out again.
std::vector<factors> make_factors(const std::vector<float>& taper);

} // namespace gr::gpudsp::dedisperse::half_fft
