// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/reramp.h>
#include <gnuradio/gpudsp/reramp.h>

#include "blocks/sar/image_block.h"
#include "runtime/mark_tags.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

class reramp_impl : public reramp, public tile_block
{
public:
    using tile_block::tile_block;

private:
    void started() override
    {
        d_sources.clear();
        tile_block::started();
    }

    bool passes_on(gr::tag_t& tag, int port) override
    {
        if (tag.key != runtime::keys().slopes) {
            return tile_block::passes_on(tag, port);
        }
        if (std::exchange(d_last_tagged, tag.offset) != tag.offset) {
            d_sources.clear();
        }
        // A tile has a tag from each deramp that it met, and copies where branches rejoined.
        if (std::find(d_sources.begin(), d_sources.end(), tag.srcid) == d_sources.end()) {
            d_sources.push_back(tag.srcid);
            engine().add_mark({ 0, tag.offset, runtime::read_slopes(tag.value) });
        }
        return false;
    }

    std::uint64_t d_last_tagged = 0;
    std::vector<pmt::pmt_t> d_sources; //!< of that item's tags
};

} // namespace

reramp::sptr reramp::make(std::int64_t rows, std::int64_t cols, const std::string& device)
{
    return runtime::make_transform<reramp_impl>(kernel::reramp::make({ rows, cols }, { device }));
}

} // namespace gr::gpudsp
