// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/files/input_file.h"

#include "core/samples/require.h"
#include "formats/files/input_log.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace gr::gpudsp::formats {

input_file::input_file(const std::string& path, const std::string& cure)
    // A pipe must not block.
    : input_file(
          descriptor(::open(whole_name(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path, cure)
{
    note_input(path);
}

input_file input_file::or_standard_input(const std::string& path)
{
    if (path != "-") {
        return input_file(path);
    }
    return { descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
             standard_input_name,
             "name a file" };
}

input_file::input_file(descriptor file, std::string path, const std::string& cure)
    : d_path(std::move(path)), d_file(std::move(file))
{
    struct stat status {
    };
    if (!d_file || fstat(d_file.get(), &status) != 0) {
        fail("{} {}; {}",
             d_path,
             errno == ENOENT ? "is missing" : "cannot be opened: " + last_system_error(),
             cure);
    }
    if (!S_ISREG(status.st_mode)) {
        fail("{} is {}; name a file",
             d_path,
             S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    d_size = status.st_size;
}

void input_file::read(std::int64_t offset, std::size_t bytes, void* to) const
{
    for (std::size_t done = 0; done < bytes;) {
        const auto position = offset + static_cast<std::int64_t>(done);
        const ssize_t got =
            pread(d_file.get(), static_cast<char*>(to) + done, bytes - done, position);
        if (got == 0) {
            fail("{} was cut short while it was being read: it had {} bytes, and byte {} is gone; "
                 "restore it and run again",
                 d_path,
                 d_size,
                 position);
        }
        if (got < 0 && errno != EINTR) {
            fail("reading {} failed at byte {}: {}", d_path, position, last_system_error());
        }
        done += got > 0 ? got : 0;
    }
}

std::string input_file::bytes_at(std::int64_t offset, std::size_t most) const
{
    std::string bytes(std::min<std::size_t>(most, std::max<std::int64_t>(0, d_size - offset)),
                      '\0');
    read(offset, bytes.size(), bytes.data());
    return bytes;
}

} // namespace gr::gpudsp::formats
