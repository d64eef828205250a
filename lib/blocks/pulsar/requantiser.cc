// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/requantiser.h>
#include <gnuradio/gpudsp/requantiser.h>

#include "core/samples/mebibyte.h"
#include "runtime/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

class requantiser_impl : public requantiser, public runtime::transform_block
{
public:
    requantiser_impl(const kernel::engine::sptr& engine, std::size_t memory_limit)
        : transform_block(engine)
    {
        size_input_rings(4 * mebibyte);
        const std::size_t limit = memory_limit > 0 ? memory_limit : SIZE_MAX;
        const std::size_t useful = std::min(output_format().item_size() << 14, limit / 4);
        size_output_ring(std::clamp(useful, 2 * mebibyte, 64 * mebibyte));
    }

private:
    runtime::reading reads() const override
    {
        return output_format().bits() <= 8 ? runtime::reading::coarse : runtime::reading::exact;
    }
};

} // namespace

requantiser::sptr requantiser::make(const stream_format& format,
                                    int bits,
                                    const std::string& scaling,
                                    int interval,
                                    std::uint64_t memory_limit,
                                    const std::string& device)
{
    return runtime::make_transform<requantiser_impl>(
        kernel::requantiser::make({ format, bits, scaling, interval, memory_limit }, { device }),
        memory_limit);
}

} // namespace gr::gpudsp
