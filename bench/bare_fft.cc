// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/bare_fft.h"

#include "bench/cases.h"
#include "bench/image_reference.h"
#include "core/compute/arithmetic.h"
#include "core/compute/cpu_fft.h"
#include "core/compute/parallel.h"
#ifdef GPUDSP_HAVE_CUDA
#include "core/compute/cuda_fft.h"
#endif

#include <algorithm>

namespace gr::gpudsp::bench {

double bare_fft_rate(compute::queue& on, std::size_t length)
{
#ifdef GPUDSP_HAVE_CUDA
    if (on.device().is_gpu()) {
        constexpr int passes = 8;
        const std::size_t count = (std::size_t{ 1 } << 26) / length;
        const compute::buffer input = on.allocate(count * length * sizeof(float2), "the benchmark");
        const compute::buffer noise = on.upload(noisy_ramps(1 << 20, 1), "the benchmark");
        for (std::size_t filled = 0; filled < input.bytes(); filled += noise.bytes()) {
            on.copy(input.data() + filled,
                    noise.data(),
                    std::min(noise.bytes(), input.bytes() - filled));
        }
        const compute::buffer output = on.allocate(input.bytes(), "the benchmark");
        const compute::cuda_fft_plan fft(on, length, count, CUFFT_C2C);
        return static_cast<double>(passes * count * length) / median_seconds(on, 9, [&] {
                   for (int pass = 0; pass < passes; ++pass) {
                       fft.run(input.data<float2>(),
                               output.data<float2>(),
                               compute::direction::inverse);
                   }
               });
    }
#endif
    using complex = std::complex<float>;
    const narrow_image values = noisy_ramps(length, 1);
    const std::size_t per_task = compute::divide_up(std::size_t{ 1 } << 22, length);
    const compute::cpu_fft<float> fft(
        length, compute::direction::inverse, compute::planning::fastest);
    const std::size_t tasks = std::size_t{ 16 } * compute::thread_count();
    return static_cast<double>(tasks * per_task * length) / median_seconds(5, [&] {
               compute::parallel_for(tasks, [&](std::size_t /*task*/) {
                   const compute::buffer input = on.upload(values, "the benchmark");
                   const compute::buffer output = on.allocate(input.bytes(), "the benchmark");
                   for (std::size_t i = 0; i < per_task; ++i) {
                       fft.run(input.data<complex>(), output.data<complex>());
                   }
               });
           });
}

} // namespace gr::gpudsp::bench
