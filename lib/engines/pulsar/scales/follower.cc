// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/scales/follower.h"

#include "core/compute/gpu.h"
#include "core/compute/gpu_share.h"
#include "core/compute/steps.h"
#include "core/samples/require.h"
#include "engines/pulsar/scales/gpu_steps.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace gr::gpudsp::scales {
namespace {

using compute::divide_up;

constexpr std::int64_t unknown = INT64_MAX / 2;
constexpr int cells_in_interval = 16;
//! Fewer sound cells than these are too few, and the ends are then taken to be shorter.
constexpr int narrowest_reach = 8;
//! Large cells wait until so many can be planned, since one window reads as much as several.
constexpr std::int64_t cells_together = 4;
constexpr const char* purpose = "measuring the spectra's scales";

//! Shorter for wide spectra, to bound what is held. The number of trials plays no part in it. A
//! multiple of 256 makes whole groups, which are measured fastest.
int interval_of(const settings& asked)
{
    const std::size_t usual = (std::size_t{ 1 } << 21) * asked.input.trials / asked.input.values();
    return asked.interval > 0
               ? asked.interval
               : static_cast<int>(std::clamp<std::size_t>(usual / 256 * 256, 256, 4096));
}

cell_shape shape_for(int interval)
{
    const auto rows = static_cast<int>(divide_up<std::int64_t>(interval, cells_in_interval));
    const int groups = std::clamp(rows / cell_shape::shortest_group, 1, cell_shape::most_groups);
    return { std::max(divide_up(rows, groups), cell_shape::shortest_group), groups };
}

} // namespace

follower::follower(const settings& asked, compute::queue& on)
    : d_settings(asked),
      d_queue(on),
      d_series(asked.input.values()),
      d_shape(shape_for(interval_of(asked))),
      d_reach(static_cast<int>(std::clamp<std::int64_t>(
          divide_up(std::int64_t{ interval_of(asked) } * widest_reach, cells_in_interval * rows()),
          narrowest_reach,
          widest_reach))),
      d_tracks(asked.input.trials, track(d_series / asked.input.trials, d_shape.rows(), d_reach)),
      d_drifted(on.upload(std::vector<unsigned>(1), purpose)),
      d_standing(on.upload(std::vector<samples::scale>(d_series), purpose)),
      d_extents_there(on.allocate(d_tracks.size() * sizeof(extent), purpose)),
      d_scales(d_series),
      d_scales_there(on.upload(d_scales, purpose))
{
}

void follower::restart(const stream_description& input)
{
    // Changes that were planned stand for the tracks, though their rows are gone.
    for (const auto& [when, scales] : std::exchange(d_changes, {})) {
        std::copy(scales.begin(), scales.end(), &d_scales[when.second * trial_series()]);
        ++d_version;
    }
    d_queue.copy(d_scales_there.data(), d_scales.data(), d_scales_there.bytes());
    d_held.restart();
    d_released = d_planned_cells = 0;
    d_finished = false;
    d_parts = compute::parts_of_gpu(input.powers_averaged,
                                    d_settings.input.polarisations,
                                    d_series,
                                    compute::parts_beside_download);
    if (d_frozen) {
        return;
    }
    const bool dedispersed = input.fft_span > 0 && input.overlap < input.fft_size;
    const double lost_share =
        dedispersed ? static_cast<double>(input.overlap) / static_cast<double>(input.fft_size) : 0;
    d_edge = static_cast<std::int64_t>(
        std::clamp(std::ceil(lost_share * static_cast<double>(input.fft_span)), 0.0, 1e12));
    const std::int64_t edge_cells = divide_up(d_edge, rows());
    d_extents.assign(d_tracks.size(), { unknown, edge_cells, unknown });
    d_extents_changed = true;
    // An FFT that holds zeros and then signal leaves faint ringing among the zeros, which looks
    // alive. So a scale is not final until that FFT is over.
    for (std::size_t trial = 0; d_settings.freezes && trial < d_tracks.size(); ++trial) {
        d_tracks[trial].freeze_after(divide_up(dedispersed ? input.fft_span : 0, rows()));
    }
    allocate(edge_cells);
}

void follower::allocate(std::int64_t edge_cells)
{
    const std::int64_t ahead = 2 * edge_cells + d_reach + 2;
    if (d_held.capacity() == (ahead + d_batch_cells) * rows()) {
        return;
    }
    d_queue.wait();
    d_pin.reset();
    d_ring_memory = {};
    d_held = {};

    const bool on_gpu = d_queue.device().is_gpu();
    const double cell_bytes = static_cast<double>(d_settings.input.item_size()) * d_shape.rows();
    const auto cells_in = [&](std::size_t bytes) {
        return static_cast<std::int64_t>(static_cast<double>(bytes) / cell_bytes);
    };
    const std::size_t limit = d_settings.memory_limit > 0 || !on_gpu ? d_settings.memory_limit
                                                                     : d_queue.free_memory() / 2;
    const std::int64_t to_spare = cells_in(limit) - ahead;
    const bool fits_gpu = on_gpu && to_spare >= 1;
    const std::int64_t useful = cells_in(std::size_t{ on_gpu ? 256U : 4U } << 20);
    d_batch_cells = std::clamp<std::int64_t>(
        fits_gpu ? std::min(std::max(useful, cells_together), to_spare) : useful, 1, 512);
    d_least_cells = fits_gpu && useful <= cells_together ? d_batch_cells : 1;
    const std::int64_t cells = ahead + d_batch_cells;
    if (!fits_gpu && cells > cells_in(compute::host_memory() / 2)) {
        fail("holding {} spectra to measure their scale takes {:.3g} GiB, too much of the host's "
             "memory; shorten the scaling interval, or use fewer DMs at a time",
             cells * rows(),
             static_cast<double>(cells) * cell_bytes / (1 << 30));
    }
    const std::size_t bytes = cells * rows() * d_settings.input.item_size();
    d_ring_memory =
        fits_gpu ? d_queue.allocate(bytes, purpose) : compute::allocate_on_host(bytes, purpose);
    void* ring = d_ring_memory.data();
    if (on_gpu && !fits_gpu) {
        d_pin = compute::pin_host_memory(d_queue.device().gpu, ring, bytes);
        if (!d_pin) {
            fail("the spectra whose scale is measured take {}, which is over their limit on the "
                 "GPU and cannot be pinned on the host; raise the limit (--gpu-memory or "
                 "memory_limit), or shorten the scaling interval",
                 compute::in_words(bytes));
        }
        ring = d_pin.get();
    }
    const auto slots = static_cast<int>(cells + ahead);
    d_cells = d_queue.allocate(slots * d_series * sizeof(noise), purpose);
    d_table = { d_cells.data<noise>(), d_series, slots };
    d_estimates = d_queue.allocate((d_batch_cells + 1) * d_series * sizeof(noise), purpose);
    d_knots = d_queue.allocate((d_batch_cells + 2) * d_series * sizeof(samples::scale), purpose);
    d_progress = {};
    d_held = { ring, d_settings.input.item_size(), cells * rows() };
}

std::size_t follower::room() const
{
    if (d_finished || d_frozen) {
        return 0;
    }
    return d_held.capacity() - d_held.held();
}

void follower::measure(const float* input, std::int64_t count)
{
    const std::int64_t begun = d_held.end() % rows();
    const std::size_t cells = divide_up(begun + count, rows());
    const std::int64_t first = d_held.end() / rows();
    float* const ring = d_held.at<float>(d_held.end() - begun);
    // A core takes whole cache lines, and runs of them if it can: only those are prefetched.
    if (!d_queue.device().is_gpu() && d_series >= 256) {
        const measure_step<256> step{ ring, begun, input, begun + count, first, d_shape, d_table };
        compute::run_each_on_cpu(cells * step.strips(), step, 1);
    } else if (!d_queue.device().is_gpu()) {
        const measure_step<16> step{ ring, begun, input, begun + count, first, d_shape, d_table };
        compute::run_each_on_cpu(cells * step.strips(), step, 16);
    } else if constexpr (compute::built_with_cuda) {
        const measure_step<1> step{ ring, begun, input, begun + count, first, d_shape, d_table };
        run_on_gpu(d_queue, d_parts, cells * step.strips(), step);
    }
}

void follower::hold(const float* input, std::size_t count)
{
    for (auto left = static_cast<std::int64_t>(count); left > 0;) {
        const std::int64_t more = std::min<std::int64_t>(left, d_held.room());
        if (d_held.end() % rows() + more >= rows()) {
            measure(input, more);
            d_held.append(more);
        } else {
            d_queue.copy(d_held.append(more), input, more * d_series * sizeof(float));
        }
        input += more * d_series;
        left -= more;
    }
}

void follower::end_extent(extent& trial, std::int64_t length)
{
    if (trial.rows != unknown) {
        return;
    }
    trial.rows = length;
    trial.end_sound = d_edge > 0 ? (length - d_edge) / rows() : divide_up(length, rows());
    if (trial.end_sound - trial.first_sound < narrowest_reach) {
        const std::int64_t edge = std::min(d_edge, length / 3);
        trial.first_sound = edge / rows();
        trial.end_sound = divide_up(length - edge, rows());
    }
    d_extents_changed = true;
}

void follower::end_trial(int trial, std::size_t more)
{
    if (!d_frozen) {
        end_extent(d_extents.at(trial), d_held.end() + static_cast<std::int64_t>(more));
    }
}

void follower::finish()
{
    if (std::exchange(d_finished, true) || d_frozen) {
        return;
    }
    if (d_held.end() % rows() > 0) {
        measure(nullptr, 0);
    }
    for (extent& trial : d_extents) {
        end_extent(trial, d_held.end());
    }
}

std::int64_t follower::releasable_cells() const
{
    if (d_finished || d_frozen) {
        return divide_up(d_held.end(), rows());
    }
    // A cell needs the next one's window, which must be known to be clear of the end.
    const std::int64_t last_centre = (d_held.end() - d_edge) / rows() - 1 - d_reach;
    const std::int64_t least = std::max(divide_up(d_edge, rows()), d_planned_cells + d_least_cells);
    return last_centre >= least ? last_centre : d_planned_cells;
}

std::vector<float> follower::measure_progress(std::int64_t cells)
{
    const std::size_t trials = d_tracks.size();
    const std::size_t knots = d_tracks[0].knots().size();
    std::vector<samples::scale> all;
    for (const track& trial : d_tracks) {
        all.insert(all.end(), trial.knots().begin(), trial.knots().end());
    }
    d_queue.copy(d_knots.data(), all.data(), all.size() * sizeof(samples::scale));
    if (d_progress.bytes() == 0) {
        d_progress = d_queue.allocate(d_batch_cells * rows() * trials * sizeof(float), purpose);
    }
    const std::size_t count = cells * rows() * trials;
    compute::run_each(d_queue,
                      count,
                      progress_step{ d_held.at<float>(0),
                                     d_held.capacity(),
                                     d_planned_cells * rows(),
                                     d_shape.rows(),
                                     trials,
                                     trial_series(),
                                     d_extents_there.data<extent>(),
                                     d_knots.data<samples::scale>(),
                                     knots / trial_series(),
                                     d_progress.data<float>() },
                      256);
    return d_queue.download(d_progress.data<float>(), count);
}

void follower::plan(std::int64_t end_cell)
{
    if (std::exchange(d_extents_changed, false)) {
        d_queue.copy(d_extents_there.data(), d_extents.data(), d_extents_there.bytes());
    }
    const bool begins = d_planned_cells == 0;
    const std::int64_t cells = end_cell - d_planned_cells;
    const window_step step{ d_table,
                            begins ? 0 : d_planned_cells + 1,
                            static_cast<unsigned>(cells + (begins ? 1 : 0)),
                            d_shape.rows(),
                            d_reach,
                            trial_series(),
                            d_extents_there.data<extent>(),
                            d_standing.data<samples::scale>(),
                            d_estimates.data<noise>(),
                            d_drifted.data<unsigned>() };
    if (!d_queue.device().is_gpu()) {
        compute::run_each_on_cpu(step.count(), step, 256);
    } else if constexpr (compute::built_with_cuda) {
        run_on_gpu(d_queue, d_parts, step.count(), step);
    }
    const auto all_tracks = [&](bool (track::*holds)() const) {
        return std::all_of(d_tracks.begin(), d_tracks.end(), std::mem_fn(holds));
    };
    if (!begins && all_tracks(&track::is_at_rest) &&
        d_queue.download(d_drifted.data<unsigned>(), 1)[0] == 0) {
        return;
    }

    d_queue.zero(d_drifted.data(), d_drifted.bytes());
    const std::vector<noise> estimates =
        d_queue.download(d_estimates.data<noise>(), step.cells * d_series);
    const std::size_t trials = d_tracks.size();
    std::vector<samples::scale> standing(d_series);
    std::vector<char> steep(trials);
    compute::parallel_for(trials, [&](std::size_t trial) {
        const noise* own = &estimates[trial * trial_series()];
        if (begins) {
            d_tracks[trial].begin(own);
        }
        d_tracks[trial].extend(own + (begins ? d_series : 0), cells, d_series);
        std::copy_n(d_tracks[trial].standing(), trial_series(), &standing[trial * trial_series()]);
        steep[trial] = d_tracks[trial].is_steep() ? 1 : 0;
    });
    d_queue.copy(d_standing.data(), standing.data(), d_standing.bytes());
    const std::vector<float> sums = std::count(steep.begin(), steep.end(), 1) > 0
                                        ? measure_progress(cells)
                                        : std::vector<float>(trials);
    std::vector<std::vector<change>> changes(trials);
    compute::parallel_for(trials, [&](std::size_t trial) {
        changes[trial] = d_tracks[trial].plan(
            d_planned_cells * rows(), d_extents[trial].rows, &sums[trial], trials);
    });
    for (std::size_t trial = 0; trial < trials; ++trial) {
        for (change& next : changes[trial]) {
            d_changes[{ next.row, trial }] = std::move(next.scales);
        }
    }
    d_frozen = all_tracks(&track::is_frozen);
}

scaled_rows follower::release(std::size_t most)
{
    if (d_released >= d_planned_cells * rows() && !d_frozen) {
        const std::int64_t end_cell = std::min(releasable_cells(), d_planned_cells + d_batch_cells);
        plan(end_cell);
        d_planned_cells = end_cell;
    }
    const std::uint64_t version = d_version;
    while (!d_changes.empty() && d_changes.begin()->first.first == d_released) {
        const auto next = d_changes.extract(d_changes.begin());
        std::copy(next.mapped().begin(),
                  next.mapped().end(),
                  &d_scales[next.key().second * trial_series()]);
        d_version = version + 1;
    }
    if (d_version != version) {
        d_queue.copy(d_scales_there.data(), d_scales.data(), d_scales_there.bytes());
    }
    const std::int64_t end =
        std::min({ d_held.end(),
                   d_frozen ? unknown : d_planned_cells * rows(),
                   d_changes.empty() ? unknown : d_changes.begin()->first.first,
                   (d_released / d_held.capacity() + 1) * d_held.capacity() });
    const scaled_rows released{ d_held.at<float>(d_released),
                                std::min<std::size_t>(most, end - d_released) };
    d_released += static_cast<std::int64_t>(released.count);
    d_held.drop_before(d_released / rows() * rows());
    return released;
}

} // namespace gr::gpudsp::scales
