// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/iq/pipe.h"

#include "core/samples/require.h"
#include "formats/file_meta/reader.h"
#include "formats/sdriq/reader.h"

#include <cstring>

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t bytes_per_read = std::size_t{ 1 } << 20;
constexpr std::size_t largest_piped_header = std::size_t{ 16 } << 20;

byte_reader bytes_of(const std::string& bytes)
{
    return [&bytes](std::size_t offset, std::size_t count) {
        return bytes.substr(std::min(offset, bytes.size()), count);
    };
}

} // namespace

iq_pipe::iq_pipe(const std::string& path, recording_options options)
    : d_pipe(path), d_options(std::move(options))
{
}

void iq_pipe::receive(std::size_t most)
{
    d_frames.resize(most);
    const std::size_t got = d_pipe.read_some(d_frames.data(), most);
    d_unread.append(reinterpret_cast<const char*>(d_frames.data()), got);
}

bool iq_pipe::read_header()
{
    if (d_has_header) {
        return true;
    }
    receive(bytes_per_read);
    if (d_unread.empty() && d_pipe.ended()) {
        fail("{} ended before its first byte; check the program that writes to it", name());
    }
    if (looks_like_wav(d_unread)) {
        if (!read_wav()) {
            return false;
        }
    } else if (looks_like_sdriq(d_unread)) {
        d_header = read_sdriq_header(name(), d_unread);
        d_unread.erase(0, sdriq_header_size);
    } else if (looks_like_file_meta(d_unread)) {
        fail("{} is from a File Meta Sink, which cannot be read from a pipe; name the file",
             name());
    } else if (!d_pipe.ended() && (may_be_wav(d_unread) || (d_unread.size() < sdriq_header_size &&
                                                            !raw_coding(name(), d_options)))) {
        return false;
    } else {
        d_header = raw_header(name(), d_options);
    }
    d_header.settle(d_options);
    d_has_header = true;
    return true;
}

bool iq_pipe::read_wav()
{
    const std::optional<wav_header> wav = read_wav_header(name(), bytes_of(d_unread));
    if (!wav) {
        if (d_pipe.ended() || d_unread.size() > largest_piped_header) {
            fail("{} has no WAV data chunk in its first {} bytes; it is cut short or damaged",
                 name(),
                 d_unread.size());
        }
        return false;
    }
    d_header = wav->header;
    d_unread.erase(0, wav->data_offset());
    if (!wav->has_placeholder_length()) {
        d_declared_bytes = wav->data_bytes;
        d_bytes_left = wav->data_bytes;
    }
    return true;
}

std::size_t iq_pipe::read(void* items, std::size_t most)
{
    const sample_coding& coding = d_header.coding;
    const std::size_t frame_size = coding.frame_size();
    if (d_declared_bytes > 0 && d_bytes_left < frame_size && !d_ended) {
        look_beyond_length();
        return 0;
    }
    most = std::min(most, std::max<std::size_t>(1, bytes_per_read / frame_size));
    const std::size_t room = std::min(most * frame_size, d_bytes_left);
    auto* frames = static_cast<std::byte*>(items);
    if (coding.needs_conversion()) {
        d_frames.resize(std::max(d_frames.size(), room));
        frames = d_frames.data();
    }

    std::size_t bytes = std::min(d_unread.size(), room);
    std::memcpy(frames, d_unread.data(), bytes);
    d_unread.erase(0, bytes);
    if (bytes < std::min(frame_size, room)) {
        bytes += d_pipe.read_some(frames + bytes, room - bytes);
    }
    const std::size_t count = bytes / frame_size;
    const std::size_t whole = count * frame_size;
    d_unread.insert(0, reinterpret_cast<const char*>(frames) + whole, bytes - whole);
    d_bytes_left -= whole;
    if (coding.needs_conversion()) {
        coding.convert(frames, count, items);
    }
    if (count == 0 && !d_ended && d_pipe.ended() && d_unread.size() < frame_size) {
        finish();
    }
    return count;
}

//! What follows a WAV's declared length is more samples, unless it is chunks up to the pipe's end.
void iq_pipe::look_beyond_length()
{
    receive(bytes_per_read);
    const auto declared_end = static_cast<std::int64_t>(d_bytes_left);
    const auto arrived = static_cast<std::int64_t>(d_unread.size());
    std::int64_t end = declared_end;
    while (const std::optional<wav_chunk> chunk = wav_chunk_at(bytes_of(d_unread), end)) {
        if (chunk->name == "data" || chunk->name == "kiwi" || chunk->name == "RIFF") {
            fail("{} is a WAV of several data chunks; save it, and name the file", name());
        }
        if (chunk->size > static_cast<std::int64_t>(bytes_per_read)) {
            break; // samples that happen to spell a name
        }
        end = chunk->end();
    }
    const bool may_be_tag = d_unread.find("TAG", d_bytes_left) <= d_bytes_left + 1;
    const bool is_open =
        arrived - end <= wav_chunk_head_size || (may_be_tag && d_unread.size() < bytes_per_read);
    if (is_open && !d_pipe.ended() && d_unread.size() < largest_piped_header) {
        return;
    }
    if (is_wav_trailer(bytes_of(d_unread), declared_end) ||
        (d_pipe.ended() && (arrived < declared_end || (end <= arrived && arrived <= end + 1)))) {
        finish();
        return;
    }
    d_header.warnings.push_back(wav_longer_warning(name(), d_declared_bytes));
    d_declared_bytes = 0;
    d_bytes_left = std::numeric_limits<std::size_t>::max();
}

void iq_pipe::finish()
{
    d_ended = true;
    const std::size_t partial = std::min(d_unread.size(), d_bytes_left);
    if (partial > 0) {
        d_header.warnings.push_back(partial_sample_warning(d_header, partial));
    }
    if (d_declared_bytes > 0 && d_bytes_left > partial) {
        d_header.warnings.push_back(
            fmt::format("{} is cut short: it lacks {} of the {} bytes that its header declares",
                        name(),
                        d_bytes_left - partial,
                        d_declared_bytes));
    }
}

} // namespace gr::gpudsp::formats
