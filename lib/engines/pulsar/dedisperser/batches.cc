// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/dedisperser/batches.h"

#include "core/compute/arithmetic.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace gr::gpudsp::dedisperse {
namespace {

// A last block with fewer samples than this keeps the scales of the block before.
constexpr std::int64_t fewest_samples_to_measure = 1024;
// Waiting in short steps lets the caller append input between them.
constexpr std::chrono::microseconds short_wait(10);
// The GPU would idle while the thread wakes, so it stays awake for a batch's expected end.
constexpr std::chrono::microseconds waking(200);

} // namespace

batches::batches(plan job, const workspace& cut, compute::queue& on)
    : d_job(std::move(job)),
      d_cut(cut),
      d_queue(on),
      d_transforms(compute::make_queue(on.device(), compute::priority::bulk)),
      d_gathers(compute::make_queue(on.device())),
      d_history(
          on,
          d_job.settings.input.item_size(),
          static_cast<std::int64_t>(cut.history_bytes(d_job) / d_job.settings.input.item_size()),
          core::history::layout::ring,
          "the held input")
{
    const std::size_t series = d_job.output.values();
    d_saw_invalid = on.upload(std::vector<int>{ 0 }, "a flag");
    for (int i = 0; i < cut.batches; ++i) {
        d_sums.push_back(
            on.allocate(series * cut.pitch(d_job) * sizeof(float), "the detected output"));
    }
    for (compute::buffer& carry : d_carries) {
        carry = on.allocate(series * sizeof(double), "the unfinished spectrum");
    }
    if (d_job.settings.normalise_ffts > 0) {
        d_moments = on.allocate(2 * series * sizeof(double), "the channels' statistics");
        d_scales = on.allocate(series * sizeof(samples::scale), "the channels' scales");
    }
    if (!on.device().is_gpu()) {
        d_backend = make_cpu_backend(d_job, d_cut);
    } else if constexpr (compute::built_with_cuda) {
        d_backend = make_gpu_backend(d_job, d_cut, *d_transforms, *d_gathers);
    }
}

std::size_t batches::room()
{
    // Before the stream starts the first frame's zeros count too, so a frame never laps the ring.
    const std::int64_t start =
        start_of(d_making.count > 0 ? d_making.first_frame : d_transformed / d_job.kept);
    const std::int64_t item = d_job.settings.input.instants();
    d_history.drop_before(start < 0 ? -compute::divide_up(-start, item) : start / item);
    return d_finished ? 0 : d_history.room();
}

void* batches::append(std::size_t items, const std::vector<samples::lost_stretch>& lost)
{
    for (samples::lost_stretch stretch : lost) {
        stretch.begin += instants();
        stretch.end += instants();
        d_lost.add(stretch);
    }
    return d_history.append(items);
}

std::int64_t batches::restart(std::int64_t first_instant)
{
    settle();
    d_transforms->wait();
    d_making = d_leaving = {};
    d_finished = false;
    d_lost.clear();
    d_measured_frames = d_scaled_frames = 0;
    const std::int64_t frame = first_instant == 0 ? 0
                                                  : compute::divide_up(first_instant - start_of(0),
                                                                       start_of(1) - start_of(0));
    d_history.restart(first_instant / d_job.settings.input.instants());
    d_transformed = frame * d_job.kept;
    // A first row that began in the frame before is incomplete, and not among those asked for.
    d_carried = d_transformed % d_job.settings.decimation / d_job.presum;
    d_queue.zero(d_carries[0].data(), d_carries[0].bytes());
    return d_transformed / d_job.settings.decimation;
}

std::pair<std::int64_t, std::int64_t> batches::input_for(std::int64_t first_row,
                                                         std::int64_t end_row) const
{
    const std::int64_t decimation = d_job.settings.decimation;
    const std::int64_t item = d_job.settings.input.instants();
    const std::int64_t first = start_of(first_row * decimation / d_job.kept);
    const std::int64_t end = start_of((end_row * decimation - 1) / d_job.kept) +
                             std::int64_t{ d_job.fft_size } * d_job.instants_per_point;
    return { std::max<std::int64_t>(first, 0) / item * item, compute::round_up(end, item) };
}

std::int64_t batches::channel_samples() const
{
    return instants() / d_job.instants_per_point / d_job.settings.channels;
}

std::int64_t batches::start_of(std::int64_t frame) const
{
    return (frame * d_job.step() - d_job.overlap) * d_job.instants_per_point;
}

std::int64_t batches::used_samples() const
{
    const std::int64_t decimation = d_job.settings.decimation;
    return channel_samples() / decimation * decimation;
}

std::int64_t batches::complete_frames() const
{
    if (d_finished) {
        return compute::divide_up(channel_samples(), d_job.kept);
    }
    return std::max<std::int64_t>(instants() / d_job.instants_per_point - d_job.overlap, 0) /
           d_job.step();
}

std::int64_t batches::ready_frames() const
{
    return d_job.settings.normalise_ffts > 0 ? d_scaled_frames : complete_frames();
}

bool batches::can_transform() const
{
    return d_transformed < ready_frames() * d_job.kept &&
           !(d_finished && d_transformed >= used_samples());
}

bool batches::can_measure() const
{
    return d_job.settings.normalise_ffts > 0 && d_transformed == d_scaled_frames * d_job.kept &&
           (d_finished ? d_scaled_frames : d_measured_frames) < complete_frames();
}

bool batches::has_work() const
{
    return d_leaving.count > 0 || d_making.count > 0 || can_transform() || can_measure();
}

std::size_t batches::pull(float* rows, std::size_t most)
{
    settle();
    advance();
    if (d_leaving.count == 0 && d_making.count > 0) {
        const auto taken = std::chrono::steady_clock::now() - d_begun;
        if (!d_transforms->idle()) {
            if (d_job.settings.dms.size() >= dms_worth_sleeping_for &&
                std::chrono::abs(taken - d_last_took) > waking) {
                std::this_thread::sleep_for(short_wait);
            }
            return 0;
        }
        d_last_took = taken;
        d_leaving = std::exchange(d_making, {});
        advance();
    }
    return d_leaving.count > 0 && most > 0 ? gather(rows, most) : 0;
}

void batches::settle()
{
    if (std::exchange(d_is_gathering, false)) {
        d_queue.follow(*d_gathers);
    }
}

void batches::advance()
{
    if (d_making.count > 0 || (d_leaving.count > 0 && d_sums.size() == 1)) {
        return;
    }
    if (can_transform()) {
        d_queue.wait_eagerly(); // for the input to arrive, and the last use of these sums to end
        transform();
    } else if (can_measure() && d_leaving.count == 0) {
        if (d_measured_frames < complete_frames()) {
            measure();
        }
        adopt_moments();
    }
}

void batches::run_backend(const piece& work)
{
    d_lost.forget_before(start_of(d_transformed / d_job.kept));
    const std::int64_t end = start_of(work.first_frame + work.frames - 1) +
                             std::int64_t{ d_job.fft_size } * d_job.instants_per_point;
    d_backend->transform({ d_history.at(0),
                           static_cast<std::int64_t>(d_cut.history(d_job)),
                           instants(),
                           d_lost.view(*d_transforms, start_of(work.first_frame), end),
                           d_saw_invalid.data<int>() },
                         work);
}

bool batches::saw_invalid_samples()
{
    const bool seen = d_transforms->download(d_saw_invalid.data<int>(), 1)[0] != 0;
    d_transforms->zero(d_saw_invalid.data(), d_saw_invalid.bytes());
    return seen;
}

void batches::measure()
{
    if (d_measured_frames == d_scaled_frames) {
        d_queue.zero(d_moments.data(), d_moments.bytes());
    }
    d_queue.wait();
    const std::int64_t samples = channel_samples();
    const std::int64_t block_end = d_scaled_frames + d_job.settings.normalise_ffts;
    const std::int64_t filled = std::min({ complete_frames(), samples / d_job.kept, block_end });
    // The stream's last frame goes alone, since only part of it counts.
    const auto frames = std::clamp<std::int64_t>(filled - d_measured_frames, 1, d_cut.frames);
    const auto end = std::min<std::int64_t>(d_job.kept, samples - d_measured_frames * d_job.kept);
    run_backend({ d_measured_frames,
                  static_cast<int>(frames),
                  0,
                  static_cast<int>(end),
                  nullptr,
                  0,
                  d_moments.data<double>() });
    d_transforms->wait();
    d_measured_frames += frames;
}

void batches::adopt_moments()
{
    if (d_measured_frames < d_scaled_frames + d_job.settings.normalise_ffts &&
        !(d_finished && d_measured_frames == complete_frames())) {
        return;
    }
    const std::int64_t samples =
        std::min(channel_samples(), d_measured_frames * d_job.kept) - d_scaled_frames * d_job.kept;
    const std::int64_t block = std::int64_t{ d_job.settings.normalise_ffts } * d_job.kept;
    if (d_scaled_frames == 0 || samples >= std::min(block, fewest_samples_to_measure)) {
        const std::size_t series = d_job.output.values();
        const std::vector<double> moments = d_queue.download(d_moments.data<double>(), 2 * series);
        std::vector<samples::scale> scales(series);
        for (std::size_t i = 0; i < series; ++i) {
            const double mean = moments[2 * i] / static_cast<double>(samples);
            const double variance = moments[2 * i + 1] / static_cast<double>(samples) - mean * mean;
            scales[i] = { static_cast<float>(mean),
                          variance > 0 ? static_cast<float>(std::sqrt(variance)) : 0.0F };
        }
        d_queue.copy(d_scales.data(), scales.data(), d_scales.bytes());
        d_queue.wait();
    }
    d_scaled_frames = d_measured_frames;
}

void batches::transform()
{
    piece work{};
    work.first_frame = d_transformed / d_job.kept;
    work.frames =
        static_cast<int>(std::min<std::int64_t>(d_cut.frames, ready_frames() - work.first_frame));
    work.begin = static_cast<int>(d_transformed % d_job.kept);
    work.end = std::min(work.begin + d_cut.slice, d_job.kept);
    work.sums = d_sums[d_batches_begun++ % d_sums.size()].data<float>();
    work.pitch = d_cut.pitch(d_job);
    d_begun = std::chrono::steady_clock::now();
    run_backend(work);

    std::int64_t samples = std::int64_t{ work.frames } * (work.end - work.begin);
    if (d_finished) {
        samples = std::min(samples, used_samples() - d_transformed);
    }
    d_transformed += samples;
    d_making = { work.sums, samples / d_job.presum, work.first_frame };
}

std::size_t batches::gather(float* rows, std::size_t most)
{
    gathering work{};
    work.sums = d_leaving.sums;
    work.pitch = d_cut.pitch(d_job);
    work.series = d_job.output.values();
    work.per_row = d_job.settings.decimation / d_job.presum;
    work.carried = d_carried;
    const std::int64_t left = d_leaving.count;
    const auto rows_wanted = static_cast<std::int64_t>(std::min<std::size_t>(most, left));
    work.count = std::min(left, rows_wanted * work.per_row - d_carried);
    work.carry = d_carries[0].data<double>();
    work.next_carry = d_carries[1].data<double>();
    work.gain = 1.0F / static_cast<float>(d_job.settings.decimation);
    work.scales = d_scales.data<samples::scale>();
    work.rows = rows;
    d_gathers->follow(d_queue);
    d_is_gathering = true;
    d_backend->gather(work);

    std::swap(d_carries[0], d_carries[1]);
    d_leaving.sums += work.count;
    d_leaving.count -= work.count;
    d_carried = (d_carried + work.count) % work.per_row;
    return work.whole_rows();
}

} // namespace gr::gpudsp::dedisperse
