// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/samples/require.h"

#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace gr::gpudsp::formats {

//! Owns a file descriptor.
class descriptor
{
public:
    explicit descriptor(int number = -1) : d_number(number) {}
    descriptor(descriptor&& other) noexcept : d_number(std::exchange(other.d_number, -1)) {}
    descriptor& operator=(descriptor&& other) noexcept
    {
        std::swap(d_number, other.d_number);
        return *this;
    }
    ~descriptor()
    {
        if (d_number >= 0) {
            ::close(d_number);
        }
    }

    int get() const { return d_number; }
    explicit operator bool() const { return d_number >= 0; }

private:
    int d_number;
};

constexpr const char* standard_input_name = "standard input";

//! The system's words for the last failed call.
inline std::string last_system_error() { return std::generic_category().message(errno); }

//! The system would take what precedes a NUL for the whole name.
inline const char* whole_name(const std::string& path)
{
    require(path.find('\0') == std::string::npos, "the name {:?} has a NUL; take it out", path);
    return path.c_str();
}

//! The same for all names of a file, links too.
using file_identity = std::pair<dev_t, ino_t>;

inline std::optional<file_identity> identity_of(const std::string& path)
{
    struct stat status = {};
    return stat(path.c_str(), &status) == 0
               ? std::optional(file_identity(status.st_dev, status.st_ino))
               : std::nullopt;
}

inline std::optional<file_identity> identity_of(int opened)
{
    struct stat status = {};
    return fstat(opened, &status) == 0 ? std::optional(file_identity(status.st_dev, status.st_ino))
                                       : std::nullopt;
}

//! Leave to keep some files open, if the limit has room for them or can be raised.
class descriptor_budget
{
public:
    explicit descriptor_budget(std::size_t files) { ask(files); }
    descriptor_budget(const descriptor_budget&) = delete;
    descriptor_budget& operator=(const descriptor_budget&) = delete;
    ~descriptor_budget() { release(); }

    bool granted() const { return d_files > 0; }
    void ask(std::size_t files);
    void release();

    //! Without leave, hold this while a file is open. Only a few threads at a time get it.
    std::unique_lock<std::mutex> turn() const;

private:
    std::size_t d_files = 0;
};

} // namespace gr::gpudsp::formats
