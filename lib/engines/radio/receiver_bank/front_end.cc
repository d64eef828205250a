// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/receiver_bank/front_end.h"

#include "core/compute/arithmetic.h"
#include "core/compute/steps.h"
#include "core/samples/require.h"
#include "engines/radio/channelizer/channel_error.h"
#include "engines/radio/channelizer/rounds.h"
#include "engines/radio/receiver_bank/floor_steps.h"
#include "engines/radio/receiver_bank/roster.h"

#include <algorithm>

namespace gr::gpudsp::receive {
namespace {

constexpr double longest_round = 0.35; // seconds

channel lane_for(bool is_wide, double bandwidth, double sample_rate)
{
    channel made;
    made.rate = is_wide ? wide_rate : narrow_rate;
    made.bandwidth = std::min(bandwidth, 0.95 * sample_rate);
    // Above 500 MS/s the channelizer has no room for so long a filter.
    made.transition = std::max(is_wide ? wide_transition : narrow_transition, 2e-6 * sample_rate);
    made.analytic = true;
    return made;
}

channelize::plan plan_for(const kernel::receiver_bank::settings& asked, double sample_rate)
{
    require(sample_rate == 0 || (sample_rate >= 4e3 && sample_rate <= 1e9),
            "the input's rate is {} Hz; receivers take 4 kHz to 1 GHz",
            sample_rate);
    channelize::settings wanted{ asked.format, { lane_for(false, 16e3, sample_rate) } };
    if (sample_rate >= least_wide_input) {
        wanted.channels.push_back(lane_for(true, 220e3, sample_rate));
    }
    wanted.latency = asked.latency;
    try {
        return { wanted, sample_rate };
    } catch (const channelize::channel_error&) {
        reject(
            "the input's rate, {} Hz, is in no simple ratio to 24 kHz; give it as a round number "
            "(sample_rate or --rate), or resample the input",
            sample_rate);
    }
}

//! The backend and the rounds are sized by the plan's channels.
const channelize::plan& loaded(channelize::plan& sizes, front_end::load expected)
{
    const std::vector<channelize::channel_plan> lanes = sizes.channels;
    sizes.channels.resize(2, lanes.front());
    sizes.channels.insert(sizes.channels.end(), expected.narrow, lanes.front());
    sizes.channels.insert(sizes.channels.end(), expected.wide, lanes.back());
    return sizes;
}

int frames_for(const channelize::plan& sizes, const compute::device& where)
{
    const auto most =
        static_cast<int>(longest_round * sizes.sample_rate / static_cast<double>(sizes.hop));
    return std::clamp(most, 1, channelize::frames_in_round(sizes, where));
}

//! As long as the samples that are sure to be held, for bins of 250 Hz at the finest.
int look_bits(const channelize::plan& sizes)
{
    const double longest = std::min({ static_cast<double>(sizes.hop),
                                      static_cast<double>(sizes.overlap),
                                      std::max(sizes.sample_rate / 250, 512.0) });
    return std::max(std::ilogb(longest), 2);
}

//! The square of Hann's, which leaks little. It gives each bin as a power in 1 Hz.
std::vector<float> look_window(const channelize::plan& sizes, int size)
{
    const double gain = (sizes.format.is_complex ? 1 : 2) /
                        samples::full_scale(sizes.format.encoding) /
                        std::sqrt(35.0 / 128 * size * sizes.sample_rate);
    std::vector<float> window(size);
    for (int k = 0; k < size; ++k) {
        window[k] =
            static_cast<float>(gain * std::pow(std::sin(compute::pi * (k + 0.5) / size), 4));
    }
    return window;
}

} // namespace

front_end::front_end(const kernel::receiver_bank::settings& asked,
                     double sample_rate,
                     load expected,
                     compute::queue& on)
    : d_queue(on),
      d_plan(plan_for(asked, sample_rate)),
      d_round_frames(frames_for(loaded(d_plan, expected), on.device())),
      d_input(on,
              asked.format.item_size(),
              compute::power_of_two_from(d_plan.overlap + 2 * d_plan.hop * d_round_frames + 1),
              core::history::layout::ring,
              "the receivers' input"),
      d_backend(channelize::make_backend(d_plan, d_round_frames, on)),
      d_look_bits(look_bits(d_plan)),
      d_window(on.upload(look_window(d_plan, 1 << d_look_bits), "a window")),
      d_looks(on.allocate((sizeof(point) * d_round_frames) << d_look_bits, "the noise's spectra")),
      d_spectra(on.allocate(d_looks.bytes(), "the noise's spectra")),
      d_look_fft(compute::make_row_fft<float>(on, std::size_t{ 1 } << d_look_bits, d_round_frames))
{
    on.zero(d_looks.data(), d_looks.bytes());
}

int front_end::round_ticks() const { return d_round_frames * lane(false).kept / narrow_tick + 1; }

std::int64_t front_end::rows_before(std::int64_t sample) const
{
    return compute::divide_up(lane(false).rate.outputs_before(sample), narrow_tick / tick_rows);
}

std::int64_t front_end::delay_of(bool is_wide) const
{
    return std::llround(lane(is_wide).delay / lane(is_wide).rate.samples_in(1));
}

channelize::tuning front_end::tuning_for(const design& wanted, double at, bool parts_swapped) const
{
    const bool is_wide = wanted.figures.is_wide();
    const channelize::placed_filter placed = d_plan.within_band(
        is_wide ? 1 : 0,
        d_plan.filter_for(is_wide ? 1 : 0, lane_for(is_wide, wanted.bandwidth, d_plan.sample_rate)),
        at + wanted.middle);
    return { at, placed.filter, !placed.filter, wanted.middle + placed.shift, parts_swapped };
}

void front_end::choose_floor_bins(job& one, double at, double bandwidth) const
{
    // The band's edges are left out, since a radio's filter lowers the noise there.
    const int size = 1 << d_look_bits;
    const bool is_complex = d_plan.format.is_complex;
    const double lowest = (is_complex ? -0.4 : 0.01) * size;
    const double highest = (is_complex ? 0.4 : 0.45) * size;
    const double bin = d_plan.sample_rate / size;
    const double wanted = std::max(64e3, 4 * bandwidth) / bin;
    one.bin_step = static_cast<int>(
        std::max(1.0, std::min(std::ceil(wanted / floor_bins), (highest - lowest) / floor_bins)));
    const int span = one.bin_step * floor_bins;
    const double middle = (is_complex ? at : std::abs(at)) / bin;
    one.first_bin =
        static_cast<int>(std::max(lowest, std::min(middle - span / 2.0, highest - span)));
}

void front_end::restart()
{
    d_input.restart();
    d_next_frame = 0;
    d_ended = false;
}

std::int64_t front_end::ticks_after(std::int64_t frames) const
{
    const std::int64_t ticks =
        std::max<std::int64_t>(frames * lane(false).kept - delay_of(false) - reach, 0) /
        narrow_tick;
    return std::min(ticks, compute::divide_up(rows(), tick_rows));
}

std::int64_t front_end::last_frame() const
{
    if (!d_ended || d_input.end() == 0) {
        return d_input.end() / d_plan.hop;
    }
    // Zeros after the end flush the filters.
    const std::int64_t needed =
        compute::divide_up(rows(), tick_rows) * narrow_tick + reach + delay_of(false);
    return compute::divide_up(needed, lane(false).kept);
}

round_span front_end::compute(const job* jobs, std::size_t count)
{
    const std::int64_t first = d_next_frame;
    const auto frames =
        static_cast<int>(std::min<std::int64_t>(last_frame() - first, d_round_frames));
    d_next_frame += frames;
    if (count > 0) {
        const std::int64_t mask = d_input.capacity() - 1;
        d_backend->run({ d_input.at(0), mask, d_input.end(), first, frames });
        compute::run_each(d_queue,
                          static_cast<std::size_t>(frames) << d_look_bits,
                          look_step{ d_input.at(0),
                                     mask,
                                     d_plan.format.encoding,
                                     d_plan.format.is_complex,
                                     first,
                                     d_plan.hop,
                                     d_input.end(),
                                     d_look_bits,
                                     d_window.data<float>(),
                                     d_looks.data<point>() });
        d_look_fft->run(d_looks.data<point>(), d_spectra.data<point>());
        compute::run_each(d_queue,
                          count * frames,
                          floor_step{ jobs, d_spectra.data<point>(), 1 << d_look_bits, frames },
                          256);
    }
    const auto span_of = [&](bool is_wide) {
        return band_span{ first * lane(is_wide).kept - delay_of(is_wide),
                          frames * lane(is_wide).kept };
    };
    const std::int64_t first_tick = ticks_after(first);
    return { first,
             frames,
             lane(false).kept,
             span_of(false),
             span_of(true),
             first_tick,
             static_cast<int>(ticks_done() - first_tick),
             d_ended && !can_compute() };
}

void front_end::release_input()
{
    d_input.drop_before(
        std::clamp<std::int64_t>(d_next_frame * d_plan.hop - d_plan.overlap, 0, d_input.end()));
}

} // namespace gr::gpudsp::receive
