// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/channelizer.h>
#include <gnuradio/gpudsp/kernel/channelizer.h>

#include "blocks/radio/channelizer_messages.h"
#include "core/samples/mebibyte.h"
#include "core/samples/stated.h"
#include "runtime/gr_internals/many_rings.h"
#include "runtime/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

using request = kernel::channelizer::request;

static_assert(channelizer::every_channel == request::every_channel &&
              channelizer::at_once == request::at_once);

class channelizer_impl : public channelizer, public runtime::transform_block
{
public:
    channelizer_impl(const kernel::channelizer::sptr& engine, double sample_rate, double latency)
        : transform_block(engine,
                          runtime::trait::halves_ring | runtime::trait::works_in_rounds,
                          { sample_rate }),
          d_kernel(*engine),
          d_channels(engine->channels().size()),
          d_latency(latency)
    {
        runtime::make_room_for_rings(d_kernel.output_formats().size());
        size_input_rings((where().is_gpu() ? 128 : 32) * mebibyte);
        if (sample_rate > 0) {
            d_kernel.expect_rate(sample_rate);
        }
        size_output_rings(sample_rate);
        follow_radio_commands();
        take_messages("control",
                      [this](const pmt::pmt_t& message) { submit(read_control_message(message)); });
    }

    std::vector<stream_description> prepare(const stream_description& input) override
    {
        std::vector<stream_description> outputs = plan_before_run(input);
        size_output_rings(stated().applied_to(input).sample_rate);
        return outputs;
    }

    void set_frequency(int index, double frequency, std::int64_t at) override
    {
        submit({ setting(index, at, &request::frequency, frequency) });
    }

    void set_filter(int index,
                    double bandwidth,
                    double transition,
                    double attenuation,
                    std::int64_t at) override
    {
        submit({ setting(index, at, &request::design, { bandwidth, transition, attenuation }) });
    }

    void set_taps(int index, const filter_taps& taps, std::int64_t at) override
    {
        submit({ setting(index, at, &request::taps, taps) });
    }

    void set_muted(int index, bool muted, std::int64_t at) override
    {
        submit({ setting(index, at, &request::muted, muted) });
    }

    void set_center_freq(double center_freq, std::int64_t at) override
    {
        submit({ setting(every_channel, at, &request::center, center_freq) });
    }

    void set_frequencies(const std::vector<double>& frequencies, std::int64_t at) override
    {
        require(frequencies.size() == d_channels,
                "there are {} frequencies for {} channels; give one for each",
                frequencies.size(),
                d_channels);
        std::vector<request> requests;
        requests.reserve(d_channels);
        for (int index = 0; index < count(); ++index) {
            requests.push_back(setting(index, at, &request::frequency, frequencies[index]));
        }
        submit(requests);
    }

    void set_bandwidths(const std::vector<double>& bandwidths,
                        double transition,
                        double attenuation,
                        std::int64_t at) override
    {
        require(bandwidths.size() == 1 || bandwidths.size() == d_channels,
                "there are {} bandwidths for {} channels; give one for each, or one for all",
                bandwidths.size(),
                d_channels);
        std::vector<request> requests;
        requests.reserve(d_channels);
        for (int index = 0; index < count(); ++index) {
            requests.push_back(
                setting(index,
                        at,
                        &request::design,
                        { bandwidths[index % bandwidths.size()], transition, attenuation }));
        }
        submit(requests);
    }

    void set_muted_channels(const std::vector<int>& indices, std::int64_t at) override
    {
        std::vector<request> requests{ setting(every_channel, at, &request::muted, false) };
        for (const int index : indices) {
            requests.push_back(setting(index, at, &request::muted, true));
        }
        submit(requests);
    }

    std::vector<channel> channels() const override { return d_kernel.channels(); }
    std::vector<std::complex<double>> taps(int index) const override
    {
        return d_kernel.taps(index);
    }
    double delay(int index) const override { return d_kernel.delay(index); }
    std::int64_t fft_size() const override { return d_kernel.fft_size(); }
    std::int64_t overlap() const override { return d_kernel.overlap(); }

private:
    template <typename Value>
    static request
    setting(int index, std::int64_t at, std::optional<Value> request::*field, const Value& value)
    {
        request asked{ index, at };
        asked.*field = value;
        return asked;
    }

    /*!
     * The input that is held was sampled before a retune of the radio, so a new centre waits for
     * the next to arrive. So do the changes that come with it, which may need the new band.
     */
    void submit(std::vector<request> requests)
    {
        if (const std::optional<std::uint64_t> arrival = next_arrival(); arrival > 0) {
            const auto next = static_cast<std::int64_t>(*arrival);
            for (request& asked : requests) {
                if (asked.at == at_once && asked.center) {
                    d_retuned_until = next + 1 + 2 * d_batch;
                }
                asked.at = asked.at == at_once && next < d_retuned_until ? next : asked.at;
            }
        }
        d_kernel.submit(requests);
    }

    void started() override
    {
        d_retuned_until = 0;
        transform_block::started();
    }

    int count() const { return static_cast<int>(d_channels); }

    //! `sample_rate` is 0 if it is not known.
    void size_output_rings(double sample_rate)
    {
        // The scheduler offers every port the same space: half of the smallest ring, in items.
        double fastest = 0;
        double bytes_per_item = 0;
        for (const channel& one : d_kernel.channels()) {
            fastest = std::max(fastest, one.rate);
            bytes_per_item += one.real ? sizeof(float) : sizeof(gr_complex);
        }
        double items = 1 << 18;
        if (d_latency > 0) {
            items = 2 * d_latency * fastest;
        } else if (sample_rate > 0) {
            items =
                2 *
                (std::round(static_cast<double>(d_kernel.batch_size()) * fastest / sample_rate) +
                 1);
        }
        items = std::min(items, 128 * mebibyte / bytes_per_item);
        int port = 0;
        for (const stream_format& format : d_kernel.output_formats()) {
            size_output_ring(static_cast<std::size_t>(items) * format.item_size(), port++);
        }
    }

    void segment_began() override
    {
        d_batch = d_kernel.batch_size();
        const double given = stated().sample_rate;
        const double tagged = tracker().tagged_rate();
        if (input().position() == 0 && given > 0 && tagged > 0 &&
            std::abs(tagged / given - 1) > 1e-9) {
            d_logger->warn(
                "sample_rate is {} Hz and the tags say {} Hz; going by sample_rate", given, tagged);
        }
    }

    kernel::channelizer& d_kernel;
    std::size_t d_channels;
    double d_latency;
    std::atomic<std::int64_t> d_batch{ 0 };
    std::atomic<std::int64_t> d_retuned_until{ 0 };
};

} // namespace

channelizer::sptr channelizer::make(const stream_format& format,
                                    const std::vector<channel>& channels,
                                    double sample_rate,
                                    std::optional<double> center_freq,
                                    bool vector_output,
                                    double latency,
                                    std::int64_t fft_size,
                                    std::int64_t max_taps,
                                    const std::string& device)
{
    samples::check_stated_rate(sample_rate);
    return runtime::make_transform<channelizer_impl>(
        kernel::channelizer::make(
            { format, channels, center_freq, vector_output, latency, fft_size, max_taps },
            { device }),
        sample_rate,
        latency);
}

} // namespace gr::gpudsp
