// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/requantiser.h>

#include "blocks/signatures.h"
#include "requantise/engine.h"
#include "stream/tags.h"
#include "stream/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

// Undecimated noise clips under 1% of its values.
constexpr double worrying_clipping = 0.1;

class requantiser_impl : public requantiser, public stream::transform_block
{
public:
    requantiser_impl(const requantise::settings& asked, const std::string& device)
        : gr::block("requantiser", one_port(asked.input), one_port(asked.output_format())),
          transform_block(asked.input, asked.output_format(), 1, device),
          d_engine(asked, queue()),
          d_frozen(asked.scaling == requantise::scaling::frozen)
    {
        size_input_rings(4 * mebibyte);
        const std::size_t useful =
            std::min(output_layout().item_size() << 14, asked.memory_limit / 4);
        size_output_ring(std::clamp(useful, 2 * mebibyte, 64 * mebibyte));
    }

    stream_format output_format() const override { return output_layout(); }

private:
    stream_description begin_segment(const stream_description& description) override
    {
        d_engine.restart(description.fft_span);
        d_tagged_version = 0;
        return description;
    }

    std::size_t accept(std::size_t most) override
    {
        if (d_engine.can_release()) {
            return 0;
        }
        const bool measuring = d_engine.measuring();
        const std::size_t count = std::min(most, measuring ? d_engine.room() : output().space());
        if (count == 0) {
            return 0;
        }
        const auto* rows = static_cast<const float*>(input().read(count));
        if (measuring) {
            d_engine.hold(rows, count);
        } else {
            tag_new_scales();
            d_engine.convert(rows, output().vacancy(), count);
            output().wrote(count);
        }
        return count;
    }

    void end_segment() override { d_engine.finish(); }
    bool can_emit() const override { return d_engine.can_release(); }

    void emit() override
    {
        tag_new_scales();
        output().wrote(d_engine.release(output().vacancy(), output().space()));
    }

    void tag_new_scales()
    {
        if (d_tagged_version != d_engine.scales_version()) {
            output().add_tag(stream::keys().scales, stream::scales_value(d_engine.scales()));
            d_tagged_version = d_engine.scales_version();
        }
    }

    void report() override
    {
        const double clipping = d_engine.worst_clipping();
        if (d_frozen && clipping > worrying_clipping) {
            d_logger->warn("{:.0f}% of one channel's values were clipped, because its level moved "
                           "after the scale was frozen; use running scaling or 32 bits",
                           100 * clipping);
        }
    }

    requantise::engine d_engine;
    bool d_frozen;
    std::uint64_t d_tagged_version = 0;
};

} // namespace

requantiser::sptr requantiser::make(const stream_format& format,
                                    int bits,
                                    const std::string& scaling,
                                    int interval,
                                    std::uint64_t memory_limit,
                                    const std::string& device)
{
    const requantise::settings asked{ format,
                                      bits,
                                      requantise::scaling_named(scaling),
                                      interval == 0 ? requantise::default_interval(format)
                                                    : interval,
                                      memory_limit };
    return gnuradio::make_block_sptr<requantiser_impl>(asked, device);
}

} // namespace gr::gpudsp
