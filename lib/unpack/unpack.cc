// SPDX-License-Identifier: GPL-3.0-or-later
#include "unpack/unpack.h"

#include "compute/parallel.h"
#include "samples/decode.h"

namespace gr::gpudsp::unpack {

void run(compute::queue& on, const job& work)
{
    if (!on.device().is_gpu()) {
        samples::with_values(work.stored, work.input, [&](auto values) {
            compute::parallel_ranges(
                work.count, 1 << 18, [&](std::size_t first, std::size_t count) {
                    float* __restrict output = work.output;
                    const float gain = work.gain;
                    for (std::size_t i = first; i < first + count; ++i) {
                        output[i] = samples::decode(values[i]) * gain;
                    }
                });
        });
    } else if constexpr (compute::built_with_cuda) {
        run_on_gpu(on, work);
    }
}

} // namespace gr::gpudsp::unpack
