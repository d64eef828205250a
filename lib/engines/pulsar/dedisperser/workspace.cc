// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/dedisperser/workspace.h"

#include "core/compute/arithmetic.h"
#include "core/compute/fft.h"
#include "core/compute/parallel.h"
#include "core/samples/mebibyte.h"
#include "engines/pulsar/dedisperser/backend.h"

#include <algorithm>

namespace gr::gpudsp::dedisperse {
namespace {

constexpr std::size_t point_bytes = 2 * sizeof(float);

// More than these buys no speed.
constexpr std::size_t most_for_sums = 1024 * mebibyte;
constexpr std::size_t most_for_voltages = 768 * mebibyte;
constexpr std::size_t most_for_gpu_spectra = 768 * mebibyte;
constexpr std::size_t most_for_cpu_spectra = 16 * mebibyte;

// Each slice repeats the frame's transforms.
constexpr int most_slices = 64;

//! That a GPU should filter with each chirp that it forms. With few trials, chirps cost little.
int frames_for_a_chirp(const plan& job) { return std::min(job.output.trials, 8); }

//! Enough frames to spread the cost of a chirp and fill the device, and few enough to stop soon.
int preferred_frames(const plan& job, const compute::device& where)
{
    const std::size_t samples = static_cast<std::size_t>(job.fft_size) * job.subbands;
    if (where.is_gpu()) {
        return static_cast<int>(std::clamp<std::size_t>(
            (std::size_t{ 40 } << 20) / samples, frames_for_a_chirp(job), 1 << 14));
    }
    const std::size_t by_time = (std::size_t{ 1 } << 28) * compute::thread_count() /
                                (samples * (job.settings.dms.size() + 1));
    const std::size_t by_size = (std::size_t{ 16 } << 20) / samples;
    return static_cast<int>(std::clamp<std::size_t>(std::min(by_time, by_size), 1, 1 << 10));
}

std::size_t sum_bytes(const workspace& cut, const plan& job)
{
    return job.output.values() * cut.pitch(job) * sizeof(float);
}

} // namespace

std::size_t workspace::history(const plan& job) const
{
    // The next batch's input arrives while this one is made.
    const std::size_t held = std::max(frames, job.settings.normalise_ffts) + frames * (batches - 1);
    // Frames may start and end inside an item, so that takes one to spare.
    const std::size_t item = job.settings.input.instants();
    return compute::round_up(held * job.step() + std::size_t{ 2 } * job.overlap + item - 1, item);
}

std::size_t workspace::history_bytes(const plan& job) const
{
    const stream_format& input = job.settings.input;
    return history(job) * job.instants_per_point / input.instants() * input.item_size();
}

std::size_t workspace::pitch(const plan& job) const
{
    return compute::round_up(static_cast<std::size_t>(frames) * (slice / job.presum), 32);
}

std::size_t workspace::spectrum_points(const plan& job) const
{
    return static_cast<std::size_t>(frames) * subbands * job.polarisations * job.fft_size;
}

std::size_t workspace::bytes(const plan& job, const compute::device& where) const
{
    const std::size_t spectra = spectrum_points(job) * point_bytes;
    // Carries, moments and scales for each series, and the tables.
    const std::size_t small = 48 * job.output.values() + sizeof(float) * job.bins;
    std::size_t total = history_bytes(job) + batches * sum_bytes(*this, job) + spectra + small;
    if (!where.is_gpu()) {
        return total;
    }
    if constexpr (compute::built_with_cuda) {
        // A batch for cuFFT to work in, and one to round the data up to whole batches.
        const auto for_cufft = [](std::size_t length) {
            return 2 * compute::gpu_fft_batch(length) * length * point_bytes;
        };
        const gpu_route route = route_on_gpu(job, where.gpu);
        total += for_cufft(job.fft_size / route.residues());
        total += route.stores_voltages ? trials * spectra : 0;
        total += route.has_halves ? spectra / 2 + spectra / job.bins + mebibyte : 0;
        total += route.fused ? 0 : for_cufft(job.bins);
    }
    return total;
}

workspace workspace::within(std::size_t limit, const plan& job, const compute::device& where)
{
    const auto fits = [&](const workspace& cut) { return cut.bytes(job, where) <= limit; };
    const std::size_t most_for_spectra =
        where.is_gpu() ? most_for_gpu_spectra : most_for_cpu_spectra;
    // As many subbands as there is room for, in tiles of even size.
    const auto widen = [&](workspace cut) {
        for (int tiles = 1; tiles <= job.subbands; ++tiles) {
            cut.subbands = compute::divide_up(job.subbands, tiles);
            if (cut.spectrum_points(job) * point_bytes <= most_for_spectra && fits(cut)) {
                break;
            }
        }
        return cut;
    };

    workspace cut{ preferred_frames(job, where), job.kept };
    cut.batches = where.is_gpu() ? 2 : 1;
    const auto is_excessive = [&](const workspace& tried) {
        return sum_bytes(tried, job) > most_for_sums &&
               (!where.is_gpu() || tried.frames > frames_for_a_chirp(job));
    };
    while (!fits(cut) || is_excessive(cut)) {
        if (cut.frames > 1) {
            // Even, because the fused kernel's thread groups share the frames out.
            cut.frames = std::max(1, cut.frames * 7 / 8 / 2 * 2);
        } else if (cut.batches > 1) {
            cut.batches = 1;
        } else if (cut.slice > std::max(job.kept / most_slices, job.presum)) {
            cut.slice = compute::round_up(compute::divide_up(cut.slice, 2), job.presum);
        } else {
            break;
        }
    }
    cut = widen(cut);

    cut.trials = static_cast<int>(std::clamp<std::size_t>(
        most_for_voltages / (cut.spectrum_points(job) * point_bytes), 1, job.settings.dms.size()));
    while (cut.trials > 1 && !fits(cut)) {
        cut.trials /= 2;
    }
    return cut;
}

} // namespace gr::gpudsp::dedisperse
