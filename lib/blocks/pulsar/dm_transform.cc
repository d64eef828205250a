// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/dm_transform.h>
#include <gnuradio/gpudsp/kernel/dm_transform.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {

dm_transform::sptr dm_transform::make(const stream_format& format,
                                      const std::vector<double>& dms,
                                      int decimation,
                                      double max_loss,
                                      const std::string& device)
{
    return runtime::make_transform<filterbank_block<dm_transform>>(
        kernel::dm_transform::make({ format, dms, decimation, max_loss }, { device }));
}

} // namespace gr::gpudsp
