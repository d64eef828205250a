// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/queue.h"

#include "core/compute/gpu.h"
#include "core/compute/parallel.h"
#include "core/samples/require.h"

#include <fmt/format.h>

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace gr::gpudsp::compute {
namespace {

class cpu_queue : public queue
{
public:
    cpu_queue() : queue({}) {}

    void select() override {}
    void wait() override {}
    void follow(queue& /*other*/) override {}
    bool idle() override { return true; }

    buffer allocate(std::size_t bytes, const char* purpose) override
    {
        return allocate_on_host(bytes, purpose);
    }

    // Most of what is not free is cache that the kernel gives back.
    std::size_t free_memory() override { return host_memory(); }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        parallel_ranges(bytes, std::size_t{ 1 } << 20, [&](std::size_t first, std::size_t count) {
            std::memcpy(
                static_cast<char*>(to) + first, static_cast<const char*>(from) + first, count);
        });
    }

    void copy_all(const std::vector<transfer>& transfers) override
    {
        constexpr std::size_t bytes_per_task = std::size_t{ 256 } << 10;
        const std::size_t each = transfers.empty() ? 1 : transfers[0].bytes + 1;
        parallel_ranges(
            transfers.size(), bytes_per_task / each + 1, [&](std::size_t first, std::size_t count) {
                for (std::size_t i = first; i < first + count; ++i) {
                    copy(transfers[i].to, transfers[i].from, transfers[i].bytes);
                }
            });
    }

    void zero(void* start, std::size_t bytes) override { std::memset(start, 0, bytes); }
};

} // namespace

void queue::wait_eagerly()
{
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    while (!idle()) {
        if (std::chrono::steady_clock::now() > give_up) {
            wait();
        }
    }
}

std::unique_ptr<queue> make_queue(const device& where, priority rank, std::optional<void*> stream)
{
    if (where.is_gpu()) {
        return make_gpu_queue(where.gpu, rank, stream);
    }
    return std::make_unique<cpu_queue>();
}

std::size_t host_memory()
{
    const auto fitted = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::size_t allowed = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> allowed; // in a container
    return allowed > 0 ? std::min(allowed, fitted) : fitted;
}

buffer allocate_on_host(std::size_t bytes, const char* purpose)
{
    constexpr std::size_t huge_page = std::size_t{ 2 } << 20;
    const bool large = bytes >= 2 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? huge_page : 64, bytes) != 0) {
        fail("there is too little host memory for {} ({}); close "
             "other programs or make the job smaller",
             purpose,
             in_words(bytes));
    }
    if (large) {
        madvise(memory, bytes, MADV_HUGEPAGE); // only advice: a refusal changes nothing
    }
    return { memory, std::free, bytes };
}

std::string in_words(std::size_t bytes)
{
    const double mebibytes = static_cast<double>(bytes) / (1 << 20);
    return mebibytes > 1024 ? fmt::format("{:.1f} GiB", std::ceil(mebibytes / 102.4) / 10)
                            : fmt::format("{:.0f} MiB", std::ceil(mebibytes));
}

} // namespace gr::gpudsp::compute
