// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/goldstein_filter.h>
#include <gnuradio/gpudsp/kernel/goldstein_filter.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {

goldstein_filter::sptr goldstein_filter::make(
    std::int64_t rows, std::int64_t cols, double alpha, int patch, const std::string& device)
{
    return runtime::make_transform<runtime::plain_block<goldstein_filter, scene_block>>(
        kernel::goldstein_filter::make({ rows, cols, alpha, patch }, { device }));
}

} // namespace gr::gpudsp
