// SPDX-License-Identifier: GPL-3.0-or-later
#include "compute/cpu_fft.h"

#include "compute/queue.h"

#include <fftw3.h>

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
    static constexpr auto make_plan = fftwf_plan_dft_1d;
    static constexpr auto execute = fftwf_execute_dft;
    static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct fftw<double> {
    using complex = fftw_complex;
    using plan = fftw_plan;
    static constexpr auto lock_planner = fftw_make_planner_thread_safe;
    static constexpr auto make_plan = fftw_plan_dft_1d;
    static constexpr auto execute = fftw_execute_dft;
    static constexpr auto destroy = fftw_destroy_plan;
};

} // namespace

template <typename Real>
cpu_fft<Real>::cpu_fft(std::size_t length, direction way, planning effort)
{
    using api = fftw<Real>;
    // FFTW's own lock, because stock blocks plan too and know nothing of ours.
    static std::once_flag locked;
    std::call_once(locked, api::lock_planner);

    const buffer input = allocate_on_host(length * sizeof(typename api::complex), "an FFT");
    const buffer output = allocate_on_host(input.bytes(), "an FFT");
    typename api::plan plan =
        api::make_plan(static_cast<int>(length),
                       input.data<typename api::complex>(),
                       output.data<typename api::complex>(),
                       way == direction::forward ? FFTW_FORWARD : FFTW_BACKWARD,
                       effort == planning::fastest ? FFTW_MEASURE : FFTW_ESTIMATE);
    if (plan == nullptr) {
        throw std::runtime_error("FFTW has no plan for " + std::to_string(length) + " points");
    }
    d_plan.reset(plan, api::destroy);
}

template <typename Real>
void cpu_fft<Real>::run(std::complex<Real>* input, std::complex<Real>* output) const
{
    using api = fftw<Real>;
    api::execute(static_cast<typename api::plan>(d_plan.get()),
                 reinterpret_cast<typename api::complex*>(input),
                 reinterpret_cast<typename api::complex*>(output));
}

template class cpu_fft<float>;
template class cpu_fft<double>;

} // namespace gr::gpudsp::compute
