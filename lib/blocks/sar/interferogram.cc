// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/interferogram.h>
#include <gnuradio/gpudsp/kernel/interferogram.h>

#include "blocks/sar/image_block.h"

namespace gr::gpudsp {
namespace {

class interferogram_impl : public interferogram, public scene_block
{
public:
    using scene_block::scene_block;

    stream_format coherence_format() const override { return output_format(1); }
};

} // namespace

interferogram::sptr interferogram::make(std::int64_t rows,
                                        std::int64_t cols,
                                        per_axis<int> looks,
                                        int oversample,
                                        const std::string& device)
{
    return runtime::make_transform<interferogram_impl>(
        kernel::interferogram::make({ rows, cols, looks, oversample }, { device }));
}

} // namespace gr::gpudsp
