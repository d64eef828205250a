// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/gpu_share.h"
#include "engines/pulsar/requantiser/kernels.h"

#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>

namespace gr::gpudsp::requantise {

//! Checks that `input` can be requantised to so many bits, and gives the result's form.
stream_format output_format(const stream_format& input, int bits);

/*!
 * Turns rows of floats into levels. Under 8 bits each level still takes a byte, for a packer.
 *
 * Pointers are to the device's memory.
 */
class quantiser
{
public:
    //! `on` must outlive the quantiser.
    quantiser(const stream_format& input, int bits, compute::queue& on);

    //! It changes the speed and never the output.
    void expect(const stream_description& input)
    {
        d_parts = compute::parts_of_gpu(
            input.powers_averaged, d_products, d_series, compute::parts_beside_download);
    }
    //! The scales of the levels, as a side file has them, from those of the noise.
    std::vector<samples::scale> widened(std::vector<samples::scale> noise) const;
    /*!
     * \param noise each series' scale, or null if the input is standard scores already
     * \return at 8 and 16 bits with `noise`, the values that were clipped, in order
     */
    std::vector<samples::clipped_value>
    convert(const float* input, void* output, std::size_t rows, const samples::scale* noise);

private:
    std::size_t d_series;
    int d_products;
    int d_bits;
    compute::queue& d_queue;
    int d_parts = 1;
    compute::buffer d_unit_scales;
    compute::buffer d_clipped;
    compute::buffer d_count;
};

} // namespace gr::gpudsp::requantise
