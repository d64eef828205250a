// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/mebibyte.h"
#include "runtime/tags.h"
#include "runtime/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {

//! What the blocks that take spectra to spectra share.
template <typename Interface>
class filterbank_block : public Interface, public runtime::transform_block
{
public:
    explicit filterbank_block(const kernel::engine::sptr& engine, unsigned traits = 0)
        : transform_block(engine, traits)
    {
        const std::size_t most = (where().is_gpu() ? 128 : 8) * mebibyte;
        size_input_rings(4 * mebibyte);
        size_output_ring(std::clamp(output_format().item_size() << 13, 2 * mebibyte, most));
    }

    stream_description prepare(const stream_description& input) const override
    {
        return engine().describe(input)[0];
    }

private:
    runtime::reading reads() const override { return runtime::reading::as_its_readers; }

    //! A requantiser's scales do not hold for values that are moved, mixed or replaced.
    bool passes_on(gr::tag_t& tag, int /*port*/) override
    {
        return tag.key != runtime::keys().scales && tag.key != runtime::keys().clipped;
    }
};

} // namespace gr::gpudsp
