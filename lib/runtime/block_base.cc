// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/block_base.h"

#include "core/compute/gpu_choice.h"
#include "runtime/gr_internals/drain.h"
#include "runtime/gr_internals/ended_readers.h"
#include "runtime/gr_internals/scheduler.h"

#include <thread>

int gr::gpudsp::gpu_count() { return compute::gpu_count(); }

namespace gr::gpudsp::runtime {

block_base::block_base(const std::string& device)
    : block_base(compute::make_queue(compute::choose_device(device)), device == "auto")
{
}

block_base::block_base(std::shared_ptr<compute::queue> on, bool was_chosen) : d_queue(std::move(on))
{
    set_tag_propagation_policy(TPP_DONT);
    static std::once_flag logged;
    if (was_chosen) {
        std::call_once(logged, [&] {
            const std::string why = compute::why_not_first_gpu();
            d_logger->info(
                "device auto is {}{}{}", where().name(), why.empty() ? "" : ", because ", why);
        });
    }
}

std::string block_base::error() const { return last_run()->error(); }

void block_base::size_input_rings(std::size_t bytes) { scheduler::size_input_rings(*this, bytes); }

void block_base::size_output_ring(std::size_t bytes, int index)
{
    const std::size_t item_size = output_signature()->sizeof_stream_item(index);
    set_min_output_buffer(index, static_cast<long>(ring_bytes(item_size, bytes) / item_size));
}

bool block_base::guarded(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const std::exception& problem) {
        d_logger->error("{}", problem.what());
        d_run->fail(problem.what());
        return false;
    }
}

void block_base::report_cut_stream(const std::string& message)
{
    if (d_run->end_requested()) {
        d_logger->warn("{}", message);
    } else {
        d_logger->error("{}", message);
        d_run->fail_when_drained(message);
    }
}

void block_base::take_messages(const char* port,
                               const std::function<void(const pmt::pmt_t&)>& handler)
{
    message_port_register_in(pmt::intern(port));
    set_msg_handler(pmt::intern(port), [this, port, handler](const pmt::pmt_t& message) {
        try {
            handler(message);
        } catch (const std::exception& problem) {
            d_logger->error("a {} message was ignored: {}", port, problem.what());
        }
    });
}

//! The one call that comes after lock() has ended the threads, and before unlock() resets rings.
bool block_base::check_topology(int /*inputs*/, int /*outputs*/)
{
    d_run->save_rings(*this);
    return true;
}

bool block_base::start()
{
    std::atomic_store(&d_run, run_record::join(*this));
    d_reached_end = false;
    d_end_requested = false;
    d_running = true;
    d_rate = scheduler::begin_run(*this);
    guarded([&] {
        d_queue->select();
        const bool goes_on =
            input_count() + output_count() > 0 && d_run->resumed().continues(*this);
        if (goes_on) {
            reconnect_ports();
            resumed();
        } else {
            make_ports();
            started();
        }
        for (int port = 0; d_run->resumed().has_new_readers && port < output_count(); ++port) {
            output(port).repeat_description();
        }
    });
    return true;
}

void block_base::make_ports()
{
    drop_ports();
    for (int index = 0; index < scheduler::connected_inputs(*this); ++index) {
        d_inputs.emplace_back(*this, index, *d_queue);
    }
    for (int index = 0; index < scheduler::connected_outputs(*this); ++index) {
        d_outputs.emplace_back(*this, index, *d_queue, d_descriptions[index]);
    }
}

void block_base::reconnect_ports()
{
    for (input_port& port : d_inputs) {
        port.connect();
    }
    for (output_port& port : d_outputs) {
        port.connect();
    }
}

void block_base::drop_ports()
{
    leave_ports();
    d_inputs.clear();
    d_outputs.clear();
}

bool block_base::stop()
{
    if (!d_running) {
        return true;
    }
    const bool interrupted = scheduler::was_interrupted(*this);
    if (interrupted && d_run->live_drain() != nullptr) {
        run_dry(*d_run->live_drain());
    }
    guarded([&] {
        d_queue->wait();
        if (!d_run->failed()) {
            stopped();
        }
    });
    leave_run();
    set_relative_rate(d_rate.first, d_rate.second);
    for (input_port& port : d_inputs) {
        port.disconnect();
    }
    // Whether this is stop() or lock() shows only at the next start.
    if (!(interrupted || d_run->is_drained()) || !d_run->can_be_resumed()) {
        drop_ports();
    }
    d_run->leave();
    d_running = false;
    return true;
}

bool block_base::input_has_ended()
{
    return d_end_requested || !scheduler::was_interrupted(*this) || input().empty_and_closed();
}

void block_base::run_dry(drain& flow)
{
    d_run->note_end_requested();
    const bool leaves_input = !flow.is_ready() && d_run->can_be_resumed();
    flow.begin();
    if (!flow.includes(*this)) {
        return;
    }
    for (input_port& port : d_inputs) {
        if (!flow.fills(*port.ring())) {
            port.close(leaves_input);
        }
    }
    const auto is_over = [&] {
        return d_run->halted() || d_inputs.empty() || (d_outputs.empty() && input().drained());
    };
    d_runs_dry = true;
    scheduler::run_to_end(*this, is_over, [&](bool is_waiting) { flow.tend(is_waiting); });
    d_runs_dry = false;
    d_reached_end = true;
}

void block_base::forecast(int wanted, gr_vector_int& required)
{
    if (wanted == 1 && output_count() > 1 && !d_run->is_drained() &&
        room_on_outputs(*this).items == 0) {
        scheduler::await_room(*this);
    }
    // Asking for nothing at other times would spin; asking for more would drop the tail.
    const bool busy = d_run->halted() || d_end_requested || has_pending_work();
    for (std::size_t index = 0; index < required.size(); ++index) {
        required[index] = busy || d_inputs[index].closed() ? 0 : 1;
    }
    if (!required.empty() && required[0] > 0) {
        required[0] = static_cast<int>(least_input());
    }
}

std::size_t block_base::least_input() const
{
    const std::size_t wanted = items_wanted();
    return wanted > 1 && d_inputs[0].can_hold(wanted) && !d_inputs[0].closed() ? wanted : 1;
}

void block_base::release_input()
{
    await_call();
    for (input_port& port : d_inputs) {
        port.release();
    }
    scheduler::wake_writers(*this);
}

void block_base::end_stream()
{
    d_end_requested = true;
    scheduler::wake(*this);
}

int block_base::general_work(int space,
                             gr_vector_int& available,
                             gr_vector_const_void_star& inputs,
                             gr_vector_void_star& outputs)
{
    if (d_run->halted()) {
        return WORK_DONE;
    }
    if (output_count() > 1 && !d_run->is_drained()) {
        const output_room room = room_on_outputs(*this);
        if (room.is_unwanted || room.items <= 0) {
            return room.is_unwanted ? WORK_DONE : 0;
        }
        space = std::min(space, room.items);
    }
    drain* const flow = d_run->live_drain();
    while (flow != nullptr && !d_runs_dry && !flow->is_ready()) {
        if (boost::this_thread::interruption_requested()) {
            return 0;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    const drain::at_work busy(flow);
    const bool ending = d_end_requested;
    if (ending) {
        d_run->note_end_requested();
    }
    bool ended = false;
    const bool worked = guarded([&] {
        for (std::size_t index = 0; index < d_inputs.size(); ++index) {
            input_port& port = d_inputs[index];
            port.begin_call(inputs[index], available[index]);
            if (ending) {
                port.end_here();
            }
            if (port.closed_early() && !has_pending_work()) {
                // The scheduler no longer waits on a closed ring, though its writer is not done.
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
        }
        for (std::size_t index = 0; index < d_outputs.size(); ++index) {
            d_outputs[index].begin_call(outputs[index], space);
        }
        // Only a block with both input and output holds anything back.
        ended = (ending && (d_inputs.empty() || d_outputs.empty())) || process();
        for (output_port& port : d_outputs) {
            port.download();
        }
        await_call();
        for (input_port& port : d_inputs) {
            port.release();
        }
        for (output_port& port : d_outputs) {
            port.publish();
        }
    });
    d_reached_end = worked && ended;
    return !worked || ended ? WORK_DONE : WORK_CALLED_PRODUCE;
}

} // namespace gr::gpudsp::runtime
