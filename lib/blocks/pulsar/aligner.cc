// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/aligner.h>
#include <gnuradio/gpudsp/kernel/aligner.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {
namespace {

class aligner_impl : public filterbank_block<aligner>
{
public:
    explicit aligner_impl(const kernel::aligner::sptr& engine)
        : filterbank_block(engine), d_kernel(*engine)
    {
    }

    void set_dms(const std::vector<double>& dms) override
    {
        d_kernel.set_dms(dms);
        split_segment();
    }

private:
    kernel::aligner& d_kernel;
};

} // namespace

aligner::sptr aligner::make(const stream_format& format,
                            const std::vector<double>& dms,
                            bool sum_channels,
                            const std::string& device)
{
    return runtime::make_transform<aligner_impl>(
        kernel::aligner::make({ format, dms, sum_channels }, { device }));
}

} // namespace gr::gpudsp
