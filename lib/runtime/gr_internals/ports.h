// SPDX-License-Identifier: GPL-3.0-or-later
// A block's view of its streams. Pointers are to the memory of the block's own device.
#pragma once

#include "core/engine/ports.h"
#include "runtime/gr_internals/edge.h"
#include "runtime/gr_internals/stock_path.h"

#include <gnuradio/block.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/gpudsp/api.h>

#include <deque>

namespace gr::gpudsp::runtime {

class GPUDSP_API input_port final : public core::input
{
public:
    input_port(gr::block& owner, int index, compute::queue& on);

    //! Every item of the stream has been read.
    bool drained() const { return d_last_offer && available() == 0; }

    const void* read(std::size_t items) override;
    void read_into(void* to, std::size_t items) override;
    const void* in_one_piece(std::size_t /*before*/) const override { return nullptr; }
    bool needs_upload() const override
    {
        return d_queue.device().is_gpu() && !d_edge->has_twin_on(d_queue.device());
    }
    //! Keeps the memory that read() gave, even after the run.
    std::shared_ptr<const void> keeper() const
    {
        return d_staging ? d_staging : d_edge->memory_on(d_queue.device());
    }

    //! The tags on items [first, first + items), in order.
    std::vector<gr::tag_t> tags(std::uint64_t first, std::size_t items) const;

    gr::buffer_sptr ring() const { return d_reader->buffer(); }
    //! Tells any thread how many items have come.
    std::function<std::uint64_t()> arrival_counter() const
    {
        return [written = ring()] { return written->nitems_written(); };
    }
    stock_path path() const { return path_to(*d_reader); }
    //! Leaves the items from that one on for a later call, while the ring has room to spare.
    void withhold_from(std::uint64_t item);

    // For block_base.
    //! Between runs it holds no reader, which would stall the writer if its block were removed.
    void connect();
    void disconnect();
    //! Ends the stream with what has arrived, less what its source can give again.
    void close(bool leaves_all);
    void begin_call(const void* items, std::size_t count);
    //! Treats the stream as having ended before this call.
    void end_here()
    {
        offer(position(), nullptr, 0);
        d_last_offer = true;
        d_closed_early = false;
    }
    //! The work queued on what was read must be done.
    void release();
    //! The scheduler will end this block unless it asks for nothing.
    bool closed() const;
    //! Closed by another reader, while the writer still runs.
    bool closed_early() const { return d_closed_early; }
    bool empty_and_closed() const;
    std::size_t capacity() const { return d_reader->buffer()->bufsize(); }
    //! Whether the writer is sure to have room until so many items wait.
    bool can_hold(std::size_t items) const;

private:
    gr::block& d_owner;
    int d_index;
    gr::buffer_reader_sptr d_reader;
    gr::block_sptr d_writer;
    std::shared_ptr<edge> d_edge;
    std::shared_ptr<compute::buffer> d_staging;

    std::uint64_t d_released = 0; //!< the items before this one
    std::uint64_t d_end = UINT64_MAX;
    bool d_last_offer = false;
    bool d_closed_early = false;
    bool d_borrows = false; //!< this call's items are not in the ring
};

class GPUDSP_API output_port final : public core::output
{
public:
    //! The description tags that hold for any item in a ring. They outlive the port, as items do.
    using descriptions = std::deque<gr::tag_t>;

    output_port(gr::block& owner, int index, compute::queue& on, descriptions& written);

    std::size_t capacity() const { return d_ring->bufsize(); }
    void* write_pointer() override { return start_of_call() + written() * d_item_size; }
    void append(compute::queue& on,
                const void* from,
                std::size_t items,
                std::vector<compute::transfer>& transfers) override;
    //! Keeps the memory that write_pointer() gave, even after the run.
    std::shared_ptr<const void> keeper() const
    {
        return d_staging ? d_staging : d_edge->memory_on(d_queue.device());
    }

    void add_tag(const gr::tag_t& tag);

    bool crosses_bus() const { return d_edge->is_pinned(); }
    //! For a source that can lend its items: whether all its readers would have that.
    bool is_read_sparsely() const;
    //! Once they would not: copies in the items that are unread, which lie before `end`.
    void fill_unread(const std::byte* end);

    // For block_base.
    //! Tags the next item of each reader with its description, for those that are new.
    void repeat_description();
    void connect();
    void begin_call(void* items, std::size_t count);
    //! Queues the copy that readers on the host need.
    void download();
    //! All queued work must be done.
    void publish() { d_owner.produce(d_index, static_cast<int>(written())); }

private:
    std::byte* start_of_call();

    gr::block& d_owner;
    int d_index;
    compute::queue& d_queue;
    gr::buffer_sptr d_ring;
    std::shared_ptr<edge> d_edge;
    std::shared_ptr<compute::buffer> d_staging;

    descriptions& d_descriptions;
    bool d_appended = false;
};

} // namespace gr::gpudsp::runtime
