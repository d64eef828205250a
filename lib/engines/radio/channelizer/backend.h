// SPDX-License-Identifier: GPL-3.0-or-later
// What the engine asks of a device. Pointers are to that device's memory.
#pragma once

#include "core/compute/queue.h"
#include "core/samples/host_device.h"
#include "engines/radio/channelizer/plan.h"

namespace gr::gpudsp::channelize {

//! An angle in units of 2^-64 turns, which wraps by itself.
using turns = std::uint64_t;

/*!
 * One channel, for as long as it keeps one tuning.
 *
 * Bin first_bin + i of a frame is multiplied by table[i] and added to point i of the inverse FFT,
 * each modulo its FFT's size. The outputs are then turned by rotation().
 */
struct job {
    const std::complex<float>* table;
    int first_bin;
    int bins;
    turns phase;      //!< of the oscillator at output 0
    turns step;       //!< and its advance for each output
    turns point_step; //!< makes up for first_bin having moved to point 0
    std::int64_t first_output;
    std::int64_t end_output;
    float* output; //!< takes the round's first output
    bool real;

    GPUDSP_HOST_DEVICE turns rotation(std::int64_t output_number, int point) const
    {
        return point_step * static_cast<turns>(point) - phase -
               step * static_cast<turns>(output_number);
    }
};

//! The jobs of one output rate.
struct job_group {
    int inverse_size;
    int kept;
    std::vector<job> jobs;
};

//! By the size of their inverse FFT.
using job_groups = std::map<int, job_group>;

//! A round: frames that are computed together.
struct frame_run {
    const void* ring; //!< holds sample n at (n - origin) & ring_mask
    std::int64_t ring_mask;
    std::int64_t end_sample; //!< samples from here on, and before 0, are zeros
    std::int64_t first_frame;
    int frames;
    std::int64_t origin = 0;
};

//! Turns `channels` series, `pitch` samples apart, into `length` rows.
struct interleaving {
    const void* series;
    void* rows;
    std::size_t channels;
    std::size_t pitch;
    std::size_t length;
    bool real;
};

class backend
{
public:
    virtual ~backend() = default;

    //! What the tables must be multiplied by.
    virtual double table_scale() const { return 1; }
    //! No work is in flight.
    virtual void set_jobs(job_groups groups) = 0;
    virtual void run(const frame_run& work) = 0;
    virtual void interleave(const interleaving& work) = 0;
};

//! A round has at most `most_frames`.
std::unique_ptr<backend> make_cpu_backend(const plan& sizes, int most_frames);
std::unique_ptr<backend> make_gpu_backend(const plan& sizes, int most_frames, compute::queue& on);

} // namespace gr::gpudsp::channelize
