// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/gr_internals/edge.h"

#include "core/compute/arithmetic.h"
#include "core/compute/parallel.h"
#include "core/samples/mebibyte.h"
#include "core/samples/require.h"
#include "runtime/gr_internals/neighbours.h"
#include "runtime/registry.h"

#include <gnuradio/block.h>
#include <gnuradio/buffer_reader.h>

#include <unistd.h>

#include <numeric>

namespace gr::gpudsp::runtime {
namespace {

compute::device device_of(const gr::block_sptr& block)
{
    const participant* ours = as_ours(*block);
    return ours != nullptr ? ours->where() : compute::device{};
}

void warn_once(std::once_flag& flag, const char* message)
{
    std::call_once(flag, [&] { gr::logger("gpudsp").warn("{}", message); });
}

//! On all cores. Pinning would fault them in on one.
void touch_pages(const volatile char* start, std::size_t bytes)
{
    compute::parallel_ranges(bytes, 2 * mebibyte, [&](std::size_t first, std::size_t count) {
        for (std::size_t at = first; at < first + count; at += getpagesize()) {
            std::ignore = char{ start[at] };
        }
    });
}

registry<const gr::buffer*, edge>& known_edges()
{
    static registry<const gr::buffer*, edge> edges;
    return edges;
}

std::shared_ptr<edge> known_edge(const gr::buffer& ring)
{
    const auto held = known_edges().lock();
    return known_edges().find(&ring);
}

} // namespace

bool edge::is_on_host(gr::buffer& ring)
{
    const std::shared_ptr<edge> known = known_edge(ring);
    return known ? known->has_host_reader() : !device_of(ring.link()).is_gpu();
}

void edge::note_new_readers(const std::vector<gr::block*>& blocks)
{
    for (const gr::block* block : blocks) {
        for (const gr::buffer_sptr& ring : rings_out(*block)) {
            if (const std::shared_ptr<edge> known = known_edge(*ring)) {
                known->d_knows_readers = false;
            }
        }
    }
}

std::shared_ptr<edge> edge::of(const gr::buffer_sptr& ring)
{
    auto& edges = known_edges();
    auto held = edges.lock();
    std::shared_ptr<edge> shared = edges.find(ring.get());
    if (!shared) {
        shared = std::make_shared<edge>(ring);
        edges.put(ring.get(), shared);
    }
    held.unlock();
    const std::lock_guard lock(shared->d_mutex);
    if (!shared->d_knows_readers) {
        shared->set_up();
        shared->d_knows_readers = true;
    }
    return shared;
}

void edge::set_up()
{
    const compute::device writer = device_of(d_ring->link());
    bool read_on_same_device = false;
    for (std::size_t i = 0; i < d_ring->nreaders(); ++i) {
        read_on_same_device = read_on_same_device || device_of(d_ring->reader(i)->link()) == writer;
    }
    // A twin that came late would lack the items that are waiting.
    if (writer.is_gpu() && read_on_same_device && !d_twin.memory && d_ring->nitems_written() == 0) {
        d_twin = compute::make_gpu_ring(writer.gpu, bytes());
        d_twin_gpu = writer.gpu;
        static std::once_flag unmapped;
        if (!d_twin.memory) {
            warn_once(unmapped, "this GPU cannot map a ring, so samples go through host memory");
        }
    }

    int copying_gpu = writer.gpu;
    d_has_host_reader = !d_twin.memory;
    for (std::size_t i = 0; i < d_ring->nreaders(); ++i) {
        const gr::block_sptr block = d_ring->reader(i)->link();
        const compute::device reader = device_of(block);
        d_has_host_reader = d_has_host_reader || !has_twin_on(reader);
        if (reader.is_gpu() && !as_ours(*block)->reads_sparsely()) {
            copying_gpu = std::max(copying_gpu, reader.gpu);
        }
    }
    if (d_has_host_reader && copying_gpu >= 0 && !d_pin) {
        touch_pages(d_ring->base(), bytes());
        d_pin = compute::pin_host_memory(copying_gpu, const_cast<char*>(d_ring->base()), bytes());
        static std::once_flag unpinned;
        if (!d_pin) {
            warn_once(unpinned,
                      "host memory could not be pinned, so copies to and from the GPU are slower");
        }
    }
}

template <typename Copy>
void edge::split_at_wrap(const void* span, std::size_t count, const Copy& copy) const
{
    char* base = const_cast<char*>(d_ring->base());
    const std::size_t start = (static_cast<const char*>(span) - base) % bytes();
    const std::size_t before_wrap = std::min(count, bytes() - start);
    copy(base + start, 0, before_wrap);
    copy(base, before_wrap, count - before_wrap);
}

void edge::copy_from_ring(compute::queue& on, void* to, const void* from, std::size_t count) const
{
    split_at_wrap(from, count, [&](const char* part, std::size_t done, std::size_t size) {
        on.copy(static_cast<char*>(to) + done, part, size);
    });
}

void edge::copy_to_ring(compute::queue& on, void* to, const void* from, std::size_t count) const
{
    split_at_wrap(to, count, [&](char* part, std::size_t done, std::size_t size) {
        on.copy(part, static_cast<const char*>(from) + done, size);
    });
}

void edge::transfer_to_ring(compute::queue& on,
                            void* to,
                            const void* from,
                            std::size_t count,
                            std::vector<compute::transfer>& transfers) const
{
    if (!d_pin) {
        copy_to_ring(on, to, from, count);
        return;
    }
    split_at_wrap(to, count, [&](const char* part, std::size_t done, std::size_t size) {
        transfers.push_back({ static_cast<char*>(d_pin.get()) + (part - d_ring->base()),
                              static_cast<const char*>(from) + done,
                              size,
                              true });
    });
}

std::size_t ring_bytes(std::size_t item_size, std::size_t wanted)
{
    // A ring is whole items and whole pages. Under four items the scheduler cannot overlap calls.
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t bytes =
        compute::round_up(std::max(wanted, 4 * item_size), std::lcm(item_size, page));
    require(bytes <= std::size_t{ std::numeric_limits<int>::max() },
            "items of {} bytes need a buffer of {}, which GNU Radio cannot make; use fewer DMs, "
            "channels or columns, or a number of them that is divisible by a larger power of two",
            item_size,
            compute::in_words(bytes));
    return bytes;
}

} // namespace gr::gpudsp::runtime
