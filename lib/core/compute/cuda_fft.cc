// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/cuda_fft.h"

#include "core/compute/cuda_fft_library.h"
#include "core/compute/cuda_queue.h"
#include "core/samples/require.h"

#include <fmt/format.h>

namespace gr::gpudsp::compute {
namespace {

void check_cufft(cufftResult status, const char* doing)
{
    if (status == CUFFT_ALLOC_FAILED) {
        check(cudaErrorMemoryAllocation, doing);
    }
    if (status != CUFFT_SUCCESS) {
        fail("cuFFT failed with status {} while {}", static_cast<int>(status), doing);
    }
}

int sign_of(direction way) { return way == direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE; }

} // namespace

cuda_fft_plan::handle::handle() : destroy(cufft().destroy)
{
    check_cufft(cufft().create(&value), "creating an FFT plan");
    if (const cufftResult status = cufft().set_auto_allocation(value, 0); status != CUFFT_SUCCESS) {
        destroy(value);
        check_cufft(status, "creating an FFT plan");
    }
}

cuda_fft_plan::handle::~handle() { destroy(value); }

cuda_fft_plan::cuda_fft_plan(queue& on, std::size_t length, std::size_t batch, cufftType type)
{
    std::size_t work_bytes = 0;
    check_cufft(cufft().make_plan_1d(
                    get(), static_cast<int>(length), type, static_cast<int>(batch), &work_bytes),
                "planning an FFT");
    attach(on, work_bytes);
}

cuda_fft_plan::cuda_fft_plan(
    queue& on, std::size_t length, std::size_t batch, cufftType type, interleaved /*layout*/)
{
    auto points = static_cast<long long>(length);
    const auto count = static_cast<long long>(batch);
    std::size_t work_bytes = 0;
    check_cufft(
        cufft().make_plan_many(
            get(), 1, &points, &points, count, 1, &points, count, 1, type, count, &work_bytes),
        "planning an FFT");
    attach(on, work_bytes);
}

cuda_fft_plan::cuda_fft_plan(queue& on, std::array<long long, 2> rows_and_cols, std::size_t batch)
{
    std::size_t work_bytes = 0;
    check_cufft(cufft().make_plan_many(get(),
                                       2,
                                       rows_and_cols.data(),
                                       nullptr,
                                       1,
                                       0,
                                       nullptr,
                                       1,
                                       0,
                                       CUFFT_C2C,
                                       static_cast<long long>(batch),
                                       &work_bytes),
                "planning an FFT");
    attach(on, work_bytes);
}

void cuda_fft_plan::attach(queue& on, std::size_t work_bytes)
{
    if (work_bytes > 0) {
        d_work_area = on.allocate(work_bytes, "an FFT's work area");
        check_cufft(cufft().set_work_area(get(), d_work_area.data()), "planning an FFT");
    }
    check_cufft(cufft().set_stream(get(), stream_of(on)), "planning an FFT");
}

// cuFFT leaves the input of a complex transform as it was, though it does not declare so.
void cuda_fft_plan::run(const float2* input, float2* output, direction way) const
{
    check_cufft(cufft().exec_c2c(get(), const_cast<float2*>(input), output, sign_of(way)),
                "running an FFT");
}

void cuda_fft_plan::run(const double2* input, double2* output, direction way) const
{
    check_cufft(cufft().exec_z2z(get(), const_cast<double2*>(input), output, sign_of(way)),
                "running an FFT");
}

void cuda_fft::run(float2* data, std::size_t count, direction way) const
{
    for (std::size_t first = 0; first < count; first += d_batch) {
        d_plan.run(data + first * d_length, data + first * d_length, way);
    }
}

void cuda_real_fft::run(float* input, float2* output) const
{
    check_cufft(cufft().exec_r2c(d_plan.get(), input, output), "running an FFT");
}

} // namespace gr::gpudsp::compute
