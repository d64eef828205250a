// SPDX-License-Identifier: GPL-3.0-or-later
// What the engine asks of the CPU and GPU paths. Pointers are to the path's own memory.
#pragma once

#include "core/compute/queue.h"
#include "core/samples/standard_score.h"
#include "engines/pulsar/dedisperser/lost_samples.h"
#include "engines/pulsar/dedisperser/plan.h"
#include "engines/pulsar/dedisperser/workspace.h"

namespace gr::gpudsp::dedisperse {

//! The input still held: point i is in place i % capacity. Samples outside the stream are zero.
struct history_view {
    const void* items;
    std::int64_t capacity;
    std::int64_t instants; //!< in the stream so far
    lost_view lost;
    int* saw_invalid; //!< set to 1 if a sample is not finite
};

/*!
 * Work for one go: kept samples [begin, end) of each of some frames, for every trial and channel.
 *
 * Each float of an output row is a series. Its values, added in runs of plan::presum, go frame
 * after frame to sums[series * pitch + ...]. If `moments` is set, then instead the powers are added
 * to moments[2 * series] and their squares to the element after.
 */
struct piece {
    std::int64_t first_frame;
    int frames;
    int begin;
    int end;
    float* sums;
    std::size_t pitch;
    double* moments;
};

/*!
 * Turns the next `count` sums of each series into output rows, `per_row` at a time.
 *
 * `carried` sums of the first row came earlier, and their total is in `carry`. The total of those
 * that are left over goes to `next_carry`. Totals are doubles, so where they are cut does not show.
 */
struct gathering {
    const float* sums;
    std::size_t pitch;
    std::size_t series;
    std::int64_t count;
    std::int64_t per_row;
    std::int64_t carried;
    const double* carry;
    double* next_carry;
    float gain;
    const samples::scale* scales; //!< if set, rows hold standard scores
    float* rows;

    GPUDSP_HOST_DEVICE std::int64_t whole_rows() const { return (carried + count) / per_row; }
    //! With the row that is only begun.
    GPUDSP_HOST_DEVICE std::int64_t all_rows() const
    {
        return (carried + count + per_row - 1) / per_row;
    }

    //! The total of every `stride`th sum of a row, from its `first`.
    GPUDSP_HOST_DEVICE double
    total(std::size_t which, std::int64_t row, int first, int stride) const
    {
        const std::int64_t begin = row == 0 ? 0 : row * per_row - carried;
        const std::int64_t full = (row + 1) * per_row - carried;
        const std::int64_t end = full < count ? full : count;
        double result = row == 0 && carried > 0 && first == 0 ? carry[which] : 0.0;
        for (std::int64_t i = begin + first; i < end; i += stride) {
            result += sums[which * pitch + i];
        }
        return result;
    }

    GPUDSP_HOST_DEVICE float finish(std::size_t which, float row_total) const
    {
        const float mean = row_total * gain;
        return scales != nullptr ? samples::standard_score(mean, scales[which]) : mean;
    }

    GPUDSP_HOST_DEVICE void store(std::size_t which, std::int64_t row, double row_total) const
    {
        if (row * per_row + per_row <= carried + count) {
            rows[row * series + which] = finish(which, static_cast<float>(row_total));
        } else {
            next_carry[which] = row_total;
        }
    }
};

class backend
{
public:
    virtual ~backend() = default;
    virtual void transform(const history_view& input, const piece& work) = 0;
    virtual void gather(const gathering& work) = 0;
};

//! Both keep references to their arguments.
std::unique_ptr<backend> make_cpu_backend(const plan& job, const workspace& cut);
std::unique_ptr<backend> make_gpu_backend(const plan& job,
                                          const workspace& cut,
                                          compute::queue& transforms,
                                          compute::queue& gathers);

//! Which kernels serve a plan on a GPU.
struct gpu_route {
    bool fused = false; //!< else cuFFT does the inverse transforms
    int radix = 1;      //!< the fused kernel's length, in units of 1024 points
    int combs = 1;      //!< a longer inverse FFT is so many of those, each of every `combs`th bin
    bool stores_voltages = true; //!< they pass through memory before detection
    bool has_halves = false;     //!< only frames that need single precision get it

    //! Spectra are stored by bin number modulo this.
    GPUDSP_HOST_DEVICE int residues() const { return radix * combs; }
};

gpu_route route_on_gpu(const plan& job, int gpu);

} // namespace gr::gpudsp::dedisperse
