// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/history.h"
#include "engines/radio/channelizer/timeline.h"

namespace gr::gpudsp::channelize {

std::unique_ptr<backend> make_backend(const plan& sizes, int most_frames, compute::queue& on);
int frames_in_round(const plan& sizes, const compute::device& where);

//! In samples, with the overlap. A GPU counts them in 32 bits.
constexpr std::int64_t longest_round = std::int64_t{ 1 } << 31;

//! A round that reads the caller's memory and writes to it, and so can be of any length.
struct long_round {
    const void* samples; //!< from the overlap before its first frame
    int frames;
    std::vector<float*> outputs;
};

/*!
 * Keeps the input in a ring on the device, and turns it into outputs a round of frames at a time.
 *
 * Work goes on a queue of its own, so the caller can add to input() on another while a round
 * runs. Samples and outputs are counted from the start of the stream.
 */
class rounds
{
public:
    //! Every channel must be given a tuning at output 0 before the first round.
    rounds(std::shared_ptr<const plan> sizes, const compute::device& where);

    compute::queue& queue() const { return *d_queue; }

    //! Begins another stream. The oscillators run on if it is known how long ago the last began.
    void restart(std::optional<std::int64_t> elapsed);

    //! What is appended must have arrived by the time of the next round.
    core::history& input() { return d_input; }
    //! No more samples come.
    void end() { d_ended = true; }

    //! The outputs of all samples before this one have been computed.
    std::int64_t samples_done() const
    {
        return std::min(d_next_frame * d_plan->hop, d_input.end());
    }
    //! What samples_done() will be after the next round, if that is started now.
    std::int64_t next_round_end() const;
    bool can_compute() const { return next_round_end() > samples_done(); }

    //! `output` is not yet computed, and is no earlier than that of the channel's last change.
    void tune(std::size_t channel, std::int64_t output, const tuning& next);
    //! Queues a round, which replaces the last one's results.
    void compute();
    //! The same in the caller's memory. It must reach past the end of input(), which it replaces.
    void compute(const long_round& work);
    //! Waits for the queue, and frees the input that is no longer needed.
    void wait();

    //! Where an output of the last round lies: a sample of a channel, or a row of a vector output.
    const void* result(std::size_t port, std::int64_t output) const;

    std::int64_t samples_in_round() const { return d_round_frames * d_plan->hop; }

private:
    void warm_up();
    void make_tables();
    //! With no `outputs`, they are the rounds' own.
    void update_jobs(const std::vector<float*>& outputs = {});

    std::shared_ptr<const plan> d_plan;
    std::unique_ptr<compute::queue> d_queue;
    int d_round_frames;
    core::history d_input;
    std::vector<std::size_t> d_series_offsets; //!< of each channel in d_series, and of its end
    compute::buffer d_series;
    compute::buffer d_rows;
    std::unique_ptr<backend> d_backend;
    std::deque<timeline> d_timelines;
    bool d_retuned = true;

    std::int64_t d_next_frame = 0;
    std::int64_t d_round_first_frame = 0;
    bool d_ended = false;
};

} // namespace gr::gpudsp::channelize
