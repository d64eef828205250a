// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compute/fft.h"
#include "compute/queue.h"

#include <cufft.h>

namespace gr::gpudsp::compute {

//! Complex transforms of one length, in place, on a queue's stream.
class cuda_fft
{
public:
    cuda_fft(queue& on, std::size_t length) : cuda_fft(on, length, gpu_fft_batch(length)) {}
    cuda_fft(queue& on, std::size_t length, std::size_t batch);

    std::size_t batch() const { return d_batch; }

    //! `data` must have room for `count` rounded up to whole batches.
    void run(float2* data, std::size_t count, direction way) const;

private:
    struct plan {
        plan();
        ~plan() { cufftDestroy(handle); }
        plan(const plan&) = delete;
        plan& operator=(const plan&) = delete;
        cufftHandle handle = 0;
    };

    std::size_t d_length;
    std::size_t d_batch;
    plan d_plan;
    buffer d_work_area;
};

} // namespace gr::gpudsp::compute
