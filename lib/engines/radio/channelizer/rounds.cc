// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/channelizer/rounds.h"

#include "core/compute/arithmetic.h"
#include "core/compute/parallel.h"
#include "core/samples/mebibyte.h"
#include "core/samples/require.h"

#include <algorithm>

namespace gr::gpudsp::channelize {
namespace {

constexpr std::size_t most_result_bytes = 128 * mebibyte;

std::size_t result_bytes_per_frame(const plan& sizes)
{
    std::size_t bytes = 0;
    for (const channel_plan& one : sizes.channels) {
        bytes += one.kept * one.sample_size();
    }
    return bytes;
}

} // namespace

std::unique_ptr<backend> make_backend(const plan& sizes, int most_frames, compute::queue& on)
{
    if constexpr (compute::built_with_cuda) {
        if (on.device().is_gpu()) {
            return make_gpu_backend(sizes, most_frames, on);
        }
    }
    return make_cpu_backend(sizes, most_frames);
}

int frames_in_round(const plan& sizes, const compute::device& where)
{
    // Enough to make launches and waits a small part of a GPU's time, or to occupy every core.
    const std::size_t frame_bytes = sizes.fft_size * sizes.format.item_size();
    const std::size_t threads = compute::thread_count();
    std::size_t frames =
        where.is_gpu() ? 96 * mebibyte / frame_bytes
                       : std::min(threads * std::max<std::size_t>(2, (1 << 18) / sizes.fft_size),
                                  256 * mebibyte / frame_bytes);
    frames = std::min(frames,
                      most_result_bytes / std::max<std::size_t>(result_bytes_per_frame(sizes), 1));
    if (sizes.latency > 0) {
        // What is computed is past changing, so a backlog must not be taken in one long round.
        frames = static_cast<std::size_t>(
            std::min(static_cast<double>(frames),
                     sizes.latency * sizes.sample_rate / static_cast<double>(sizes.hop)));
    }
    return static_cast<int>(std::max<std::size_t>(frames, 1));
}

rounds::rounds(std::shared_ptr<const plan> sizes, const compute::device& where)
    : d_plan(std::move(sizes)),
      d_queue(compute::make_queue(where, compute::priority::bulk)),
      d_round_frames(frames_in_round(*d_plan, where)),
      d_input(*d_queue,
              d_plan->format.item_size(),
              compute::power_of_two_from(d_plan->overlap + 2 * samples_in_round() + 1),
              core::history::layout::ring,
              "the channelizer's input"),
      d_series_offsets{ 0 }
{
    for (std::size_t index = 0; index < d_plan->channels.size(); ++index) {
        const channel_plan& one = d_plan->channels[index];
        d_series_offsets.push_back(
            d_series_offsets.back() +
            compute::round_up(one.sample_size() * one.kept * d_round_frames, 128));
        d_timelines.emplace_back(*d_plan, index);
    }
    d_series = d_queue->allocate(d_series_offsets.back(), "the channelizer's outputs");
    if (d_plan->vector_output) {
        d_rows = d_queue->allocate(d_series.bytes(), "the channelizer's outputs");
    }
    d_backend = make_backend(*d_plan, d_round_frames, *d_queue);
    if (where.is_gpu()) {
        warm_up();
    }
}

void rounds::restart(std::optional<std::int64_t> elapsed)
{
    d_queue->wait();
    for (timeline& one : d_timelines) {
        one.restart(elapsed);
    }
    d_input.restart();
    d_next_frame = d_round_first_frame = 0;
    d_ended = false;
    d_retuned = true;
}

std::int64_t rounds::next_round_end() const
{
    // A frame waits for one sample more, so that the last is known to be the last when it is put
    // out. Tags near the end of the stream need that.
    const std::int64_t whole =
        d_ended ? d_input.end()
                : std::max<std::int64_t>(d_input.end() - 1, 0) / d_plan->hop * d_plan->hop;
    return std::min(whole, d_next_frame * d_plan->hop + samples_in_round());
}

void rounds::tune(std::size_t channel, std::int64_t output, const tuning& next)
{
    timeline& line = d_timelines[channel];
    if (line.stretches().empty() || !(line.stretches().back().tuned == next)) {
        line.change(output, next);
        d_retuned = true;
    }
}

void rounds::make_tables()
{
    std::vector<std::pair<const timeline*, timeline::stretch*>> lacking;
    std::size_t bytes = 0;
    for (timeline& line : d_timelines) {
        for (timeline::stretch& one : line.stretches()) {
            if (!one.tuned.silent && one.table.bytes() == 0) {
                lacking.emplace_back(&line, &one);
                bytes += one.tuned.filter->response().points(d_plan->fft_size) *
                         sizeof(std::complex<float>);
            }
        }
    }
    if (bytes > 64 * mebibyte && bytes > d_queue->free_memory() / 2) {
        fail("the filters of {} channels need {}, which is more than half of the memory on {}; use "
             "fewer channels, or taps whose stop band falls below -120 dB",
             lacking.size(),
             compute::in_words(bytes),
             d_queue->device().name());
    }
    const std::size_t at_a_time = 4 * static_cast<std::size_t>(compute::thread_count());
    for (std::size_t first = 0; first < lacking.size(); first += at_a_time) {
        std::vector<compute::buffer> tables(std::min(at_a_time, lacking.size() - first));
        compute::parallel_for(tables.size(), [&](std::size_t i) {
            tables[i] = lacking[first + i].first->make_table(lacking[first + i].second->tuned,
                                                             d_backend->table_scale());
        });
        for (std::size_t i = 0; i < tables.size(); ++i) {
            compute::buffer& table = lacking[first + i].second->table;
            table = d_queue->allocate(tables[i].bytes(), "a channel's filter");
            d_queue->copy(table.data(), tables[i].data(), table.bytes());
        }
        d_queue->wait();
    }
}

void rounds::update_jobs(const std::vector<float*>& outputs)
{
    if (!d_retuned && outputs.empty()) {
        return;
    }
    make_tables();
    job_groups by_size;
    for (std::size_t index = 0; index < d_timelines.size(); ++index) {
        const channel_plan& one = d_plan->channels[index];
        job_group& group =
            by_size.try_emplace(one.inverse_size, job_group{ one.inverse_size, one.kept, {} })
                .first->second;
        d_timelines[index].add_jobs(
            outputs.empty() ? reinterpret_cast<float*>(d_series.data() + d_series_offsets[index])
                            : outputs[index],
            group.jobs);
    }
    d_backend->set_jobs(std::move(by_size));
    d_retuned = !outputs.empty();
}

//! A GPU loads each kernel at its first use, which would make the first round late.
void rounds::warm_up()
{
    const job idle{ nullptr, 0, 0, 0, 0, 0, 0, 0, nullptr, false };
    job_groups groups;
    for (const channel_plan& one : d_plan->channels) {
        groups.try_emplace(one.inverse_size, job_group{ one.inverse_size, one.kept, { idle } });
    }
    d_backend->set_jobs(std::move(groups));
    d_backend->run({ d_input.at(0), d_input.capacity() - 1, 0, 0, 1 });
    d_queue->wait();
}

void rounds::compute()
{
    update_jobs();
    const std::int64_t end_frame = compute::divide_up(next_round_end(), d_plan->hop);
    const auto frames = static_cast<int>(end_frame - d_next_frame);
    d_backend->run({ d_input.at(0), d_input.capacity() - 1, d_input.end(), d_next_frame, frames });
    if (d_plan->vector_output) {
        const channel_plan& each = d_plan->channels[0];
        d_backend->interleave({ d_series.data(),
                                d_rows.data(),
                                d_timelines.size(),
                                d_series_offsets[1] / each.sample_size(),
                                static_cast<std::size_t>(frames) * each.kept,
                                each.real });
    }
    d_round_first_frame = d_next_frame;
    d_next_frame = end_frame;
}

void rounds::compute(const long_round& work)
{
    update_jobs(work.outputs);
    const std::int64_t origin = d_next_frame * d_plan->hop - d_plan->overlap;
    const std::int64_t end = (d_next_frame + work.frames) * d_plan->hop;
    d_backend->run({ work.samples, longest_round - 1, end, d_next_frame, work.frames, origin });
    d_next_frame += work.frames;

    d_input.restart(end - d_plan->overlap);
    const std::size_t item_size = d_plan->format.item_size();
    while (d_input.end() < end) {
        const auto* from =
            static_cast<const std::byte*>(work.samples) + (d_input.end() - origin) * item_size;
        const std::size_t count = std::min<std::size_t>(d_input.room(), end - d_input.end());
        d_queue->copy(d_input.append(count), from, count * item_size);
    }
}

void rounds::wait()
{
    d_queue->wait_eagerly();
    d_input.drop_before(std::max<std::int64_t>(0, d_next_frame * d_plan->hop - d_plan->overlap));
    for (std::size_t index = 0; index < d_timelines.size(); ++index) {
        d_retuned |= d_timelines[index].forget_before(d_next_frame * d_plan->channels[index].kept);
    }
}

const void* rounds::result(std::size_t port, std::int64_t output) const
{
    const channel_plan& one = d_plan->channels[port];
    const std::size_t offset = (output - d_round_first_frame * one.kept) * one.sample_size();
    return d_plan->vector_output ? d_rows.data() + offset * d_timelines.size()
                                 : d_series.data() + d_series_offsets[port] + offset;
}

} // namespace gr::gpudsp::channelize
