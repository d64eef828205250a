// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/files/output_files.h"

#include "core/samples/require.h"
#include "formats/files/final_names.h"
#include "formats/files/input_log.h"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

namespace gr::gpudsp::formats {
namespace {

namespace fs = std::filesystem;

constexpr const char* allow_overwriting = "turn overwrite on (Overwrite: Yes in Companion)";

// The disk is kept at work during a run, so that little is left to sync at its end.
constexpr std::int64_t write_behind_bytes = std::int64_t{ 16 } << 20;

[[noreturn]] void fail_as_existing(const std::string& path)
{
    fail("{} already exists; choose another name, or {}", path, allow_overwriting);
}

[[noreturn]] void fail_as_taken(const std::string& part)
{
    fail("{} is being written by another run; wait for it, or choose another name", part);
}

[[noreturn]] void fail_to_create(const std::string& part)
{
    fail("{} cannot be created: {}; choose another place or make room", part, last_system_error());
}

void refuse_folder(const std::string& path)
{
    std::error_code problem;
    if (fs::is_directory(fs::symlink_status(path, problem))) {
        fail("{} is a folder; choose another name", path);
    }
    if (problem == std::errc::filename_too_long) {
        fail("the name {} is too long; choose a shorter one", path);
    }
}

descriptor create(const std::string& part)
{
    return descriptor(::open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

} // namespace

bool name_is_taken(const std::string& path)
{
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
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
    require_other_than_inputs(path);
    refuse_folder(path);
    refuse_folder(path + ".part");
    if (!overwrite) {
        require_unused_name(path);
    }
}

bool require_replaceable(const std::string& path, bool overwrite)
{
    if (!name_is_taken(path)) {
        return false;
    }
    refuse_folder(path);
    if (!overwrite) {
        fail_as_existing(path);
    }
    return true;
}

void require_own_part(const std::string& path, bool is_own)
{
    if (!is_own) {
        fail("{}.part was removed, or taken over by another run; run again, with a name that no "
             "other run has",
             path);
    }
}

void fail_to_write(const std::string& path)
{
    const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    fail("writing {} failed: {}{}",
         path,
         last_system_error(),
         full ? "; the disk is full or a limit is reached, so make space or write elsewhere" : "");
}

void require_writable_folder(const std::string& prefix)
{
    const fs::path parent = fs::path(whole_name(prefix)).parent_path();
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
      d_files(d_paths.size()),
      d_identities(d_paths.size()),
      d_sizes(d_paths.size())
{
    std::vector<std::size_t> created;
    std::vector<std::size_t> found;
    try {
        for (std::size_t file = 0; file < d_paths.size(); ++file) {
            (claim(file) ? created : found).push_back(file);
        }
    } catch (const std::exception&) {
        for (const std::size_t file : created) {
            unlink(part_path(file).c_str());
        }
        throw;
    }
    // Only now, so that a refused run has destroyed nothing.
    for (const std::size_t file : found) {
        renew(file);
    }
}

bool output_files::claim(std::size_t file)
{
    const std::string part = part_path(file);
    require_other_than_inputs(d_paths[file]);
    require_replaceable(d_paths[file], d_overwrite);
    if (!d_overwrite) {
        require_unused_name(d_paths[file]);
    }
    const auto turn = d_budget.turn();
    descriptor opened = create(part);
    const bool is_new = static_cast<bool>(opened);
    if (!is_new && errno == EEXIST) {
        if (!d_overwrite) {
            fail_as_taken(part);
        }
        opened = descriptor(::open(part.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
        if (!opened && !name_is_taken(part)) {
            fail_as_taken(part);
        }
    }
    if (!opened) {
        fail_to_create(part);
    }
    adopt(file, std::move(opened));
    return is_new;
}

void output_files::renew(std::size_t file)
{
    const std::string part = part_path(file);
    if (std::error_code ignored; !fs::is_regular_file(part, ignored)) {
        return;
    }
    // Emptying it would also empty its other names, or the work of a run whose lock is not seen.
    const auto turn = d_budget.turn();
    descriptor opened = unlink(part.c_str()) == 0 ? create(part) : descriptor();
    if (!opened) {
        if (errno == EEXIST || errno == ENOENT) {
            fail_as_taken(part);
        }
        fail_to_create(part);
    }
    adopt(file, std::move(opened));
}

void output_files::adopt(std::size_t file, descriptor opened)
{
    const std::string part = part_path(file);
    // Some network file systems have no locks, and that is no reason to refuse.
    const bool is_locked = flock(opened.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    d_identities[file] = identity_of(opened.get());
    // Another run may have given it its final name since it was opened.
    if (is_locked || identity_of(part) != d_identities[file]) {
        fail_as_taken(part);
    }
    if (d_budget.granted()) {
        d_files[file] = std::move(opened);
    }
}

void output_files::with_open(std::size_t file, const std::function<void(int)>& action) const
{
    if (d_files[file]) {
        return action(d_files[file].get());
    }
    const auto turn = d_budget.turn();
    const descriptor opened(::open(part_path(file).c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
    if (!opened) {
        fail_to_write(part_path(file));
    }
    require_own_part(d_paths[file], identity_of(opened.get()) == d_identities[file]);
    action(opened.get());
    require_flushed(file, opened.get());
}

void output_files::require_flushed(std::size_t file, int opened) const
{
    // Network file systems report a full disk on close. Closing a copy keeps the lock.
    const int copy = dup(opened);
    if (copy < 0 || ::close(copy) != 0) {
        fail_to_write(part_path(file));
    }
}

void output_files::write_at(std::size_t file,
                            std::int64_t offset,
                            const void* data,
                            std::size_t bytes)
{
    with_open(file, [&](int opened) {
        std::int64_t end = offset;
        for (std::size_t done = 0; done < bytes;) {
            const ssize_t wrote =
                pwrite(opened, static_cast<const char*>(data) + done, bytes - done, end);
            if (wrote < 0 && errno != EINTR) {
                fail_to_write(part_path(file));
            }
            done += wrote > 0 ? wrote : 0;
            end += wrote > 0 ? wrote : 0;
        }
        const std::int64_t first = offset - offset % write_behind_bytes;
        if (const std::int64_t last = end - end % write_behind_bytes; last > first) {
            sync_file_range(opened, first, last - first, SYNC_FILE_RANGE_WRITE);
        }
    });
}

void output_files::append(std::size_t file,
                          const void* data,
                          std::size_t bytes,
                          std::size_t replaced)
{
    d_sizes[file] -= static_cast<std::int64_t>(replaced);
    write_at(file, d_sizes[file], data, bytes);
    d_sizes[file] += static_cast<std::int64_t>(bytes);
}

void output_files::rewrite_start(std::size_t file, const std::string& text)
{
    write_at(file, 0, text.data(), text.size());
}

void output_files::shorten(std::size_t file, std::size_t bytes)
{
    d_sizes[file] -= static_cast<std::int64_t>(bytes);
    with_open(file, [&](int opened) {
        if (bytes > 0 && ftruncate(opened, d_sizes[file]) != 0) {
            fail_to_write(part_path(file));
        }
    });
}

void output_files::retire(const std::string& path)
{
    require_other_than_inputs(path);
    d_retired.push_back(path);
}

void output_files::complete(const task_runner& run)
{
    run(d_paths.size(), [&](std::size_t file) {
        if (d_files[file]) {
            // All files are then on their way to the disk before the first is waited for.
            sync_file_range(d_files[file].get(), 0, 0, SYNC_FILE_RANGE_WRITE);
            require_flushed(file, d_files[file].get());
        }
    });
    std::vector<finished_file> files;
    files.reserve(d_retired.size() + d_paths.size());
    for (const std::string& path : d_retired) {
        files.push_back({ path, d_overwrite, std::nullopt });
    }
    for (std::size_t file = 0; file < d_paths.size(); ++file) {
        files.push_back(
            { d_paths[file], d_overwrite, d_identities[file], std::move(d_files[file]) });
    }
    give_final_names(std::move(files), run);
    d_budget.release();
}

void output_files::reopen()
{
    for (std::size_t file = 0; file < d_paths.size(); ++file) {
        if (identity_of(d_paths[file]) != d_identities[file] || name_is_taken(part_path(file))) {
            fail("{} was moved or replaced after the flowgraph stopped; make a new sink for the "
                 "rest of the stream",
                 d_paths[file]);
        }
    }
    d_budget.ask(d_paths.size());
    d_retired.clear();
    // Last first, as a file with its final name must have those before it.
    for (std::size_t file = d_paths.size(); file-- > 0;) {
        const auto turn = d_budget.turn();
        descriptor opened(::open(d_paths[file].c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
        if (!opened || rename(d_paths[file].c_str(), part_path(file).c_str()) != 0) {
            fail_to_write(d_paths[file]);
        }
        adopt(file, std::move(opened));
    }
}

} // namespace gr::gpudsp::formats
