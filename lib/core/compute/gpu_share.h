// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>

namespace gr::gpudsp::compute {

/*!
 * Kernels that only move spectra take one in so many of a GPU's multiprocessors. The more powers a
 * value averages, and the fewer products share them, the longer it took to make, and the more of
 * the GPU is better left to that. Rows of millions of values leave the dedisperser no room to go on
 * meanwhile.
 */
inline int parts_of_gpu(double powers_averaged, int products, std::size_t row_values, int most)
{
    const double powers = powers_averaged / products;
    return powers > 4 && row_values < 1 << 22
               ? static_cast<int>(std::min(powers / 4 + 0.5, 1.0 * most))
               : 1;
}

//! The most for a block that also downloads its output, and so has little time to spare.
constexpr int parts_beside_download = 3;

} // namespace gr::gpudsp::compute
