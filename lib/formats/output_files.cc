// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/output_files.h"

#include "samples/require.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdio>
#include <filesystem>

namespace gr::gpudsp::formats {
namespace {

namespace fs = std::filesystem;

// The commands put their option in the place of these words.
constexpr const char* allow_overwriting = "set overwrite to True (Overwrite: Yes in Companion)";

bool name_is_taken(const std::string& path)
{
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

[[noreturn]] void fail_as_existing(const std::string& path)
{
    fail("{} already exists; choose another name, or {}", path, allow_overwriting);
}

} // namespace

void run_in_turn(std::size_t count, const std::function<void(std::size_t)>& task)
{
    for (std::size_t index = 0; index < count; ++index) {
        task(index);
    }
}

void require_unused_name(const std::string& path)
{
    if (name_is_taken(path)) {
        fail_as_existing(path);
    }
    if (name_is_taken(path + ".part")) {
        fail("{}.part already exists, from another run that is unfinished; remove it, or {}",
             path,
             allow_overwriting);
    }
}

void require_creatable(const std::string& path, bool overwrite)
{
    require(fs::path(path).has_filename() && path != "-",
            "the path '{}' names no file; give the name of the file to write",
            path);
    require_writable_folder(path);
    for (const std::string& name : { path, path + ".part" }) {
        std::error_code problem;
        if (fs::is_directory(fs::symlink_status(name, problem))) {
            fail("{} is a folder; choose another name", name);
        }
        if (problem == std::errc::filename_too_long) {
            fail("the name {} is too long; choose a shorter one", name);
        }
    }
    if (!overwrite) {
        require_unused_name(path);
    }
}

void require_writable_folder(const std::string& prefix)
{
    const fs::path parent = fs::path(prefix).parent_path();
    const fs::path folder = parent.empty() ? "." : parent;
    if (access((folder / "").c_str(), W_OK | X_OK) != 0) {
        fail("files cannot be written in the folder {}: {}; create it or choose another",
             folder.string(),
             last_system_error());
    }
}

output_files::output_files(std::vector<std::string> paths, bool overwrite)
    : d_paths(std::move(paths)),
      d_overwrite(overwrite),
      d_budget(d_paths.size()),
      d_sizes(d_paths.size())
{
    std::vector<std::size_t> created;
    try {
        for (std::size_t file = 0; file < d_paths.size(); ++file) {
            claim(file, created);
        }
    } catch (const std::exception&) {
        for (const std::size_t file : created) {
            unlink(part_path(file).c_str());
        }
        throw;
    }
    // Only now, so that a refused run has destroyed nothing.
    for (std::size_t file = 0; file < d_paths.size(); ++file) {
        with_open(file, [&](int opened) {
            if (lseek(opened, 0, SEEK_END) > 0 && ftruncate(opened, 0) != 0) {
                fail_to_write(file);
            }
        });
    }
}

void output_files::claim(std::size_t file, std::vector<std::size_t>& created)
{
    const std::string part = part_path(file);
    if (!d_overwrite) {
        require_unused_name(d_paths[file]);
    }
    const auto turn = d_budget.turn();
    descriptor opened(::open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    const bool is_new = static_cast<bool>(opened);
    if (!is_new && errno == EEXIST) {
        opened = descriptor(::open(part.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
    }
    if (!opened) {
        fail("{} cannot be created: {}; choose another place or make room",
             part,
             last_system_error());
    }
    // Some network file systems have no locks, and that is no reason to refuse.
    if (flock(opened.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail("{} is being written by another run; wait for it, or choose another name", part);
    }
    if (is_new) {
        created.push_back(file);
    } else if (!d_overwrite) {
        fail_as_existing(part);
    }
    d_files.push_back(d_budget.granted() ? std::move(opened) : descriptor());
}

void output_files::with_open(std::size_t file, const std::function<void(int)>& action) const
{
    if (d_files[file]) {
        return action(d_files[file].get());
    }
    const auto turn = d_budget.turn();
    const descriptor opened(::open(part_path(file).c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
    if (!opened) {
        fail_to_write(file);
    }
    action(opened.get());
    require_flushed(file, opened.get());
}

void output_files::require_flushed(std::size_t file, int opened) const
{
    // Network file systems report a full disk on close. Closing a copy keeps the lock.
    const int copy = dup(opened);
    if (copy < 0 || ::close(copy) != 0) {
        fail_to_write(file);
    }
}

void output_files::fail_to_write(std::size_t file) const
{
    const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    fail("writing {} failed: {}{}",
         part_path(file),
         last_system_error(),
         full ? "; the disk is full or a limit is reached, so make space or write elsewhere" : "");
}

void output_files::append(std::size_t file,
                          const void* data,
                          std::size_t bytes,
                          std::size_t replaced)
{
    std::int64_t& size = d_sizes[file];
    size -= static_cast<std::int64_t>(replaced);
    with_open(file, [&](int opened) {
        for (std::size_t done = 0; done < bytes;) {
            const ssize_t wrote =
                pwrite(opened, static_cast<const char*>(data) + done, bytes - done, size);
            if (wrote < 0 && errno != EINTR) {
                fail_to_write(file);
            }
            done += wrote > 0 ? wrote : 0;
            size += wrote > 0 ? wrote : 0;
        }
    });
}

void output_files::rename(std::size_t file) const
{
    if (!d_overwrite && name_is_taken(d_paths[file])) {
        fail_as_existing(d_paths[file]);
    }
    if (std::rename(part_path(file).c_str(), d_paths[file].c_str()) != 0) {
        fail("{} could not be given its final name: {}", part_path(file), last_system_error());
    }
}

void output_files::shorten(std::size_t file, std::size_t bytes)
{
    d_sizes[file] -= static_cast<std::int64_t>(bytes);
    with_open(file, [&](int opened) {
        if (bytes > 0 && ftruncate(opened, d_sizes[file]) != 0) {
            fail_to_write(file);
        }
    });
}

void output_files::complete(const task_runner& run)
{
    std::vector<descriptor> replaced(d_paths.size());
    run(d_paths.size(), [&](std::size_t file) {
        if (d_files[file]) {
            require_flushed(file, d_files[file].get());
        }
    });
    for (std::size_t file = 0; file < d_paths.size(); ++file) {
        if (d_budget.granted()) {
            replaced[file] = descriptor(::open(d_paths[file].c_str(), O_PATH | O_CLOEXEC));
        }
        rename(file);
    }
    // Freeing large old files is slow. They were held open so that it happens here, in parallel.
    run(d_paths.size(),
        [&](std::size_t file) { const descriptor old = std::move(replaced[file]); });
    d_files.clear();
    d_budget.release();
}

} // namespace gr::gpudsp::formats
