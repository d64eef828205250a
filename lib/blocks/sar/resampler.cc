// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/resampler.h>
#include <gnuradio/gpudsp/resampler.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {

resampler::sptr resampler::make(std::int64_t rows,
                                std::int64_t cols,
                                const offset_field& offsets,
                                std::int64_t output_rows,
                                std::int64_t output_cols,
                                std::int64_t burst_rows,
                                std::optional<double> doppler,
                                std::optional<double> chirp,
                                const std::string& device)
{
    return runtime::make_transform<runtime::plain_block<resampler, scene_block>>(
        kernel::resampler::make(
            { rows, cols, offsets, output_rows, output_cols, burst_rows, doppler, chirp },
            { device }));
}

} // namespace gr::gpudsp
