// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compute/fft.h"
#include "compute/queue.h"

#include <complex>
#include <memory>

namespace gr::gpudsp::compute {

//! Timing candidate plans finds a faster one, but its rounding can differ from run to run.
enum class planning : std::uint8_t { repeatable, fastest };

/*!
 * One out-of-place FFTW transform, of float or double, that any number of threads may run at once.
 * Arrays are aligned to 64 bytes, as allocate_on_host() gives them.
 */
template <typename Real>
class cpu_fft
{
public:
    cpu_fft(std::size_t length, direction way, planning effort = planning::repeatable);

    //! Leaves `input` as it was.
    void run(std::complex<Real>* input, std::complex<Real>* output) const;

private:
    std::shared_ptr<void> d_plan;
    // Where FFTW's untimed plan is slow, d_plan is only the first of two steps.
    buffer d_twiddles;
    std::shared_ptr<void> d_second_step;
};

} // namespace gr::gpudsp::compute
