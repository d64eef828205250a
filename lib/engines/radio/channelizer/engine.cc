// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/steps.h"
#include "core/engine/engine_base.h"
#include "core/samples/require.h"
#include "engines/radio/channelizer/control.h"
#include "engines/radio/channelizer/output_labels.h"
#include "engines/radio/channelizer/rounds.h"
#include "engines/radio/channelizer/sideband_step.h"

#include <algorithm>
#include <utility>

namespace gr::gpudsp::channelize {
namespace {

//! emit() starts a round and its copies, which run on while the next input is fed.
class engine : public kernel::channelizer, public core::engine_base
{
public:
    engine(const settings& asked, const kernel::placement& where)
        : engine_base("channelizer", { asked.format }, formats_of_outputs(asked), where),
          d_settings(asked),
          d_control(asked.channels, asked.center_freq),
          d_fits(asked.channels.size())
    {
    }

    void submit(const std::vector<request>& requests) override { d_control.submit(requests); }
    std::vector<channel> channels() const override { return d_control.channels(); }

    std::vector<std::complex<double>> taps(int index) const override
    {
        known_plan(); // without which there are no filters
        return d_control.filter_of(index)->taps();
    }

    double delay(int index) const override
    {
        const double sample_rate = known_plan()->sample_rate;
        return d_control.filter_of(index)->delay() / sample_rate;
    }

    std::int64_t fft_size() const override { return known_plan()->fft_size; }
    std::int64_t overlap() const override { return known_plan()->overlap; }
    std::int64_t batch_size() const override
    {
        return frames_in_round(*known_plan(), where()) * known_plan()->hop;
    }

    void expect_rate(double sample_rate) override
    {
        queue().select();
        // Later, a radio that is tuned away must not end the run.
        if (!d_has_run && sample_rate > 0) {
            d_control.require_channels_in_band(sample_rate, d_settings.format.is_complex);
        }
        // Last, since the filters may take seconds.
        if (!d_rounds || d_plan->sample_rate != sample_rate) {
            make_plan(sample_rate);
        }
    }

private:
    //! How much of a channel's passband lies in the input's band.
    enum class fit : std::uint8_t { whole, part, none };

    std::shared_ptr<const plan> known_plan() const
    {
        auto sizes = std::atomic_load(&d_plan);
        if (!sizes) {
            fail("the input's rate is not known yet; give the channelizer sample_rate, or call "
                 "prepare()");
        }
        return sizes;
    }

    void make_plan(double sample_rate)
    {
        require_between_segments();
        const auto sizes = std::make_shared<const plan>(
            d_settings, sample_rate, [this](const std::string& message) { warn(message); });
        if (d_rounds) {
            d_rounds->wait();
            d_rounds.reset();
        }
        auto next = std::make_unique<rounds>(sizes, where());
        d_control.attach(sizes);
        d_rounds = std::move(next);
        std::atomic_store(&d_plan, sizes);
        d_fastest = std::max_element(sizes->channels.begin(),
                                     sizes->channels.end(),
                                     [](const auto& a, const auto& b) { return a.kept < b.kept; }) -
                    sizes->channels.begin();
        if (sizes->fft_size > 16 * sizes->hop) {
            warn(fmt::format(
                "each FFT of {} takes in only {} new samples, which is slow; allow more "
                "latency or a larger fft_size, or shorten the filters",
                sizes->fft_size,
                sizes->hop));
        }
    }

    //! Takes on the changes before an item, and the input's centre and rate.
    void follow(const stream_description& input, std::int64_t now, std::int64_t end)
    {
        if (!is_under_way()) {
            d_control.advance(now, end);
            d_control.note_tagged_center(
                input.frequencies.empty() ? std::nullopt : std::optional(input.frequencies[0]),
                d_has_run);
        }
        expect_rate(input.sample_rate);
    }

    void
    label(std::vector<output_labels>& labels, const channel_state& state, std::int64_t output) const
    {
        const bool in_vector = d_settings.vector_output;
        const double offset = d_plan->channels[state.index].offset;
        labels[in_vector ? 0 : state.index].retune(
            output, in_vector ? state.index : 0, state.frequency - offset, state.filter->delay());
    }

    //! Starts `labels` afresh, and returns what they say.
    descriptions label_all(std::vector<output_labels>& labels,
                           const stream_description& input) const
    {
        labels.clear();
        for (const stream_format& format : output_formats()) {
            labels.emplace_back(format, d_plan->channels[labels.size()].rate, input);
        }
        for (const channel_state& state : d_control.states()) {
            label(labels, state, 0);
        }
        descriptions described;
        for (output_labels& port : labels) {
            port.advance(0);
            described.push_back(port.from(0));
        }
        return described;
    }

    descriptions plan_for(const stream_description& input) override
    {
        follow(input, 0, 0);
        std::vector<output_labels> labels;
        return label_all(labels, input);
    }

    //! The samples from the last segment's start to this one's.
    std::int64_t elapsed_before(const stream_description& next)
    {
        const std::int64_t received = d_rounds->input().end();
        if (!next.start_time || !d_segment.start_time) {
            return received;
        }
        const timestamp expected = d_segment.start_time->advanced(received, next.sample_rate);
        const std::int64_t lost =
            std::llround(next.start_time->seconds_since(expected) * next.sample_rate);
        if (lost != 0 && d_gaps++ == 0) {
            warn(
                fmt::format("rx_time jumps by {} samples at item {}; the channels have a gap there",
                            lost,
                            first_input()));
        }
        return received + lost;
    }

    descriptions open(const stream_description& input) override
    {
        const auto first = static_cast<std::int64_t>(first_input());
        if (first == 0) {
            d_late_changes = d_gaps = 0;
        }
        follow(input, first, first + 1);
        const bool runs_on = first > 0 && d_segment.sample_rate == input.sample_rate;
        d_rounds->restart(runs_on ? std::optional(elapsed_before(input)) : std::nullopt);
        d_segment = input;
        d_emitted = 0;
        d_has_run = true;
        for (const channel_state& state : d_control.states()) {
            tune(state, 0);
        }
        return label_all(d_labels, input);
    }

    //! A lower sideband is turned upright. That of real samples is so at its negative frequencies.
    bool swaps_parts() const { return d_segment.lower_sideband && d_settings.format.is_complex; }

    void tune(const channel_state& state, std::int64_t output)
    {
        const double at = state.frequency - state.center;
        const placed_filter placed = is_in_band(state.frequency, state.center, d_plan->sample_rate)
                                         ? d_plan->within_band(state.index, state.filter, at)
                                         : placed_filter{};
        note_fit(state, placed);
        d_rounds->tune(state.index,
                       output,
                       placed.filter
                           ? tuning{ at, placed.filter, state.muted, placed.shift, swaps_parts() }
                           : tuning{ 0, state.filter, true });
    }

    void note_fit(const channel_state& state, const placed_filter& placed)
    {
        const fit now = !placed.filter ? fit::none : placed.shift == 0 ? fit::whole : fit::part;
        if (std::exchange(d_fits[state.index], now) == now) {
            return;
        }
        if (now == fit::none) {
            warn(fmt::format(
                "channel {} at {} Hz is outside the band around {} Hz, and is silent until "
                "that changes",
                state.index,
                state.frequency,
                state.center));
        } else if (now == fit::part) {
            const double middle = state.frequency + placed.shift;
            const double half = placed.filter->shape().bandwidth * d_plan->sample_rate / 2;
            warn(fmt::format("channel {} crosses the band's edge, and passes only {:.10g} to "
                             "{:.10g} Hz",
                             state.index,
                             middle - half,
                             middle + half));
        }
    }

    std::size_t feed(std::size_t most) override
    {
        core::history& held = d_rounds->input();
        auto* first = held.at<unsigned char>(held.end());
        const std::size_t count = held.read_from(input(), most);
        if (count > 0 && swaps_parts()) {
            compute::run_each(
                queue(), count, sideband_step{ first, d_settings.format.item_size() / 2 });
        }
        return count;
    }
    void close(kernel::ending /*kind*/) override { d_rounds->end(); }

    void forget() override
    {
        d_control.drop_timed_changes();
        d_has_run = false;
    }

    std::int64_t outputs_computed(std::size_t channel) const
    {
        return d_plan->channels[channel].rate.outputs_before(d_rounds->samples_done());
    }

    bool can_emit() const override
    {
        return d_emitted < outputs_computed(d_fastest) || d_rounds->can_compute();
    }

    //! If the caller's memory has the input and the room for several rounds, copies are saved.
    std::optional<long_round> find_long_round()
    {
        const std::int64_t done = d_rounds->samples_done();
        const std::int64_t held = d_rounds->input().end() - done;
        const std::int64_t ahead = held + static_cast<std::int64_t>(input().available());
        long_round work{ input().in_one_piece(held + d_plan->overlap), 0, {} };
        // Real samples are read in pairs.
        const std::size_t unit =
            d_settings.format.item_size() * (d_settings.format.is_complex ? 1 : 2);
        if (work.samples == nullptr || reinterpret_cast<std::uintptr_t>(work.samples) % unit != 0 ||
            done < d_plan->overlap || d_settings.vector_output || swaps_parts() ||
            output_count() < static_cast<int>(d_plan->channels.size())) {
            return std::nullopt;
        }
        std::int64_t frames =
            std::min(ahead - 1, longest_round - d_plan->overlap - 1) / d_plan->hop;
        for (int port = 0; port < output_count(); ++port) {
            frames =
                std::min<std::int64_t>(frames, output(port).space() / d_plan->channels[port].kept);
            work.outputs.push_back(static_cast<float*>(output(port).write_pointer()));
        }
        work.frames = static_cast<int>(frames);
        return frames * d_plan->hop > held ? std::optional(std::move(work)) : std::nullopt;
    }

    //! Returns whether the results are in the outputs already.
    bool compute_round()
    {
        const std::optional<long_round> direct = find_long_round();
        const std::int64_t end = direct ? d_rounds->samples_done() + direct->frames * d_plan->hop
                                        : d_rounds->next_round_end();
        const auto first = static_cast<std::int64_t>(first_input());
        for (const channel_state& state :
             d_control.advance(first + d_rounds->samples_done(), first + end)) {
            const std::int64_t wanted = d_plan->channels[state.index].rate.outputs_before(
                std::max<std::int64_t>(state.at - first, 0));
            const std::int64_t earliest = outputs_computed(state.index);
            if (state.at != request::at_once && (wanted < earliest || state.at < first) &&
                d_late_changes++ == 0) {
                warn(fmt::format("the change of channel {} at item {} came after its output was "
                                 "computed, and applies from item {}; ask earlier",
                                 state.index,
                                 state.at,
                                 first + d_rounds->samples_done()));
            }
            tune(state, std::max(wanted, earliest));
            label(d_labels, state, std::max(wanted, earliest));
        }
        if (direct) {
            input().skip(end - d_rounds->input().end());
            d_rounds->compute(*direct);
        } else {
            d_rounds->compute();
        }
        return direct.has_value();
    }

    //! A port's outputs to those of the fastest.
    ratio pace_of(int port) const
    {
        return { d_plan->channels[port].kept, d_plan->channels[d_fastest].kept };
    }

    void emit() override
    {
        queue().wait_eagerly(); // for the input to arrive
        d_unsettled = true;
        const bool is_in_place = d_emitted == outputs_computed(d_fastest) && compute_round();
        // Ports advance together in time, or a block that joins two of them could wait for ever.
        std::int64_t end = outputs_computed(d_fastest);
        for (int port = 0; port < output_count(); ++port) {
            const std::int64_t done = pace_of(port).outputs_before(d_emitted);
            const auto space = std::min<std::size_t>(output(port).space(), end - d_emitted);
            end = std::min(end,
                           pace_of(port).samples_within(done + static_cast<std::int64_t>(space)));
        }
        std::vector<compute::transfer> transfers;
        for (int port = 0; port < output_count(); ++port) {
            const std::int64_t first =
                std::min(pace_of(port).outputs_before(d_emitted), outputs_computed(port));
            const std::int64_t last =
                std::min(pace_of(port).outputs_before(end), outputs_computed(port));
            if (is_in_place) {
                output(port).wrote(last - first);
            } else {
                output(port).append(
                    d_rounds->queue(), d_rounds->result(port, first), last - first, transfers);
            }
            for (output_labels& labels = d_labels[port]; labels.next_retune() < last;) {
                if (const std::int64_t at = labels.next_retune(); labels.advance(at)) {
                    put_mark({ port, first_output(port) + at, labels.from(at) });
                }
            }
        }
        d_rounds->queue().copy_all(transfers);
        d_emitted = end;
    }

    void settle() override
    {
        if (std::exchange(d_unsettled, false)) {
            d_rounds->wait();
        }
    }

    std::uint64_t output_item(int port, std::uint64_t item) const override
    {
        return std::max<std::int64_t>(d_labels[port].nearest_to(static_cast<std::int64_t>(item)),
                                      0);
    }

    std::uint64_t most_outputs(int port, std::uint64_t items) const override
    {
        return d_plan->channels[port].rate.outputs_before(static_cast<std::int64_t>(items)) + 1;
    }

    void report() override
    {
        // The next run counts its items from 0, so these would land on the wrong samples.
        if (const std::size_t dropped = d_control.drop_timed_changes(); dropped > 0) {
            warn(fmt::format("the run ended before {} timed changes, which are dropped", dropped));
        }
        if (const std::int64_t gaps = std::exchange(d_gaps, 0); gaps > 1) {
            warn(fmt::format("the input had {} gaps in all", gaps));
        }
        if (const std::int64_t late = std::exchange(d_late_changes, 0); late > 1) {
            warn(fmt::format("{} timed changes came late in all", late));
        }
    }

    settings d_settings;
    control d_control;
    std::shared_ptr<const plan> d_plan;
    std::unique_ptr<rounds> d_rounds;
    std::size_t d_fastest = 0; //!< a channel of the highest rate
    std::vector<output_labels> d_labels;
    std::vector<fit> d_fits;

    stream_description d_segment;
    bool d_has_run = false;
    bool d_unsettled = false;
    std::int64_t d_emitted = 0; //!< of the fastest channel; the others keep pace with it
    std::int64_t d_late_changes = 0;
    std::int64_t d_gaps = 0;
};

} // namespace
} // namespace gr::gpudsp::channelize

namespace gr::gpudsp::kernel {

channelizer::sptr channelizer::make(const settings& asked, const placement& where)
{
    return std::make_shared<channelize::engine>(asked, where);
}

} // namespace gr::gpudsp::kernel
