// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/gr_internals/scheduler.h"

#include "runtime/gr_internals/edge.h"
#include "runtime/gr_internals/neighbours.h"

#include <gnuradio/block_detail.h>

#include <algorithm>

namespace gr::gpudsp::runtime::scheduler {
namespace {

//! Returns nothing if the block lacks input or room.
std::optional<int> call_once_more(gr::block& block)
{
    int space = std::numeric_limits<int>::max();
    gr_vector_void_star outputs;
    for (const gr::buffer_sptr& ring : rings_out(block)) {
        const gr::thread::scoped_lock lock(*ring->mutex());
        space = std::min({ space, ring->space_available(), static_cast<int>(ring->bufsize() / 2) });
        outputs.push_back(ring->write_pointer());
    }
    gr_vector_int available;
    gr_vector_const_void_star inputs;
    for (const gr::buffer_reader_sptr& reader : readers_in(block)) {
        const gr::thread::scoped_lock lock(*reader->mutex());
        available.push_back(reader->items_available());
        inputs.push_back(reader->read_pointer());
    }
    gr_vector_int required(available.size());
    block.forecast(space, required);
    if (space == 0 ||
        !std::equal(required.begin(), required.end(), available.begin(), std::less_equal<>())) {
        return std::nullopt;
    }
    return block.general_work(space, available, inputs, outputs);
}

} // namespace

int connected_inputs(const gr::block& block) { return block.detail()->ninputs(); }
int connected_outputs(const gr::block& block) { return block.detail()->noutputs(); }

void size_input_rings(gr::block& block, std::size_t bytes)
{
    // The scheduler makes an input ring hold twice what the rate says one output needs. That is
    // its only use for the rate here, and unlike a large output multiple it leaves calls any size.
    const std::size_t item_size = block.input_signature()->sizeof_stream_item(0);
    block.set_relative_rate(1, ring_bytes(item_size, bytes) / item_size / 2 - 1);
}

std::pair<std::uint64_t, std::uint64_t> begin_run(gr::block& block)
{
    for (int index = 0; index < connected_outputs(block); ++index) {
        // The scheduler notes a ring's size as its maximum, and next run ignores the minimum.
        if (block.max_output_buffer(index) >= block.min_output_buffer(index)) {
            block.set_max_output_buffer(index, -1);
        }
    }
    const std::pair rate(block.relative_rate_i(), block.relative_rate_d());
    if (connected_outputs(block) == 0) {
        block.set_relative_rate(1, 1); // the rings are made, and a sink at a lower rate would hang
    }
    return rate;
}

void wake_writers(const gr::block& block)
{
    block.detail()->d_tpb.notify_upstream(block.detail().get());
}

void wake(const gr::block& block)
{
    if (const gr::block_detail_sptr detail = block.detail()) {
        detail->d_tpb.notify_msg();
    }
}

void await_room(const gr::block& block)
{
    gr::tpb_detail& changes = block.detail()->d_tpb;
    gr::thread::scoped_lock lock(changes.mutex);
    changes.output_cond.wait(lock, [&] { return changes.output_changed; });
}

bool was_interrupted(const gr::block& block) { return !block.detail()->done(); }

void run_to_end(gr::block& block,
                const std::function<bool()>& is_over,
                const std::function<void(bool)>& between_calls)
{
    const boost::this_thread::disable_interruption stopped_twice;
    gr::tpb_detail& changes = block.detail()->d_tpb;
    for (std::optional<int> result; result != gr::block::WORK_DONE && !is_over();) {
        changes.clear_changed();
        result = call_once_more(block);
        between_calls(!result);
        if (result) {
            changes.notify_neighbors(block.detail().get());
            continue;
        }
        gr::thread::scoped_lock lock(changes.mutex);
        if (!changes.input_changed && !changes.output_changed) {
            const bool has_input = block.detail()->input(0)->items_available() > 0;
            (has_input ? changes.output_cond : changes.input_cond)
                .timed_wait(lock, boost::posix_time::milliseconds(2));
        }
    }
    mark_done(block);
}

void mark_done(const gr::block& block)
{
    block.detail()->set_done(true);
    block.detail()->d_tpb.notify_neighbors(block.detail().get());
}

} // namespace gr::gpudsp::runtime::scheduler
