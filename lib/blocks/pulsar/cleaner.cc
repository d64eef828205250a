// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/cleaner.h>
#include <gnuradio/gpudsp/kernel/cleaner.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {
namespace {

class cleaner_impl : public filterbank_block<cleaner>
{
public:
    explicit cleaner_impl(const kernel::cleaner::sptr& engine)
        : filterbank_block(engine), d_kernel(*engine)
    {
    }

    double flagged_fraction() const override { return d_kernel.flagged_fraction(); }

private:
    kernel::cleaner& d_kernel;
};

} // namespace

cleaner::sptr cleaner::make(const stream_format& format,
                            double max_width,
                            const std::vector<int>& mask,
                            const std::string& device)
{
    return runtime::make_transform<cleaner_impl>(
        kernel::cleaner::make({ format, max_width, mask }, { device }));
}

} // namespace gr::gpudsp
