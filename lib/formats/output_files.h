// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/descriptor.h"
#include "formats/descriptor_budget.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace gr::gpudsp::formats {

//! Runs task(0) to task(count - 1), on as many threads as it likes.
using task_runner = std::function<void(std::size_t, const std::function<void(std::size_t)>&)>;

//! A task_runner for the calling thread alone.
void run_in_turn(std::size_t count, const std::function<void(std::size_t)>& task);

/*!
 * Files that are written as NAME.part, and get their final names together.
 *
 * Each is locked, so two runs cannot write one file. Threads may write different files at once.
 * Where the limit on open files leaves no room, they are opened for each write, and not locked.
 */
class output_files
{
public:
    //! Creates all of the files or none. Without `overwrite`, neither name of any may exist.
    output_files(std::vector<std::string> paths, bool overwrite);

    const std::vector<std::string>& paths() const { return d_paths; }

    //! Appends to a file, over the last `replaced` bytes that it holds.
    void append(std::size_t file, const void* data, std::size_t bytes, std::size_t replaced = 0);
    void append(std::size_t file, const std::string& text, std::size_t replaced = 0)
    {
        append(file, text.data(), text.size(), replaced);
    }

    //! Removes the last bytes of a file.
    void shorten(std::size_t file, std::size_t bytes);

    //! Gives the final names, once every file is known to be whole.
    void complete(const task_runner& run);

private:
    std::string part_path(std::size_t file) const { return d_paths[file] + ".part"; }
    void claim(std::size_t file, std::vector<std::size_t>& created);
    //! Calls `action` with the file's descriptor.
    void with_open(std::size_t file, const std::function<void(int)>& action) const;
    void require_flushed(std::size_t file, int opened) const;
    void rename(std::size_t file) const;
    [[noreturn]] void fail_to_write(std::size_t file) const;

    std::vector<std::string> d_paths;
    bool d_overwrite;
    descriptor_budget d_budget;
    std::vector<descriptor> d_files;
    std::vector<std::int64_t> d_sizes;
};

//! \throws std::runtime_error unless files can be made in the folder that `prefix` lies in
void require_writable_folder(const std::string& prefix);

//! Throws now what output_files would throw for `path`, and creates nothing.
void require_creatable(const std::string& path, bool overwrite);

//! \throws std::runtime_error if `path` exists, finished or not
void require_unused_name(const std::string& path);

} // namespace gr::gpudsp::formats
