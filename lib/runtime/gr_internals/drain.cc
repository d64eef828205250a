// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/gr_internals/drain.h"

#include "runtime/gr_internals/neighbours.h"
#include "runtime/gr_internals/scheduler.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/sync_block.h>

#include <algorithm>
#include <optional>
#include <thread>

namespace gr::gpudsp::runtime {
namespace {

using namespace std::chrono_literals;

//! A message is the one way to run code on another block's thread.
pmt::pmt_t earplug_port() { return pmt::mp("gpudsp_drain"); }

//! The ring has one reader, and stock blocks that can wait make it, for that reader alone.
bool is_private_feed(gr::buffer& ring)
{
    const gr::block& writer = *ring.link();
    if (as_ours(writer) != nullptr || ring.nreaders() > 1 || rings_out(writer).size() > 1) {
        return false;
    }
    const std::vector<gr::buffer_reader_sptr> inputs = readers_in(writer);
    return inputs.empty() ? can_wait(supply_of(writer))
                          : std::all_of(inputs.begin(), inputs.end(), [](const auto& input) {
                                return is_private_feed(*input->buffer());
                            });
}

} // namespace

//! Lives on a follower's thread, and so sees that thread end.
class drain::earplugs
{
public:
    using shared_state = std::shared_ptr<std::atomic<state>>;

    static void obey(const shared_state& follower, bool put_in)
    {
        thread_local earplugs own;
        if (!put_in) {
            own.d_deaf.reset();
            return;
        }
        state before = state::unseen;
        if (!follower->compare_exchange_strong(before, state::deaf)) {
            throw boost::thread_interrupted(); // the drain has begun without it
        }
        own.d_follower = follower;
        own.d_deaf.emplace();
    }

    ~earplugs()
    {
        if (d_follower) {
            *d_follower = state::gone;
        }
    }

private:
    shared_state d_follower;
    std::optional<boost::this_thread::disable_interruption> d_deaf;
};

bool drain::member::has_ended() const { return block->detail()->done(); }

bool drain::member::has_mail() const
{
    return follower && *follower == state::deaf && !block->empty_handled_p();
}

drain::drain(const std::vector<gr::block*>& blocks)
{
    for (gr::block* block : blocks) {
        const bool is_source = readers_in(*block).empty();
        const bool waits = is_source && can_wait(supply_of(*block));
        if (as_ours(*block) != nullptr && !waits) {
            add_with_readers(*block);
        }
        if (is_source && !waits) {
            d_patience = 5s; // these samples cannot be had again
        }
    }
    // Other kinds of block might go on for as long as they were fed.
    for (gr::block* block : blocks) {
        if (includes(*block) && dynamic_cast<gr::sync_block*>(block) != nullptr) {
            for (const gr::buffer_reader_sptr& input : readers_in(*block)) {
                if (is_private_feed(*input->buffer())) {
                    add_with_writers(*input->buffer()->link());
                }
            }
        }
    }
}

bool drain::add(gr::block& block, bool is_feeder)
{
    member added{ std::static_pointer_cast<gr::block>(block.to_basic_block()), nullptr, is_feeder };
    if (as_ours(block) == nullptr) {
        added.follower = std::make_shared<std::atomic<state>>(state::unseen);
    }
    if (!d_members.emplace(&block, added).second) {
        return false;
    }
    if (added.follower) {
        block.message_port_register_in(earplug_port()); // which also empties it
        block.set_msg_handler(earplug_port(), [follower = added.follower](const pmt::pmt_t& wear) {
            earplugs::obey(follower, pmt::to_bool(wear));
        });
        block._post(earplug_port(), pmt::PMT_T);
    }
    return true;
}

void drain::add_with_writers(gr::block& feeder)
{
    add(feeder, true);
    for (const gr::buffer_reader_sptr& input : readers_in(feeder)) {
        add_with_writers(*input->buffer()->link());
    }
}

void drain::add_listeners(gr::block& block)
{
    const pmt::pmt_t ports = block.message_ports_out();
    for (std::size_t i = 0; i < pmt::length(ports); ++i) {
        pmt::pmt_t rest = block.message_subscribers(pmt::vector_ref(ports, i));
        for (; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
            const auto other = std::dynamic_pointer_cast<gr::block>(
                global_block_registry.block_lookup(pmt::caar(rest)));
            if (other && other->detail() && as_ours(*other) == nullptr &&
                readers_in(*other).empty() && rings_out(*other).empty() && add(*other, true)) {
                add_listeners(*other);
            }
        }
    }
}

void drain::add_with_readers(gr::block& block)
{
    if (!add(block, false)) {
        return;
    }
    add_listeners(block);
    for (const gr::buffer_sptr& ring : rings_out(block)) {
        for (const gr::buffer_reader* reader : readers_of(*ring)) {
            add_with_readers(*reader->link());
        }
    }
}

bool drain::is_ready()
{
    const auto is_deaf = [](const auto& entry) {
        return !entry.second.follower || *entry.second.follower != state::unseen;
    };
    if (!d_ready) {
        const std::lock_guard lock(d_mutex);
        d_ready = d_ready || (!d_begun && std::all_of(d_members.begin(), d_members.end(), is_deaf));
    }
    return d_ready;
}

void drain::begin()
{
    const std::lock_guard lock(d_mutex);
    if (d_begun.exchange(true)) {
        return;
    }
    d_last_tended = std::chrono::steady_clock::now();
    for (const auto& [block, one] : d_members) {
        if (!one.follower) {
            continue;
        }
        state before = state::unseen;
        one.follower->compare_exchange_strong(before, state::gone);
        for (const gr::buffer_reader_sptr& input : readers_in(*block)) {
            if (!fills(*input->buffer())) {
                input->set_done(true);
                scheduler::wake(*block);
            }
        }
    }
}

void drain::tend(bool is_waiting)
{
    const std::unique_lock lock(d_mutex, std::try_to_lock);
    const auto now = std::chrono::steady_clock::now();
    if (!lock || now - d_last_tended < 1ms) {
        return;
    }
    if (is_waiting && d_working == 0) {
        d_patience -= std::min<decltype(d_patience)>(now - d_last_tended, 20ms);
    }
    d_last_tended = now;
    if (d_patience < 0ms && !d_followers_hear) {
        gr::logger("gpudsp").warn("the blocks after ours are too slow to take the end of the "
                                  "stream, so they are stopped without it");
        let_followers_hear();
    }
    for (const auto& [block, one] : d_members) {
        if (one.follower && *one.follower == state::gone && !one.has_ended()) {
            scheduler::mark_done(*block);
        }
        if (one.has_ended()) {
            for (const gr::buffer_reader_sptr& input : readers_in(*block)) {
                if (fills(*input->buffer()) &&
                    !d_members.at(input->buffer()->link().get()).is_feeder) {
                    discard_unread(*input);
                }
            }
            scheduler::wake_writers(*block);
        }
    }
}

void drain::let_followers_hear()
{
    if (std::exchange(d_followers_hear, true)) {
        return;
    }
    for (const auto& [block, one] : d_members) {
        if (one.follower) {
            one.block->delete_head_nowait(earplug_port()); // or its next flowgraph would get it
            one.block->_post(earplug_port(), pmt::PMT_F);
        }
    }
}

void drain::finish()
{
    const auto is_busy = [](const auto& entry) {
        return !entry.second.has_ended() && (!entry.second.is_feeder || entry.second.has_mail());
    };
    while (d_begun && !d_followers_hear &&
           std::any_of(d_members.begin(), d_members.end(), is_busy)) {
        tend(true);
        std::this_thread::sleep_for(100us);
    }
    let_followers_hear();
    d_members.clear();
}

} // namespace gr::gpudsp::runtime
