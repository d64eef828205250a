// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/flatten.h>
#include <gnuradio/gpudsp/kernel/flatten.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {

flatten::sptr flatten::make(std::int64_t rows, std::int64_t cols, const std::string& device)
{
    return runtime::make_transform<runtime::plain_block<flatten, scene_block>>(
        kernel::flatten::make({ rows, cols }, { device }));
}

} // namespace gr::gpudsp
