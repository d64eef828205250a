// SPDX-License-Identifier: GPL-3.0-or-later
#include "compute/cpu_fft.h"

#include "compute/arithmetic.h"
#include "compute/thread_scratch.h"

#include <fftw3.h>
#include <volk/volk.h>

#include <mutex>
#include <stdexcept>

namespace gr::gpudsp::compute {
namespace {

template <typename Real>
struct fftw;

template <>
struct fftw<float> {
    using complex = fftwf_complex;
    using plan = fftwf_plan;
    static constexpr auto lock_planner = fftwf_make_planner_thread_safe;
    static constexpr auto make_plan = fftwf_plan_many_dft;
    static constexpr auto execute = fftwf_execute_dft;
    static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct fftw<double> {
    using complex = fftw_complex;
    using plan = fftw_plan;
    static constexpr auto lock_planner = fftw_make_planner_thread_safe;
    static constexpr auto make_plan = fftw_plan_many_dft;
    static constexpr auto execute = fftw_execute_dft;
    static constexpr auto destroy = fftw_destroy_plan;
};

//! Where point j of transform i lies: at i * between + j * within.
struct strides {
    int within;
    int between;
};

template <typename Real>
std::shared_ptr<void>
make_plan(int length, int count, strides in, strides out, direction way, planning effort)
{
    using api = fftw<Real>;
    // FFTW's own lock, because stock blocks plan too and know nothing of ours.
    static std::once_flag locked;
    std::call_once(locked, api::lock_planner);

    const auto array = [&](strides step) {
        const std::size_t last = std::size_t{ 1 } * (count - 1) * step.between +
                                 std::size_t{ 1 } * (length - 1) * step.within;
        return allocate_on_host((last + 1) * sizeof(typename api::complex), "an FFT");
    };
    const buffer input = array(in);
    const buffer output = array(out);
    typename api::plan plan =
        api::make_plan(1,
                       &length,
                       count,
                       input.data<typename api::complex>(),
                       nullptr,
                       in.within,
                       in.between,
                       output.data<typename api::complex>(),
                       nullptr,
                       out.within,
                       out.between,
                       way == direction::forward ? FFTW_FORWARD : FFTW_BACKWARD,
                       effort == planning::fastest ? FFTW_MEASURE : FFTW_ESTIMATE);
    if (plan == nullptr) {
        throw std::runtime_error("FFTW has no plan for " + std::to_string(length) + " points");
    }
    return { plan, api::destroy };
}

template <typename Real>
void execute(const std::shared_ptr<void>& plan,
             std::complex<Real>* input,
             std::complex<Real>* output)
{
    using api = fftw<Real>;
    api::execute(static_cast<typename api::plan>(plan.get()),
                 reinterpret_cast<typename api::complex*>(input),
                 reinterpret_cast<typename api::complex*>(output));
}

constexpr int rows = 128;

//! At these lengths FFTW's untimed plan fights the cache. Two steps, with padded rows between
//! them, come close to its best timed plan, and are the same in every run.
bool better_in_two_steps(std::size_t length) { return length == 8192 || length == 16384; }

} // namespace

template <typename Real>
cpu_fft<Real>::cpu_fft(std::size_t length, direction way, planning effort)
{
    const auto points = static_cast<int>(length);
    if (!std::is_same_v<Real, float> || effort == planning::fastest ||
        !better_in_two_steps(length)) {
        d_plan = make_plan<Real>(points, 1, { 1, 0 }, { 1, 0 }, way, effort);
        return;
    }
    const int columns = points / rows;
    const int pitch = columns + 8;
    d_plan = make_plan<Real>(columns, rows, { rows, 1 }, { 1, pitch }, way, effort);
    d_second_step = make_plan<Real>(rows, columns, { pitch, 1 }, { columns, 1 }, way, effort);
    d_twiddles = allocate_on_host(sizeof(std::complex<Real>) * rows * pitch, "an FFT");
    const double step = (way == direction::forward ? -2 : 2) * pi / points;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < pitch; ++column) {
            d_twiddles.data<std::complex<Real>>()[row * pitch + column] =
                std::complex<Real>(std::polar(column < columns ? 1.0 : 0.0, step * row * column));
        }
    }
}

template <typename Real>
void cpu_fft<Real>::run(std::complex<Real>* input, std::complex<Real>* output) const
{
    if (!d_second_step) {
        execute(d_plan, input, output);
    } else if constexpr (std::is_same_v<Real, float>) {
        const std::size_t count = d_twiddles.bytes() / sizeof(std::complex<float>);
        auto* between = thread_scratch<std::complex<float>, cpu_fft>(count);
        execute(d_plan, input, between);
        volk_32fc_x2_multiply_32fc(between, between, d_twiddles.data<std::complex<float>>(), count);
        execute(d_second_step, between, output);
    }
}

template class cpu_fft<float>;
template class cpu_fft<double>;

} // namespace gr::gpudsp::compute
