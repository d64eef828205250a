// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/goldstein_filter.h>
#include <gnuradio/gpudsp/kernel/goldstein_filter.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {

goldstein_filter::sptr goldstein_filter::make(
    std::int64_t rows, std::int64_t cols, double alpha, int patch, const std::string& device)
{
    return gnuradio::make_block_sptr<plain_scene_block<goldstein_filter>>(
        "goldstein_filter",
        kernel::goldstein_filter::make({ rows, cols, alpha, patch }, { device }));
}

} // namespace gr::gpudsp
