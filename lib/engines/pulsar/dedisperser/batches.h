// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/history.h"
#include "engines/pulsar/dedisperser/backend.h"

#include <array>
#include <chrono>

namespace gr::gpudsp::dedisperse {

//! With fewer a GPU keeps up with the bus, which would stand idle while a thread wakes.
constexpr std::size_t dms_worth_sleeping_for = 8;

/*!
 * Carries out one plan, a batch of frames at a time.
 *
 * Input arrives, frames are transformed and earlier rows leave, each on its own queue.
 */
class batches
{
public:
    //! `on` must outlive it.
    batches(plan job, const workspace& cut, compute::queue& on);
    batches(const batches&) = delete;
    batches& operator=(const batches&) = delete;

    const plan& job() const { return d_job; }

    //! How many items append() takes now. It is 0 while rows must be pulled first.
    std::size_t room();
    //! Returns where to write them. `lost` counts instants from the first of these items.
    void* append(std::size_t items, const std::vector<samples::lost_stretch>& lost = {});

    //! Ends the stream, so that the rest can be pulled.
    void finish() { d_finished = true; }
    /*!
     * Forgets the stream, ready for a new one. That may begin at a later instant, from input_for().
     * \return the number of the first row that will be pulled
     */
    std::int64_t restart(std::int64_t first_instant = 0);
    //! The instants [first, end) that rows [first_row, end_row) are made from, in whole items.
    std::pair<std::int64_t, std::int64_t> input_for(std::int64_t first_row,
                                                    std::int64_t end_row) const;

    //! Whether any sample was not finite, and so taken as zero, since this was last asked.
    bool saw_invalid_samples();

    //! Whether pull() can get on without more input.
    bool has_work() const;
    //! Does a bounded piece of work, which may give no rows yet. Returns the rows written.
    std::size_t pull(float* rows, std::size_t most);
    //! Makes `on` wait for those rows. Input that is queued before this arrives while they leave.
    void settle();

private:
    //! The sums of one transform, for each series.
    struct batch {
        float* sums = nullptr;
        std::int64_t count = 0;
        std::int64_t first_frame = 0;
    };

    //! In the input so far.
    std::int64_t instants() const { return d_history.end() * d_job.settings.input.instants(); }
    std::int64_t channel_samples() const;
    //! The first instant that a frame reads, which may be before the stream.
    std::int64_t start_of(std::int64_t frame) const;
    //! Frames that have all their input.
    std::int64_t complete_frames() const;
    //! Frames that may be transformed for output.
    std::int64_t ready_frames() const;
    //! Channel samples that go into the output, once the stream has ended.
    std::int64_t used_samples() const;
    bool can_measure() const;
    bool can_transform() const;

    //! Starts the next batch, if there is input and room for one.
    void advance();
    void measure();
    //! Sets the scales, if a block has been measured to its end.
    void adopt_moments();
    void transform();
    std::size_t gather(float* rows, std::size_t most);
    void run_backend(const piece& work);

    const plan d_job;
    const workspace d_cut;
    compute::queue& d_queue;
    std::unique_ptr<compute::queue> d_transforms;
    std::unique_ptr<compute::queue> d_gathers;
    bool d_is_gathering = false;
    core::history d_history;
    compute::buffer d_saw_invalid;
    std::vector<compute::buffer> d_sums;
    std::array<compute::buffer, 2> d_carries;
    compute::buffer d_moments;
    compute::buffer d_scales;
    std::unique_ptr<backend> d_backend;

    lost_samples d_lost;
    bool d_finished = false;
    std::int64_t d_transformed = 0; //!< channel samples
    batch d_making;
    batch d_leaving; //!< what is left of it
    std::chrono::steady_clock::time_point d_begun;
    std::chrono::steady_clock::duration d_last_took{};
    std::size_t d_batches_begun = 0;
    std::int64_t d_carried = 0;
    std::int64_t d_measured_frames = 0;
    std::int64_t d_scaled_frames = 0; //!< those before it are served by d_scales
};

} // namespace gr::gpudsp::dedisperse
