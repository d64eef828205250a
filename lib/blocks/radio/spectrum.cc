// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/spectrum.h>
#include <gnuradio/gpudsp/spectrum.h>

#include "core/samples/mebibyte.h"
#include "core/samples/stated.h"
#include "runtime/transform_block.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace gr::gpudsp {
namespace {

//! Narrows a description to the chosen channel, whose frequency may be stated.
struct chosen_channel {
    int channels;
    int channel;
    std::optional<double> center_freq;

    void operator()(stream_description& description) const
    {
        // With one frequency for all, retuning another channel does not cut this one's average.
        const double center = center_freq ? *center_freq : tagged_frequency(description);
        description.frequencies.assign(channels, center);
    }

    double tagged_frequency(stream_description& description) const
    {
        std::vector<double>& listed = description.frequencies;
        if (listed.empty()) {
            return 0;
        }
        if (listed.size() == 1) {
            description.centre_band(channels, listed.front());
        }
        require(
            listed.size() == static_cast<std::size_t>(channels),
            "the input lists {} frequencies for {} channels; mend its tags, or give center_freq",
            listed.size(),
            channels);
        return listed[channel];
    }
};

//! A ring is whole vectors and whole pages, so an odd vector needs a thousand of them.
void check_ring(const stream_format& vectors, int size)
{
    const std::size_t least =
        std::lcm(vectors.item_size(), static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
    require(least <= 1024 * mebibyte,
            "size is {}, and GNU Radio needs a buffer of {} for vectors of {} bins; use a size "
            "that is divisible by a larger power of two",
            size,
            compute::in_words(least),
            vectors.channels);
}

class spectrum_impl : public spectrum, public runtime::transform_block
{
public:
    spectrum_impl(const kernel::spectrum::sptr& engine,
                  std::int64_t averages,
                  const runtime::stated_facts& given)
        : transform_block(engine, 0, given), d_kernel(*engine), d_input(given.applied_to({}))
    {
        const std::size_t ring = (where().is_gpu() ? 32 : 4) * mebibyte;
        follow_radio_commands();
        size_input_rings(ring);
        size_output_ring(std::max(ring / averages, mebibyte));
    }

    void set_center_freq(double center_freq) override { retune(center_freq); }
    double noise_bandwidth() const override { return d_kernel.noise_bandwidth(); }
    void set_averages(std::int64_t averages) override { d_kernel.set_averages(averages); }
    void set_window(const name_or_values& window) override { d_kernel.set_window(window); }

    stream_description prepare(const stream_description& input) override
    {
        stream_description output = plan_before_run(input)[0];
        adopt(stated().applied_to(input));
        return output;
    }

    std::vector<double> frequencies() const override
    {
        const std::lock_guard lock(d_input_mutex);
        if (d_input.sample_rate == 0) {
            fail("the input's rate is not known yet; give sample_rate, call prepare() or wait for "
                 "the first tags");
        }
        return d_kernel.frequencies(d_input);
    }

private:
    void segment_began() override { adopt(tracker().description()); }

    void adopt(const stream_description& input)
    {
        const std::lock_guard lock(d_input_mutex);
        d_input = input;
    }

    kernel::spectrum& d_kernel;
    mutable std::mutex d_input_mutex;
    stream_description d_input;
};

} // namespace

spectrum::sptr spectrum::make(const stream_format& format,
                              int size,
                              std::int64_t averages,
                              const name_or_values& window,
                              int overlap,
                              const std::string& scale,
                              bool decibels,
                              int channel,
                              double sample_rate,
                              std::optional<double> center_freq,
                              const std::string& device)
{
    samples::check_stated_rate(sample_rate);
    samples::check_stated_center(center_freq);
    const auto engine = kernel::spectrum::make(
        { format, size, averages, window, overlap, scale, decibels, channel }, { device });
    check_ring(engine->output_formats()[0], size);
    return runtime::make_transform<spectrum_impl>(
        engine,
        averages,
        runtime::stated_facts{ sample_rate,
                               chosen_channel{ format.channels, channel, center_freq },
                               center_freq.has_value() });
}

} // namespace gr::gpudsp
