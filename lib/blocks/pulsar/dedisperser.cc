// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/dedisperser.h>
#include <gnuradio/gpudsp/kernel/dedisperser.h>

#include "core/samples/choice.h"
#include "core/samples/mebibyte.h"
#include "core/samples/stated.h"
#include "engines/pulsar/dedisperser/batches.h"
#include "engines/pulsar/requantiser/memory_share.h"
#include "runtime/gr_internals/topology.h"
#include "runtime/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

//! The parameters beside the rate that overrule the tags.
struct stated_band {
    stream_format format;
    double center_freq;
    std::string sideband;

    void check() const
    {
        require(std::isfinite(center_freq) && center_freq >= 0,
                "center_freq is {}; give it in Hz, or 0 to take it from the tags",
                center_freq);
        choice("sideband", sideband, { "auto", "upper", "lower" });
    }

    void operator()(stream_description& description) const
    {
        if (!format.is_complex && !(description.channel_width > 0)) {
            description.channel_width = description.sample_rate / 2;
        }
        if (center_freq > 0) {
            description.centre_band(format.channels, center_freq);
        }
        if (sideband != "auto") {
            description.lower_sideband = sideband == "lower";
        }
    }
};

std::size_t output_ring_bytes(const kernel::engine& engine, std::size_t limit)
{
    const std::size_t item_size = engine.output_formats()[0].item_size();
    const std::size_t useful =
        std::clamp(item_size << 14, 8 * mebibyte, (engine.device() == "cpu" ? 32 : 256) * mebibyte);
    return runtime::ring_bytes(item_size, std::min(useful, limit / 16));
}

unsigned traits_for(const kernel::engine& engine, std::size_t dms)
{
    namespace trait = runtime::trait;
    const bool is_bound_by_bus =
        engine.device() != "cpu" && dms < dedisperse::dms_worth_sleeping_for;
    return trait::halves_ring | (is_bound_by_bus ? trait::spins | trait::works_in_rounds : 0);
}

class dedisperser_impl : public dedisperser, public runtime::transform_block
{
public:
    dedisperser_impl(const kernel::dedisperser::sptr& engine,
                     const kernel::dedisperser::settings& asked,
                     double sample_rate,
                     const stated_band& band)
        : transform_block(engine,
                          traits_for(*engine, asked.dms.size()),
                          { sample_rate, band, band.center_freq > 0 }),
          d_kernel(*engine),
          d_asked(asked)
    {
        const std::size_t memory_limit = asked.memory_limit;
        d_kernel.set_aside([this](std::size_t limit) {
            const std::size_t requantiser = requantise::memory_share(limit);
            return output_ring_bytes(d_kernel, limit) + requantiser + requantiser / 4;
        });
        follow_radio_commands();
        size_input_rings(32 * mebibyte);
        size_output_ring(output_ring_bytes(
            d_kernel, memory_limit > 0 ? memory_limit : kernel::dedisperser::usual_memory_limit));
        if (sample_rate > 0 && band.center_freq > 0) {
            plan_before_run({});
        }
    }

    void set_center_freq(double center_freq) override
    {
        require(center_freq > 0, "center_freq is {}; give a sky frequency in Hz", center_freq);
        const std::lock_guard lock(d_mutex);
        if (std::optional<stream_description> moved = d_input) {
            moved->centre_band(d_asked.format.channels, center_freq);
            require_sizes(*moved, d_asked.dms);
        }
        retune(center_freq);
    }

    std::int64_t fft_size() const override { return d_kernel.fft_size(); }
    std::int64_t overlap() const override { return d_kernel.overlap(); }
    stream_description prepare(const stream_description& input) override
    {
        return plan_before_run(input)[0];
    }

    std::pair<std::int64_t, std::int64_t> keep_stretch(std::int64_t first,
                                                       std::int64_t count) override
    {
        if (running() || fft_size() == 0) {
            fail("call keep_stretch() after prepare(), and before starting the flowgraph");
        }
        return d_kernel.keep_stretch(first, count);
    }

    void set_dms(const std::vector<double>& dms) override
    {
        const std::lock_guard lock(d_mutex);
        if (d_input) {
            require_sizes(*d_input, dms);
        }
        d_kernel.set_dms(dms);
        d_asked.dms = dms;
        split_segment();
    }

private:
    void connected() override
    {
        if (d_kernel.expect_rounding(runtime::is_only_read_coarsely(*this)) && in_segment()) {
            split_segment();
        }
    }

    void segment_began() override
    {
        const std::lock_guard lock(d_mutex);
        d_input = tracker().description();
    }

    //! So that a slider which goes too far is refused, and does not end the run.
    void require_sizes(const stream_description& input, const std::vector<double>& dms) const
    {
        dedisperser_sizes(d_asked.format,
                          input,
                          dms,
                          d_asked.channels,
                          d_asked.decimation,
                          d_asked.fft_size,
                          d_asked.overlap);
    }

    kernel::dedisperser& d_kernel;
    std::mutex d_mutex; //!< for those below
    kernel::dedisperser::settings d_asked;
    std::optional<stream_description> d_input;
};

} // namespace

dedisperser::sptr dedisperser::make(const stream_format& format,
                                    const std::vector<double>& dms,
                                    int channels,
                                    int decimation,
                                    const std::string& product,
                                    std::int64_t fft_size,
                                    std::int64_t overlap,
                                    bool taper,
                                    double sample_rate,
                                    double center_freq,
                                    const std::string& sideband,
                                    int normalise_ffts,
                                    std::uint64_t memory_limit,
                                    const std::string& device,
                                    double rm,
                                    const std::string& precision)
{
    samples::check_stated_rate(sample_rate);
    const stated_band band{ format, center_freq, sideband };
    band.check();
    const kernel::dedisperser::settings asked{ format,         dms,          channels, decimation,
                                               product,        fft_size,     overlap,  taper,
                                               normalise_ffts, memory_limit, rm,       precision };
    return runtime::make_transform<dedisperser_impl>(
        kernel::dedisperser::make(asked, { device }), asked, sample_rate, band);
}

std::pair<std::int64_t, std::int64_t> dedisperser_sizes(const stream_format& format,
                                                        const stream_description& description,
                                                        const std::vector<double>& dms,
                                                        int channels,
                                                        int decimation,
                                                        std::int64_t fft_size,
                                                        std::int64_t overlap)
{
    return dedisperse::frame_sizes(
        { format, dms, channels, decimation, dedisperse::product::intensity, fft_size, overlap },
        description);
}

} // namespace gr::gpudsp
