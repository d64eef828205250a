// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/fft.h>
#include <gnuradio/gpudsp/kernel/fft.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {
namespace {

class fft_impl : public fft, public tile_block
{
public:
    using tile_block::tile_block;

    stream_format input_format() const override { return input_layout(); }
};

} // namespace

fft::sptr fft::make(std::int64_t rows,
                    std::int64_t cols,
                    const std::string& axes,
                    bool forward,
                    const std::string& sample_type,
                    const name_or_values& range_window,
                    const name_or_values& azimuth_window,
                    bool shift,
                    const std::string& normalise,
                    bool vectors,
                    const std::string& device)
{
    return runtime::make_transform<fft_impl>(kernel::fft::make({ rows,
                                                                 cols,
                                                                 axes,
                                                                 forward,
                                                                 sample_type,
                                                                 range_window,
                                                                 azimuth_window,
                                                                 shift,
                                                                 normalise,
                                                                 vectors },
                                                               { device }));
}

} // namespace gr::gpudsp
