// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compute/queue.h"

#include <gnuradio/gpudsp/stream_format.h>

namespace gr::gpudsp::unpack {

//! Real numbers to decode and scale, in the memory of the queue that is given them.
struct job {
    encoding stored;
    const void* input;
    float* output;
    std::size_t count;
    float gain;
};

void run(compute::queue& on, const job& work);
void run_on_gpu(compute::queue& on, const job& work);

} // namespace gr::gpudsp::unpack
