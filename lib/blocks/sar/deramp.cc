// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/deramp.h>
#include <gnuradio/gpudsp/kernel/deramp.h>

#include "blocks/sar/image_block.h"
#include "runtime/mark_tags.h"

namespace gr::gpudsp {
namespace {

class deramp_impl : public deramp, public tile_block
{
public:
    deramp_impl(const kernel::deramp::sptr& engine, bool tags)
        : tile_block(engine), d_kernel(*engine), d_tags(tags)
    {
        message_port_register_out(d_port);
    }

    std::optional<per_axis<double>> slopes() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_latest;
    }

private:
    bool process() override
    {
        d_has_subscribers = !pmt::is_null(message_subscribers(d_port));
        d_kernel.mark_every_tile(d_tags || d_has_subscribers);
        return tile_block::process();
    }

    void put_mark(const kernel::mark& marked) override
    {
        const auto& removed = std::get<kernel::phase_ramp>(marked.what);
        gr::tag_t tag = runtime::tag_of(marked);
        tag.srcid = d_source;
        if (d_tags) {
            output().add_tag(tag);
        }
        if (d_has_subscribers) {
            const std::uint64_t tile = marked.item / (output_rows() * output_cols());
            message_port_pub(d_port, pmt::acons(d_tile_key, pmt::from_uint64(tile), tag.value));
        }
        const std::lock_guard lock(d_mutex);
        d_latest.emplace(removed.azimuth, removed.range);
    }

    kernel::deramp& d_kernel;
    bool d_tags;
    pmt::pmt_t d_port = pmt::intern("slopes");
    pmt::pmt_t d_tile_key = pmt::intern("tile");
    pmt::pmt_t d_source = pmt::intern(identifier());
    bool d_has_subscribers = false;
    mutable std::mutex d_mutex;
    std::optional<per_axis<double>> d_latest;
};

} // namespace

deramp::sptr deramp::make(std::int64_t rows,
                          std::int64_t cols,
                          const std::string& method,
                          const std::string& axes,
                          std::optional<per_axis<double>> slopes,
                          bool tags,
                          const std::string& device,
                          double chirp)
{
    return runtime::make_transform<deramp_impl>(
        kernel::deramp::make({ rows, cols, method, axes, slopes, chirp }, { device }), tags);
}

} // namespace gr::gpudsp
