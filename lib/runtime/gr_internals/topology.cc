// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/gr_internals/topology.h"

#include "runtime/gr_internals/neighbours.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/sync_block.h>

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <unordered_set>

namespace gr::gpudsp::runtime {
namespace {

//! More is left in its input than it leaves at a normal end.
bool left_input(const gr::block& block, gr::buffer_reader& input)
{
    const gr::thread::scoped_lock lock(*input.mutex());
    if (as_ours(block) != nullptr) {
        return block.detail()->sink_p() && input.items_available() > 0;
    }
    return input.items_available() >
           2 * (block.output_multiple() / block.relative_rate() + block.history());
}

//! Whether a stock Head or File Source has ended with all the items that it had to pass.
bool passed_all(gr::block& stock)
{
    // They do not tell their lengths, but asked for nothing they answer WORK_DONE only then.
    auto* counting = dynamic_cast<gr::sync_block*>(&stock);
    if (counting == nullptr || !stock.detail()->done() ||
        !is_a(stock, { "gr::blocks::head", "gr::blocks::file_source" })) {
        return false;
    }
    gr_vector_const_void_star inputs{ nullptr };
    gr_vector_void_star outputs{ nullptr };
    try {
        return counting->work(0, inputs, outputs) == gr::block::WORK_DONE;
    } catch (const std::runtime_error&) {
        return false; // its file has been closed
    }
}

//! A writer goes on after a reader has ended, and is stopped when that reader's ring is full.
bool stopped_by_reader(const gr::block& stock)
{
    for (int port = 0; port < stock.detail()->noutputs(); ++port) {
        const gr::buffer_sptr ring = stock.detail()->output(port);
        const gr::thread::scoped_lock lock(*ring->mutex());
        for (std::size_t i = 0; i < ring->nreaders(); ++i) {
            const int room =
                static_cast<int>(ring->bufsize()) - 1 - ring->reader(i)->items_available();
            if (room < stock.output_multiple() && ring->reader(i)->link()->detail()->done()) {
                return true;
            }
        }
    }
    return false;
}

//! Whether a ring's reader has ended for a cause other than the end of its input.
bool ended_early(gr::buffer_reader& input)
{
    const gr::block_sptr reader = input.link();
    if (!reader->detail()->done()) {
        return false;
    }
    if (const participant* ours = as_ours(*reader)) {
        return ours->end_requested() || (!reader->detail()->sink_p() && !ours->reached_end());
    }
    return left_input(*reader, input) || stopped_by_reader(*reader);
}

/*!
 * Once one reader has ended, a writer is also stopped by a ring that is full for a slower one. That
 * reader then empties the ring, so a source, which has no input to leave unread, keeps no trace.
 */
bool source_may_have_been_stopped(gr::block& stock)
{
    for (int port = 0; port < stock.detail()->noutputs(); ++port) {
        const gr::buffer_sptr ring = stock.detail()->output(port);
        bool could_fill = false;
        bool deserted = false;
        for (std::size_t i = 0; i < ring->nreaders(); ++i) {
            gr::buffer_reader& input = *ring->reader(i);
            const std::uint64_t needed = stock.output_multiple() + input.link()->history();
            could_fill = could_fill || ring->nitems_written() + needed > ring->bufsize();
            deserted = deserted || ended_early(input);
        }
        if (could_fill && deserted) {
            return !passed_all(stock);
        }
    }
    return false;
}

bool stopped_short(gr::block& block)
{
    if (!block.detail()->done()) {
        return true;
    }
    if (const participant* ours = as_ours(block)) {
        return !block.detail()->sink_p() && !ours->reached_end();
    }
    return block.detail()->source_p() ? source_may_have_been_stopped(block)
                                      : stopped_by_reader(block);
}

/*!
 * A reader that ends closes its ring to the others too, perhaps after the writer's last item but
 * before the writer knows it to be the last. This waits to see whether more comes.
 */
bool more_comes(gr::buffer& ring)
{
    const gr::block_detail_sptr writer = ring.link()->detail();
    const std::uint64_t written = ring.nitems_written();
    while (!writer->done() && ring.nitems_written() == written &&
           !boost::this_thread::interruption_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return ring.nitems_written() > written;
}

//! What has been seen between a block and the end of the stream.
struct trail {
    bool has_length = false;
    bool forked = false;
    bool short_of_end = false;

    bool is_cut() const { return has_length && forked && short_of_end; }
};

bool is_cut(gr::block& block, trail seen, bool waits)
{
    const participant* ours = as_ours(block);
    const bool is_head = is_a(block, { "gr::blocks::head" });
    if ((is_head && passed_all(block)) || (ours != nullptr && ours->end_requested())) {
        return seen.is_cut(); // it is meant to leave its input unread
    }
    seen.has_length = seen.has_length || is_head;
    seen.short_of_end = seen.short_of_end || stopped_short(block);
    const std::vector<gr::buffer_reader_sptr> inputs = readers_in(block);
    if (inputs.empty()) {
        return seen.is_cut();
    }
    // A block of several inputs ends with the shortest, so one whole input is enough.
    return std::all_of(inputs.begin(), inputs.end(), [&](const gr::buffer_reader_sptr& input) {
        const gr::block_sptr writer = input->buffer()->link();
        const bool left_some = (waits && more_comes(*input->buffer())) || left_input(block, *input);
        return is_cut(
            *writer,
            { seen.has_length,
              seen.forked || input->buffer()->nreaders() > 1 || writer->detail()->noutputs() > 1,
              seen.short_of_end || left_some },
            waits);
    });
}

//! A ring upstream of an input, and what lies between the two.
struct waypoint {
    const gr::buffer* ring;
    std::size_t room; //!< items, with this ring's
    std::size_t awaited;
    const gr::block* waiter;
};

std::vector<waypoint> way_up(gr::buffer_reader_sptr input)
{
    std::vector<waypoint> way;
    for (waypoint point{}; input;) {
        point.ring = input->buffer().get();
        point.room += input->buffer()->bufsize() - 1;
        way.push_back(point);
        const gr::block_sptr writer = input->buffer()->link();
        const std::size_t awaited =
            as_ours(*writer) != nullptr ? as_ours(*writer)->items_awaited() : 0;
        point.room += awaited;
        if (awaited > point.awaited) {
            point.awaited = awaited;
            point.waiter = writer.get();
        }
        input = readers_in(*writer).empty() ? nullptr : readers_in(*writer).front();
    }
    return way;
}

} // namespace

std::vector<gr::block*> connected_blocks(gr::block& member)
{
    std::vector<gr::block*> found{ &member };
    std::unordered_set<const gr::block*> known{ &member };
    const auto add = [&](const gr::block_sptr& neighbour) {
        if (known.insert(neighbour.get()).second) {
            found.push_back(neighbour.get());
        }
    };
    std::size_t visited = 0;
    while (visited < found.size()) {
        const gr::block& block = *found[visited++];
        for (const gr::buffer_reader_sptr& input : readers_in(block)) {
            add(input->buffer()->link());
        }
        for (int port = 0; port < block.detail()->noutputs(); ++port) {
            const gr::buffer_sptr ring = block.detail()->output(port);
            for (std::size_t i = 0; i < ring->nreaders(); ++i) {
                add(ring->reader(i)->link());
            }
        }
    }
    return found;
}

bool cut_by_another_branch(gr::block& reader, bool finite_source)
{
    // After stop() no writer would answer.
    return is_cut(reader, { finite_source }, false) &&
           (!reader.detail()->done() || is_cut(reader, { finite_source }, true));
}

bool is_only_read_coarsely(const gr::block& writer)
{
    for (const gr::buffer_sptr& ring : rings_out(writer)) {
        for (gr::buffer_reader* input : readers_of(*ring)) {
            const participant* ours = as_ours(*input->link());
            const reading kind = ours != nullptr ? ours->reads() : reading::exact;
            if (kind == reading::exact ||
                (kind == reading::as_its_readers && !is_only_read_coarsely(*input->link()))) {
                return false;
            }
        }
    }
    return true;
}

std::string block_that_would_stall(gr::block& reader)
{
    for (const waypoint& one : way_up(reader.detail()->input(0))) {
        for (const waypoint& other : way_up(reader.detail()->input(1))) {
            if (one.ring == other.ring && (one.awaited > other.room || other.awaited > one.room)) {
                return (one.awaited > other.room ? one : other).waiter->name();
            }
        }
    }
    return {};
}

} // namespace gr::gpudsp::runtime
