// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/offset_tracker.h>
#include <gnuradio/gpudsp/offset_tracker.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {

offset_tracker::sptr offset_tracker::make(std::int64_t rows,
                                          std::int64_t cols,
                                          per_axis<int> window,
                                          per_axis<int> search,
                                          per_axis<int> step,
                                          bool deramp,
                                          std::optional<double> min_peak,
                                          const std::string& device)
{
    return runtime::make_transform<runtime::plain_block<offset_tracker, scene_block>>(
        kernel::offset_tracker::make({ rows, cols, window, search, step, deramp, min_peak },
                                     { device }));
}

} // namespace gr::gpudsp
