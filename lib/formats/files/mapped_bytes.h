// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/common/tasks.h"
#include "formats/files/input_file.h"

namespace gr::gpudsp::formats {

//! Part of a file in the address space, for a reader that wants a few bytes of each page.
class mapped_bytes
{
public:
    //! Null where the system refuses. The file must outlive it.
    static std::unique_ptr<mapped_bytes>
    of(const input_file& file, std::int64_t offset, std::int64_t bytes);
    mapped_bytes(const mapped_bytes&) = delete;
    mapped_bytes& operator=(const mapped_bytes&) = delete;
    ~mapped_bytes();

    const std::byte* data() const { return d_pages + d_lead; }
    //! Brings in the pages of some bytes, and lets go of those that lie `kept` bytes before them.
    void advance(std::int64_t first, std::int64_t bytes, std::int64_t kept, const task_runner& run);
    //! A page that is gone reads as zeros. \throws std::runtime_error if one has
    void check() const;

private:
    mapped_bytes(const input_file& file, std::int64_t offset, std::int64_t bytes);
    void release_before(std::int64_t end, std::int64_t least, const task_runner& run);

    const input_file& d_file;
    std::int64_t d_end;  //!< in the file
    std::int64_t d_lead; //!< the first page's bytes before data()
    std::int64_t d_size; //!< with those
    std::int64_t d_released = 0;
    std::byte* d_pages = nullptr;
    struct guarded_range* d_guard = nullptr;
};

} // namespace gr::gpudsp::formats
