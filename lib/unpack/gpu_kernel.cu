// SPDX-License-Identifier: GPL-3.0-or-later
#include "compute/arithmetic.h"
#include "compute/cuda_queue.h"
#include "samples/decode.h"
#include "unpack/unpack.h"

namespace gr::gpudsp::unpack {
namespace {

constexpr int threads = 256;
constexpr int per_thread = 8;

template <typename Value>
__global__ __launch_bounds__(threads) void decode_all(const Value* __restrict__ input,
                                                      float* __restrict__ output,
                                                      std::size_t count,
                                                      float gain)
{
    const std::size_t first =
        static_cast<std::size_t>(blockIdx.x) * threads * per_thread + threadIdx.x;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        const std::size_t index = first + i * threads;
        if (index < count) {
            output[index] = samples::decode(input[index]) * gain;
        }
    }
}

} // namespace

void run_on_gpu(compute::queue& on, const job& work)
{
    if (work.count == 0) {
        return;
    }
    const std::size_t blocks = compute::divide_up(work.count, threads * per_thread);
    samples::with_values(work.stored, work.input, [&](auto values) {
        decode_all<<<blocks, threads, 0, compute::stream_of(on)>>>(
            values, work.output, work.count, work.gain);
    });
    compute::check_launch("unpacking samples");
}

} // namespace gr::gpudsp::unpack
