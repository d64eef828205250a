// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/mebibyte.h"
#include "engines/radio/sparse/frame_engine.h"
#include "runtime/mark_tags.h"
#include "runtime/transform_block.h"

namespace gr::gpudsp {

//! What the blocks that find tones share: for each frame, a message and a tag on each output.
class frame_block : public runtime::transform_block
{
protected:
    frame_block(const kernel::engine::sptr& engine,
                const char* message_port,
                runtime::stated_facts stated = {})
        : transform_block(
              engine,
              runtime::trait::drops_silently | runtime::trait::spins |
                  (frames_of(*engine).reads_sparsely() ? 0 : runtime::trait::halves_ring),
              std::move(stated)),
          d_framer(frames_of(*engine)),
          d_port(pmt::intern(message_port))
    {
        message_port_register_out(d_port);
        size_input_rings(std::max<std::size_t>(32 * mebibyte, ring_for_a_frame()));
        size_output_ring(mebibyte / 16, 0);
        size_output_ring(mebibyte / 16, 1);
    }

    std::int64_t frames_done() const { return d_frames; }
    //! The frame's facts, with its tones added.
    virtual pmt::pmt_t message_for(const kernel::frame_result& result, pmt::pmt_t facts) = 0;

    //! Adds to the facts that go in the tags too.
    virtual pmt::pmt_t facts_for(const kernel::frame_result& /*result*/, pmt::pmt_t facts) const
    {
        return facts;
    }

    void started() override
    {
        d_frames = 0;
        transform_block::started();
    }

private:
    static const sparse::frame_engine& frames_of(const kernel::engine& engine)
    {
        return dynamic_cast<const sparse::frame_engine&>(engine);
    }

    //! A frame waits in the ring until it is whole, if GNU Radio can make one so large.
    std::size_t ring_for_a_frame() const
    {
        const std::size_t bytes = items_wanted() * input_layout().item_size() * 3 / 2;
        return bytes < 2048 * mebibyte ? bytes : 0;
    }

    std::size_t items_wanted() const final { return d_framer.items_wanted(); }
    bool reads_sparsely() const final { return d_framer.reads_sparsely(); }

    void put_mark(const kernel::mark& marked) final
    {
        const auto* result = std::get_if<kernel::frame_result>(&marked.what);
        if (result == nullptr) {
            transform_block::put_mark(marked);
            return;
        }
        gr::tag_t tag = runtime::tag_of(marked);
        tag.value = facts_for(*result, tag.value);
        for (int port = 0; port < output_count(); ++port) {
            output(port).add_tag(tag);
        }
        message_port_pub(d_port, message_for(*result, tag.value));
        ++d_frames;
    }

    const sparse::frame_engine& d_framer;
    pmt::pmt_t d_port;
    std::atomic<std::int64_t> d_frames{ 0 };
};

} // namespace gr::gpudsp
