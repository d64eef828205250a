// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/folder.h>
#include <gnuradio/gpudsp/kernel/folder.h>

#include "blocks/pulsar/filterbank_block.h"

namespace gr::gpudsp {
namespace {

class folder_impl : public filterbank_block<folder>
{
public:
    using filterbank_block::filterbank_block;

private:
    runtime::reading reads() const override { return runtime::reading::exact; }
};

} // namespace

folder::sptr folder::make(const stream_format& format,
                          const gpudsp::predictor& predictor,
                          int bins,
                          double subint,
                          double cut,
                          const std::string& device)
{
    return runtime::make_transform<folder_impl>(
        kernel::folder::make({ format, predictor, bins, subint, cut }, { device }),
        runtime::trait::spins);
}

} // namespace gr::gpudsp
