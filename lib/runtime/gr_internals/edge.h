// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/gpu.h"

#include <gnuradio/buffer.h>

#include <mutex>

namespace gr::gpudsp::runtime {

/*!
 * One stock ring, and its twin in the memory of the writer's GPU.
 *
 * There is a twin if a reader is on that GPU, and that reads it. If any reader is not, the writer
 * also copies to the ring.
 */
class edge
{
public:
    //! The record that the ring's writer and readers share. Called from start().
    static std::shared_ptr<edge> of(const gr::buffer_sptr& ring);
    //! Before a run: unlock() may have given other readers to rings that are known.
    static void note_new_readers(const std::vector<gr::block*>& blocks);
    //! Whether the items that wait in it are in the host's memory too.
    static bool is_on_host(gr::buffer& ring);

    explicit edge(gr::buffer_sptr ring) : d_ring(std::move(ring)) {}

    std::size_t bytes() const { return d_ring->bufsize() * d_ring->get_sizeof_item(); }
    bool has_twin_on(const compute::device& where) const
    {
        return d_twin.memory && where.gpu == d_twin_gpu;
    }
    //! The twin there, or else the ring.
    std::shared_ptr<const void> memory_on(const compute::device& where) const
    {
        return has_twin_on(where) ? std::shared_ptr<const void>(d_twin.memory) : d_ring;
    }
    bool has_host_reader() const { return d_has_host_reader; }
    bool is_pinned() const { return d_pin != nullptr; }

    //! Where an item, counted from the start of the run, lies in the twin.
    std::byte* in_twin(std::uint64_t item) const
    {
        return d_twin.memory.get() + item * d_ring->get_sizeof_item() % d_twin.bytes;
    }

    //! `from` and `to` are as the scheduler gives them.
    void copy_from_ring(compute::queue& on, void* to, const void* from, std::size_t count) const;
    void copy_to_ring(compute::queue& on, void* to, const void* from, std::size_t count) const;

    //! The same, but leaves to `transfers` what a kernel can do.
    void transfer_to_ring(compute::queue& on,
                          void* to,
                          const void* from,
                          std::size_t count,
                          std::vector<compute::transfer>& transfers) const;

private:
    void set_up();
    //! A ring's second mapping is not pinned, so a span is copied as two parts of the first.
    template <typename Copy>
    void split_at_wrap(const void* span, std::size_t count, const Copy& copy) const;

    gr::buffer_sptr d_ring;
    std::mutex d_mutex;
    bool d_knows_readers = false;
    int d_twin_gpu = -1;
    compute::mirrored_ring d_twin;
    std::shared_ptr<void> d_pin;
    bool d_has_host_reader = true;
};

//! The bytes that GNU Radio gives a ring that is asked to hold `wanted` bytes of such items.
std::size_t ring_bytes(std::size_t item_size, std::size_t wanted);

} // namespace gr::gpudsp::runtime
