// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/files/mapped_bytes.h"

#include "core/samples/mebibyte.h"
#include "core/samples/require.h"

#include <csignal>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace gr::gpudsp::formats {

//! A mapping in which SIGBUS means that the file was cut short, or that its disk failed.
struct guarded_range {
    std::atomic<std::byte*> begin{ nullptr };
    std::atomic<std::size_t> size{ 0 };
    std::atomic<bool> has_faulted{ false };
};

namespace {

constexpr std::int64_t table_span = 2 * mebibyte; //!< what one page table maps

std::array<guarded_range, 64> guarded_ranges;
struct sigaction earlier_bus_action;

void on_bus_error(int number, siginfo_t* info, void* /*context*/)
{
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    for (guarded_range& range : guarded_ranges) {
        const std::size_t size = range.size;
        std::byte* begin = range.begin;
        if (info->si_code > 0 && address - reinterpret_cast<std::uintptr_t>(begin) < size) {
            range.has_faulted = true;
            constexpr int zeros = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
            if (mmap(begin, size, PROT_READ, zeros, -1, 0) != MAP_FAILED) {
                return;
            }
        }
    }
    sigaction(number, &earlier_bus_action, nullptr);
    std::ignore = raise(number);
}

guarded_range* guard_range(std::byte* begin, std::size_t size)
{
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action = {};
        action.sa_sigaction = on_bus_error;
        action.sa_flags = SA_SIGINFO;
        sigaction(SIGBUS, &action, &earlier_bus_action);
    });
    for (guarded_range& range : guarded_ranges) {
        if (std::byte* vacant = nullptr; range.begin.compare_exchange_strong(vacant, begin)) {
            range.has_faulted = false;
            range.size = size;
            return &range;
        }
    }
    return nullptr;
}

} // namespace

mapped_bytes::mapped_bytes(const input_file& file, std::int64_t offset, std::int64_t bytes)
    : d_file(file), d_end(offset + bytes), d_lead(offset % getpagesize()), d_size(d_lead + bytes)
{
    void* pages = mmap(nullptr, d_size, PROT_READ, MAP_SHARED, file.handle(), offset - d_lead);
    if (pages != MAP_FAILED) {
        d_pages = static_cast<std::byte*>(pages);
        d_guard = guard_range(d_pages, d_size);
        // Or Linux files each page as recently used when it is unmapped, under one lock.
        madvise(pages, d_size, MADV_SEQUENTIAL);
    }
}

std::unique_ptr<mapped_bytes>
mapped_bytes::of(const input_file& file, std::int64_t offset, std::int64_t bytes)
{
    std::unique_ptr<mapped_bytes> made(new mapped_bytes(file, offset, bytes));
    return made->d_guard != nullptr ? std::move(made) : nullptr;
}

mapped_bytes::~mapped_bytes()
{
    if (d_guard != nullptr) {
        d_guard->size = 0;
        d_guard->begin = nullptr;
    }
    if (d_pages != nullptr) {
        munmap(d_pages, d_size);
    }
}

void mapped_bytes::advance(std::int64_t first,
                           std::int64_t bytes,
                           std::int64_t kept,
                           const task_runner& run)
{
    // Linux maps this much around a page that is touched.
    constexpr std::int64_t mapped_at_once = mebibyte / 16;
    const std::int64_t begin = (d_lead + first + table_span - 1) / table_span;
    const std::int64_t end = (d_lead + first + bytes + table_span - 1) / table_span;
    run(end - begin, [&](std::size_t index) {
        const std::int64_t from = (begin + static_cast<std::int64_t>(index)) * table_span;
        for (std::int64_t at = from; at < std::min(from + table_span, d_size);
             at += mapped_at_once) {
            std::ignore = std::byte{ *static_cast<const volatile std::byte*>(d_pages + at) };
        }
    });
    release_before(first - kept, kept / 8, run);
    check();
}

//! Each call to the system interrupts every core, so it waits for `least` bytes and makes few.
void mapped_bytes::release_before(std::int64_t end, std::int64_t least, const task_runner& run)
{
    constexpr std::int64_t calls = 16;
    const std::int64_t piece = (end - d_released) / (calls * table_span) * table_span;
    if (piece > 0 && end - d_released >= least) {
        run(calls, [&](std::size_t index) {
            madvise(d_pages + d_released + static_cast<std::int64_t>(index) * piece,
                    piece,
                    MADV_DONTNEED);
        });
        d_released += calls * piece;
    }
}

void mapped_bytes::check() const
{
    std::byte last{};
    d_file.read(d_end - 1, 1, &last); // which says so if the file was cut short
    if (d_guard->has_faulted) {
        fail("reading {} failed; check its disk, and that nothing is rewriting it", d_file.path());
    }
}

} // namespace gr::gpudsp::formats
