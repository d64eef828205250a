// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/device.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace gr::gpudsp::compute {

//! Bulk work yields the GPU to the short kernels that keep a flowgraph moving.
enum class priority : std::uint8_t { prompt, bulk };

//! Uninitialised memory on one device.
class buffer
{
public:
    buffer() = default;
    buffer(void* memory, void (*release)(void*), std::size_t bytes)
        : d_memory(memory, release), d_bytes(bytes)
    {
    }

    template <typename Element = std::byte>
    Element* data() const
    {
        return static_cast<Element*>(d_memory.get());
    }
    std::size_t bytes() const { return d_bytes; }

private:
    std::unique_ptr<void, void (*)(void*)> d_memory{ nullptr, nullptr };
    std::size_t d_bytes = 0;
};

//! One of many copies. Its ends are aligned to 4 bytes, as is its size.
struct transfer {
    void* to;
    const void* from;
    std::size_t bytes;
    bool goes_to_host = false;
};

//! An ordered line of work on one device: a CUDA stream, or the calling thread.
class queue
{
public:
    explicit queue(compute::device where) : d_device(where) {}
    virtual ~queue() = default;
    queue(const queue&) = delete;
    queue& operator=(const queue&) = delete;

    const compute::device& device() const { return d_device; }

    //! Its cudaStream_t, or null on the CPU.
    virtual void* native_stream() const { return nullptr; }

    //! Makes this the calling thread's device. Each thread calls it before anything below.
    virtual void select() = 0;
    //! \throws std::runtime_error naming `purpose` and the size if there is not enough memory
    virtual buffer allocate(std::size_t bytes, const char* purpose) = 0;
    //! Bytes that can still be allocated.
    virtual std::size_t free_memory() = 0;
    //! Either end may be on this device or on the host.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    //! Quicker than copy() for each. Both ends are on this device, or as pin_host_memory() gives
    //! them.
    virtual void copy_all(const std::vector<transfer>& transfers) = 0;
    virtual void zero(void* start, std::size_t bytes) = 0;
    //! Returns when all that was queued is done.
    virtual void wait() = 0;
    //! What is queued from now on waits for all that `other`, on the same device, has now.
    virtual void follow(queue& other) = 0;
    //! Whether wait() would return at once.
    virtual bool idle() = 0;
    //! Spins for a few milliseconds before it sleeps, since waking can take a third of one.
    void wait_eagerly();

    template <typename Element>
    buffer upload(const std::vector<Element>& values, const char* purpose)
    {
        buffer result = allocate(values.size() * sizeof(Element), purpose);
        copy(result.data(), values.data(), result.bytes());
        wait();
        return result;
    }

    template <typename Element>
    std::vector<Element> download(const Element* values, std::size_t count)
    {
        std::vector<Element> result(count);
        copy(result.data(), values, count * sizeof(Element));
        wait();
        return result;
    }

private:
    compute::device d_device;
};

//! On a GPU it may borrow a cudaStream_t of the caller's.
std::unique_ptr<queue>
make_queue(const device& where, priority rank = priority::prompt, std::optional<void*> stream = {});

//! All the memory that the host has.
std::size_t host_memory();

//! Host memory, aligned for FFTW.
buffer allocate_on_host(std::size_t bytes, const char* purpose);

//! Such as "1.5 GiB", rounded up.
std::string in_words(std::size_t bytes);

} // namespace gr::gpudsp::compute
