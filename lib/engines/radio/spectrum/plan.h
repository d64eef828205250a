// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/radio/spectrum/window.h"

#include <gnuradio/gpudsp/kernel/spectrum.h>

namespace gr::gpudsp::welch {

using settings = kernel::spectrum::settings;

//! All that decides the output, on either path.
struct plan {
    //! \throws std::invalid_argument naming a setting that is wrong
    explicit plan(welch::settings asked);

    stream_format output_format() const { return stream_format("rf32", bins); }

    //! Checks the input too.
    stream_description describe_output(const stream_description& input) const;
    double frequency_of(double bin, const stream_description& input) const;

    welch::settings settings;
    int bins;
    int hop; //!< samples from one FFT to the next
    //! FFTs that are summed in floats before they join the average. See welch::batch.
    int group_size;
    //! With the encoding's scale and the window's own gain divided out.
    std::vector<float> window;
    double noise_bandwidth; //!< in bins
};

} // namespace gr::gpudsp::welch
