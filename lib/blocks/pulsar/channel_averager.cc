// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/channel_averager.h>
#include <gnuradio/gpudsp/kernel/channel_averager.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {

channel_averager::sptr
channel_averager::make(const stream_format& format, int factor, const std::string& device)
{
    return runtime::make_transform<filterbank_block<channel_averager>>(
        kernel::channel_averager::make({ format, factor }, { device }));
}

} // namespace gr::gpudsp
