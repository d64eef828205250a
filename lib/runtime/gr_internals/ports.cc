// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/gr_internals/ports.h"

#include "runtime/gr_internals/neighbours.h"
#include "runtime/tags.h"

#include <gnuradio/block_detail.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <thread>

namespace gr::gpudsp::runtime {

input_port::input_port(gr::block& owner, int index, compute::queue& on)
    : input(on, owner.detail()->input(index)->get_sizeof_item()), d_owner(owner), d_index(index)
{
    connect();
}

void input_port::connect()
{
    d_reader = d_owner.detail()->input(d_index);
    d_writer = d_reader->buffer()->link();
    d_edge = edge::of(d_reader->buffer());
    d_queue.select(); // setting up the edge may have selected a neighbour's GPU
    d_end = UINT64_MAX;
    begin_call(nullptr, 0);
}

void input_port::disconnect()
{
    d_reader.reset();
    d_writer.reset();
}

void input_port::close(bool leaves_all)
{
    const stock_path way = path();
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    const bool can_be_left = leaves_all || (can_wait(way.supplied_by) && !way.is_throttled);
    d_end = d_reader->nitems_read() + (can_be_left ? 0 : d_reader->items_available());
}

void input_port::begin_call(const void* items, std::size_t count)
{
    d_released = d_reader->nitems_read();
    count = std::min<std::uint64_t>(count, d_end - d_released);
    const participant* writer = count > 0 ? as_ours(*d_writer) : nullptr;
    const void* lent = writer != nullptr ? writer->lent_item(d_released) : nullptr;
    d_borrows = lent != nullptr;
    offer(d_released, d_borrows ? lent : items, count);

    const gr::thread::scoped_lock lock(*d_reader->mutex());
    const bool nothing_more =
        d_reader->done() && static_cast<std::size_t>(d_reader->items_available()) == count;
    d_last_offer = (nothing_more && d_writer->detail()->done()) || d_released + count == d_end;
    d_closed_early = nothing_more && !d_last_offer && count == 0;
}

void input_port::withhold_from(std::uint64_t item)
{
    const std::uint64_t end = position() + available();
    item = std::max({ item, position(), end - std::min<std::uint64_t>(end, capacity() / 2) });
    if (item < end && !closed()) {
        offer(position(), next(), item - position());
        if (available() == 0) {
            // The scheduler calls again at once, since there is input.
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
}

bool input_port::can_hold(std::size_t items) const
{
    return items + items / 4 + d_writer->output_multiple() + d_writer->min_noutput_items() <
           capacity();
}

bool input_port::closed() const
{
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    return d_reader->done() || d_end != UINT64_MAX;
}

bool input_port::empty_and_closed() const
{
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    return (d_reader->done() && d_reader->items_available() == 0) ||
           d_reader->nitems_read() == d_end;
}

const void* input_port::read(std::size_t items)
{
    if (!needs_upload()) {
        const void* start = d_queue.device().is_gpu() ? d_edge->in_twin(position()) : next();
        skip(items);
        return start;
    }
    if (!d_staging) {
        d_staging =
            std::make_shared<compute::buffer>(d_queue.allocate(d_edge->bytes(), "a block's input"));
    }
    read_into(d_staging->data(), items);
    return d_staging->data();
}

void input_port::read_into(void* to, std::size_t items)
{
    if (d_edge->has_twin_on(d_queue.device())) {
        d_queue.copy(to, d_edge->in_twin(position()), items * d_item_size);
    } else {
        d_edge->copy_from_ring(d_queue, to, next(), items * d_item_size);
    }
    skip(items);
}

void input_port::release()
{
    if (d_borrows) {
        as_ours(*d_writer)->check_lent_items();
    }
    d_owner.consume(d_index, static_cast<int>(position() - d_released));
    d_released = position();
}

std::vector<gr::tag_t> input_port::tags(std::uint64_t first, std::size_t items) const
{
    std::vector<gr::tag_t> found;
    d_reader->get_tags_in_range(found, first, first + items, d_owner.unique_id());
    std::stable_sort(found.begin(), found.end(), [](const gr::tag_t& a, const gr::tag_t& b) {
        return a.offset < b.offset;
    });
    return found;
}

output_port::output_port(gr::block& owner, int index, compute::queue& on, descriptions& written)
    : output(owner.detail()->output(index)->get_sizeof_item()),
      d_owner(owner),
      d_index(index),
      d_queue(on),
      d_ring(owner.detail()->output(index)),
      d_descriptions(written)
{
    connect();
}

void output_port::connect()
{
    d_edge = edge::of(d_ring);
    d_queue.select(); // as above
    if (d_ring->nitems_written() == 0) {
        d_descriptions.clear();
    }
    begin_call(nullptr, 0);
}

void output_port::begin_call(void* items, std::size_t count)
{
    offer(d_ring->nitems_written(), items, count);
    d_appended = false;
}

std::byte* output_port::start_of_call()
{
    if (d_edge->has_twin_on(d_queue.device())) {
        return d_edge->in_twin(position() - written());
    }
    if (!d_queue.device().is_gpu()) {
        return d_items;
    }
    if (!d_staging) {
        d_staging = std::make_shared<compute::buffer>(
            d_queue.allocate(d_edge->bytes(), "a block's output"));
    }
    return d_staging->data();
}

void output_port::append(compute::queue& on,
                         const void* from,
                         std::size_t items,
                         std::vector<compute::transfer>& transfers)
{
    if (!on.device().is_gpu() || d_edge->has_twin_on(on.device())) {
        transfers.push_back({ write_pointer(), from, items * d_item_size });
    }
    if (on.device().is_gpu() && d_edge->has_host_reader()) {
        d_edge->transfer_to_ring(
            on, d_items + written() * d_item_size, from, items * d_item_size, transfers);
    }
    wrote(items);
    d_appended = true;
}

void output_port::add_tag(const gr::tag_t& tag)
{
    d_ring->add_item_tag(tag);
    if (tag.key == keys().description) {
        d_descriptions.push_back(tag);
        while (d_descriptions.size() > 1 &&
               d_descriptions[1].offset + capacity() < d_ring->nitems_written()) {
            d_descriptions.pop_front();
        }
    }
}

bool output_port::is_read_sparsely() const
{
    const std::vector<gr::buffer_reader*> readers = readers_of(*d_ring);
    return std::all_of(readers.begin(), readers.end(), [](const gr::buffer_reader* reader) {
        const participant* ours = as_ours(*reader->link());
        return ours != nullptr && ours->reads_sparsely();
    });
}

void output_port::fill_unread(const std::byte* end)
{
    for (gr::buffer_reader* reader : readers_of(*d_ring)) {
        const std::size_t bytes = (position() - reader->nitems_read()) * d_item_size;
        std::memcpy(const_cast<void*>(reader->read_pointer()), end - bytes, bytes);
    }
}

void output_port::repeat_description()
{
    std::set<std::uint64_t> items;
    for (const gr::buffer_reader* reader : readers_of(*d_ring)) {
        items.insert(reader->nitems_read());
    }
    for (const std::uint64_t item : items) {
        const auto last = std::find_if(d_descriptions.rbegin(),
                                       d_descriptions.rend(),
                                       [&](const gr::tag_t& tag) { return tag.offset <= item; });
        if (last != d_descriptions.rend() && last->offset < item) {
            for (const gr::tag_t& tag : description_repeated(*last, item)) {
                d_ring->add_item_tag(tag);
            }
        }
    }
}

void output_port::download()
{
    if (d_queue.device().is_gpu() && d_edge->has_host_reader() && written() > 0 && !d_appended) {
        d_edge->copy_to_ring(d_queue, d_items, start_of_call(), written() * d_item_size);
    }
}

} // namespace gr::gpudsp::runtime
