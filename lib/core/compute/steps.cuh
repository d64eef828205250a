// SPDX-License-Identifier: GPL-3.0-or-later
// The GPU's side of run_each().
#pragma once

#include "core/compute/arithmetic.h"
#include "core/compute/early_launch.cuh"
#include "core/compute/steps.h"

namespace gr::gpudsp::compute {

constexpr int step_threads = 256;

template <typename Step>
__global__ void __launch_bounds__(step_threads) each_kernel(Step step, std::size_t count)
{
    await_earlier_work();
    const std::size_t i = std::size_t{ blockIdx.x } * step_threads + threadIdx.x;
    if (i < count) {
        step(i);
    }
}

template <typename Step>
void run_each_on_gpu(queue& on, std::size_t count, const Step& step)
{
    launch_early<each_kernel<Step>>(on, divide_up(count, step_threads), step_threads, step, count);
}

} // namespace gr::gpudsp::compute
