// SPDX-License-Identifier: GPL-3.0-or-later
// Steps whose piece of work is shared by a warp on a GPU, and is a vectorised loop on the CPU.
// Such a step has `template <int Lanes> void run(unsigned piece, int lane) const`.
#pragma once

#include "core/compute/steps.h"
#include "core/compute/vectorised.h"
#include "core/samples/host_device.h"

namespace gr::gpudsp::search {

constexpr int warp = 32;

template <typename Step>
struct by_warp {
    Step step;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        step.template run<warp>(static_cast<unsigned>(i / warp), static_cast<int>(i % warp));
    }
};

#ifndef __CUDACC__

template <typename Step>
GPUDSP_VECTORISED __attribute__((flatten)) void
run_pieces(const Step step, std::size_t first, std::size_t count)
{
    for (std::size_t piece = first; piece < first + count; ++piece) {
        step.template run<1>(static_cast<unsigned>(piece), 0);
    }
}

//! Its threads take `run` pieces at a time.
template <typename Step>
void run_lanes_on_cpu(std::size_t pieces, const Step& step, std::size_t run)
{
    compute::parallel_ranges(
        pieces, run, [&](std::size_t first, std::size_t count) { run_pieces(step, first, count); });
}

template <typename Step>
void run_lanes(compute::queue& on, std::size_t pieces, const Step& step, std::size_t run = 64)
{
    if constexpr (compute::built_with_cuda) {
        if (on.device().is_gpu()) {
            compute::run_each_on_gpu(on, pieces * warp, by_warp<Step>{ step });
            return;
        }
    }
    run_lanes_on_cpu(pieces, step, run);
}

#endif

} // namespace gr::gpudsp::search
