// SPDX-License-Identifier: GPL-3.0-or-later
// An engine's view of its streams. As they stand these are spans of its device's memory; a block
// derives from them to put GNU Radio's rings in their place.
#pragma once

#include "core/compute/queue.h"

namespace gr::gpudsp::core {

class input
{
public:
    input(compute::queue& on, std::size_t item_size) : d_queue(on), d_item_size(item_size) {}
    virtual ~input() = default;

    //! Items not yet read in this call.
    std::size_t available() const { return d_offered - d_read; }
    //! The next item's number, as marks and tags count.
    std::uint64_t position() const { return d_first + d_read; }
    bool is_aligned(std::size_t bytes) const
    {
        return reinterpret_cast<std::uintptr_t>(next()) % bytes == 0;
    }

    //! The next items on the device, valid until the next read.
    virtual const void* read(std::size_t items) { return read_in_place(items); }
    //! Queues a copy of the next items, which saves one when they come from the host.
    virtual void read_into(void* to, std::size_t items)
    {
        d_queue.copy(to, read_in_place(items), items * d_item_size);
    }
    void skip(std::size_t items) { d_read += items; }

    //! Whether the items must be uploaded for a GPU to read them.
    virtual bool needs_upload() const { return false; }
    //! The `before` items last read and all that follow, if they lie together on the device.
    virtual const void* in_one_piece(std::size_t before) const
    {
        return before <= d_read ? next() - before * d_item_size : nullptr;
    }
    //! The next items where they were offered, which is on the host if they need an upload.
    const void* read_in_place(std::size_t items)
    {
        const void* start = next();
        skip(items);
        return start;
    }

    void offer(std::uint64_t first, const void* items, std::size_t count)
    {
        d_items = static_cast<const std::byte*>(items);
        d_first = first;
        d_offered = count;
        d_read = 0;
    }

protected:
    const std::byte* next() const { return d_items + d_read * d_item_size; }

    compute::queue& d_queue;
    std::size_t d_item_size;

private:
    const std::byte* d_items = nullptr;
    std::uint64_t d_first = 0;
    std::size_t d_offered = 0;
    std::size_t d_read = 0;
};

class output
{
public:
    explicit output(std::size_t item_size) : d_item_size(item_size) {}
    virtual ~output() = default;

    //! Items that may still be written in this call.
    std::size_t space() const { return d_offered - d_written; }
    //! The next item's number, as marks and tags count.
    std::uint64_t position() const { return d_first + d_written; }

    bool is_aligned(std::size_t bytes) const
    {
        return (reinterpret_cast<std::uintptr_t>(d_items) + d_written * d_item_size) % bytes == 0;
    }

    //! Where the next item goes, on the device.
    virtual void* write_pointer() { return d_items + d_written * d_item_size; }
    void wrote(std::size_t items) { d_written += items; }
    /*!
     * In place of those two, for items that lie elsewhere: adds the copies that deliver them. The
     * caller gives `transfers` to `on`, and waits for it.
     */
    virtual void append(compute::queue& /*on*/,
                        const void* from,
                        std::size_t items,
                        std::vector<compute::transfer>& transfers)
    {
        transfers.push_back({ write_pointer(), from, items * d_item_size });
        wrote(items);
    }

    void offer(std::uint64_t first, void* items, std::size_t count)
    {
        d_items = static_cast<std::byte*>(items);
        d_first = first;
        d_offered = count;
        d_written = 0;
    }
    //! In this call.
    std::size_t written() const { return d_written; }

protected:
    std::size_t d_item_size;
    std::byte* d_items = nullptr;

private:
    std::uint64_t d_first = 0;
    std::size_t d_offered = 0;
    std::size_t d_written = 0;
};

} // namespace gr::gpudsp::core
