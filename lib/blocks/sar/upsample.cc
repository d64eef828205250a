// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/upsample.h>
#include <gnuradio/gpudsp/upsample.h>

#include "blocks/sar/image_block.h"
#include "runtime/mark_tags.h"

namespace gr::gpudsp {
namespace {

class upsample_impl : public upsample, public tile_block
{
public:
    explicit upsample_impl(const kernel::upsample::sptr& engine)
        : tile_block(engine), d_kernel(*engine)
    {
    }

private:
    bool passes_on(gr::tag_t& tag, int port) override
    {
        if (tag.key == runtime::keys().slopes) {
            tag.value = runtime::slopes_value(d_kernel.upsampled(runtime::read_slopes(tag.value)));
        }
        return tile_block::passes_on(tag, port);
    }

    kernel::upsample& d_kernel;
};

} // namespace

upsample::sptr upsample::make(std::int64_t rows,
                              std::int64_t cols,
                              int row_factor,
                              int col_factor,
                              const std::string& sample_type,
                              per_axis<double> shift,
                              const std::vector<std::complex<double>>& multiplier,
                              const std::string& nyquist,
                              const std::string& device)
{
    return runtime::make_transform<upsample_impl>(kernel::upsample::make(
        { rows, cols, row_factor, col_factor, sample_type, shift, multiplier, nyquist },
        { device }));
}

} // namespace gr::gpudsp
