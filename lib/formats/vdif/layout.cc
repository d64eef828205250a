// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/vdif/layout.h"

#include "core/samples/require.h"
#include "formats/vdif/search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::formats {
namespace {

constexpr std::int64_t frame_numbers = 1 << 24;
// Slots that two files may share, where the recorder changed files among frames out of order.
constexpr std::int64_t most_shared_slots = 64;

std::int64_t page_frames_for([[maybe_unused]] const vdif_header& header)
{
#ifdef GPUDSP_TINY_VDIF_PAGES
    return 4; // so that a fuzzer's small inputs have many
#else
    return std::clamp<std::int64_t>((16 << 20) / header.frame_size(), 64, 8192);
#endif
}

//! In order of time.
std::vector<vdif_ends> ends_of(const std::vector<std::string>& paths, double stated_rate)
{
    std::vector<vdif_ends> all;
    all.reserve(paths.size());
    for (const std::string& path : paths) {
        const input_file file(path);
        const vdif_header header = first_vdif_header(file);
        all.emplace_back(file, header, page_frames_for(header), stated_rate);
        if (const std::string field = all[0].header.difference_from(all.back().header);
            !field.empty()) {
            fail("{} does not match {} in its {}; name only the files of one sequence",
                 path,
                 paths[0],
                 field);
        }
    }
    std::stable_sort(all.begin(), all.end(), [](const vdif_ends& a, const vdif_ends& b) {
        return a.first < b.first;
    });
    return all;
}

//! Of each thread.
std::map<int, int> stations_of(const std::vector<vdif_ends>& all)
{
    std::map<int, int> stations;
    for (const vdif_ends& file : all) {
        for (const auto& [thread, station] : file.stations) {
            int& known = stations.try_emplace(thread, station).first->second;
            if (known >= 0 && station >= 0 && known != station) {
                fail("{} does not match the files before it in its station ({}, not {}); name only "
                     "the files of one sequence",
                     file.path,
                     station,
                     known);
            }
            known = std::max(known, station);
        }
    }
    return stations;
}

bool share_a_thread(const vdif_ends& a, const vdif_ends& b)
{
    return std::any_of(a.stations.begin(), a.stations.end(), [&](const auto& each) {
        return b.stations.count(each.first) > 0;
    });
}

} // namespace

vdif_layout::vdif_layout(const std::vector<std::string>& paths, const recording_options& options)
    : vdif_layout(ends_of(paths, options.sample_rate), options)
{
}

vdif_layout::vdif_layout(const std::vector<vdif_ends>& all, const recording_options& options)
    : d_header(all[0].header),
      d_page_frames(page_frames_for(d_header)),
      d_stations(stations_of(all)),
      d_signals(all[0].path, d_header, static_cast<int>(d_stations.size()), options),
      d_first(all[0].first),
      d_last(all[0].last)
{
    for (const vdif_ends& file : all) {
        d_files.add(file.path);
        d_first_frames.push_back(d_frames);
        d_frames += file.frames;
        d_last = std::max(d_last, file.last);
        d_highest_frame = std::max(d_highest_frame, file.highest_frame);
        d_facts.warnings.insert(d_facts.warnings.end(), file.warnings.begin(), file.warnings.end());
    }
    for (const auto& each : d_stations) {
        d_threads.push_back(each.first);
    }

    stream_description& said = d_facts.description;
    said.origin = all[0].path;
    d_facts.kind = "vdif";
    d_facts.format = d_signals.format();
    d_facts.bits = d_header.bits();
    d_facts.data_offset = d_header.size();
    settle_rate(options);
    settle_span(all);
    said.channel_width = said.sample_rate / (d_header.is_complex() ? 1 : 2);
    d_signals.restate(d_facts, options);
}

void vdif_layout::settle_span(const std::vector<vdif_ends>& all)
{
    stream_description& said = d_facts.description;
    const auto threads = static_cast<std::int64_t>(d_threads.size());
    d_slots_before = all.front().slots_before;
    d_slots_after = all.back().slots_after;
    if (d_frames_a_second > 0) {
        // A lone frame before a second's end may have any number.
        d_first.frame = std::min(d_first.frame, d_frames_a_second - 1);
        d_last.frame = std::min(d_last.frame, d_frames_a_second - 1);
        said.start_time =
            vdif_time(d_first.second)
                .advanced(d_first.frame - d_slots_before, static_cast<double>(d_frames_a_second));
    } else if (d_first.frame == d_slots_before) {
        said.start_time = vdif_time(d_first.second);
    }
    if (d_frames_a_second == 0 && d_first.second != d_last.second) {
        d_facts.samples = d_frames / threads * d_header.instants();
        d_facts.warnings.push_back(fmt::format(
            "{} does not show its sample rate, so its length is without any lost frames",
            said.origin));
        return;
    }
    check_times(all);
    d_slots = d_slots_before + slots_between(d_first, d_last) + 1 + d_slots_after;
    d_facts.samples = d_slots * d_header.instants();

    for (const auto& [slots, end] :
         { std::pair(d_slots_before, "starts"), std::pair(d_slots_after, "ends") }) {
        if (slots > 0) {
            d_facts.warnings.push_back(fmt::format(
                "{} {} with fill, invalid or damaged frames, which are read as {} samples of zeros",
                said.origin,
                end,
                slots * d_header.instants()));
        }
    }
    if (const std::int64_t due = d_slots * threads; due > d_frames) {
        d_facts.warnings.push_back(
            fmt::format("{} lacks {} of its {} frames, which are read as zeros",
                        said.origin,
                        due - d_frames,
                        due));
    }
}

std::vector<vdif_frame> vdif_layout::read_frames(std::int64_t first, std::int64_t count) const
{
    std::vector<vdif_frame> found;
    found.reserve(count);
    const auto expected = d_header.layout();
    for (const std::int64_t end = std::min(first + count, d_frames); first < end;) {
        const auto next = std::upper_bound(d_first_frames.begin(), d_first_frames.end(), first);
        const auto index = static_cast<int>(next - d_first_frames.begin()) - 1;
        const std::int64_t stop = next == d_first_frames.end() ? end : std::min(end, *next);
        const auto keep = [&](std::int64_t place, const vdif_header& each) {
            if (!each.is_invalid() && !each.is_fill()) {
                found.push_back({ each.time(),
                                  each.thread(),
                                  each.layout() != expected,
                                  index,
                                  place * d_header.frame_size(),
                                  each.invalid_shares() });
            }
        };
        visit_vdif_headers(*d_files.open(index), d_header, first - *(next - 1), stop - first, keep);
        first = stop;
    }
    return found;
}

std::vector<vdif_frame>
vdif_layout::read_pages(std::int64_t first, int count, const task_runner& run) const
{
    constexpr std::int64_t frames_per_task = 128;
    const std::int64_t frames = count * d_page_frames;
    std::vector<std::vector<vdif_frame>> shares((frames + frames_per_task - 1) / frames_per_task);
    run(shares.size(), [&](std::size_t index) {
        const std::int64_t offset = static_cast<std::int64_t>(index) * frames_per_task;
        shares[index] =
            read_frames(first * d_page_frames + offset, std::min(frames_per_task, frames - offset));
    });
    std::vector<vdif_frame> all;
    all.reserve(frames);
    for (const std::vector<vdif_frame>& share : shares) {
        all.insert(all.end(), share.begin(), share.end());
    }
    return all;
}

std::int64_t vdif_layout::page_of(const vdif_frame& frame) const
{
    return (d_first_frames[frame.file] + frame.offset / d_header.frame_size()) / d_page_frames;
}

std::int64_t vdif_layout::page_before(const std::function<bool(const vdif_frame&)>& is_before) const
{
    constexpr std::int64_t frames_tried = 64;
    std::int64_t low = 0;
    for (std::int64_t high = pages(); high - low > 1;) {
        const std::int64_t middle = (low + high) / 2;
        int before = 0;
        int after = 0;
        for (const vdif_frame& each : read_frames(middle * d_page_frames, frames_tried)) {
            if (!each.is_odd && !(each.time < d_first) && !(d_last < each.time)) {
                ++(is_before(each) ? before : after);
            }
        }
        // In doubt the search goes back, which costs only time.
        (before > after + 1 ? low : high) = middle;
    }
    return std::max<std::int64_t>(0, low - 2);
}

std::int64_t vdif_layout::page_before(std::int64_t slot) const
{
    return page_before([&](const vdif_frame& each) {
        const std::int64_t own = slot_of(each);
        return own >= 0 && own < slot;
    });
}

std::int64_t vdif_layout::slots_between(const vdif_instant& earlier,
                                        const vdif_instant& later) const
{
    return (later.second - earlier.second) * d_frames_a_second + later.frame - earlier.frame;
}

std::int64_t vdif_layout::slot_of(const vdif_frame& frame) const
{
    const bool is_possible = d_frames_a_second > 0 ? frame.time.frame < d_frames_a_second
                                                   : frame.time.second == d_first.second;
    const std::int64_t slot = d_slots_before + slots_between(d_first, frame.time);
    return is_possible && slot < d_slots ? slot : -1;
}

//! By the frames around its end; 0 if they do not show it.
std::int64_t vdif_layout::frames_in(std::int64_t second) const
{
    const std::int64_t page =
        page_before([&](const vdif_frame& each) { return each.time.second <= second; });
    std::vector<std::int64_t> numbers;
    bool turns = false;
    for (const vdif_frame& each : read_pages(page, 5, run_in_turn)) {
        if (!each.is_odd && each.time.second == second) {
            numbers.push_back(each.time.frame);
        }
        turns = turns || (!each.is_odd && each.time == vdif_instant{ second + 1, 0 });
    }
    if (!turns || numbers.empty()) {
        return 0;
    }
    std::sort(numbers.rbegin(), numbers.rend());
    const auto confirmed =
        std::adjacent_find(numbers.begin(), numbers.end(), [](auto high, auto low) {
            return high - low <= vdif_near_slots;
        });
    return 1 + (confirmed == numbers.end() ? numbers.back() : *confirmed);
}

//! 0 if no second shows it.
std::int64_t vdif_layout::count_frames_in_a_second()
{
    constexpr std::int64_t seconds_tried = 3;
    std::vector<std::int64_t> counts;
    for (std::int64_t second = d_first.second;
         second < std::min(d_last.second, d_first.second + seconds_tried);
         ++second) {
        if (const std::int64_t count = frames_in(second); count > d_highest_frame) {
            counts.push_back(count);
        }
    }
    std::sort(counts.begin(), counts.end());
    if (counts.empty()) {
        return 0;
    }
    const auto agreed = std::adjacent_find(counts.begin(), counts.end());
    const std::int64_t count = agreed == counts.end() ? counts.back() : *agreed;
    if (agreed == counts.end() || count != counts.back()) {
        d_facts.warnings.push_back(fmt::format(
            "{} does not state its sample rate; {} Hz is taken from the last frame of a second, "
            "which is too low if later ones were lost; give sample_rate (--rate) to be sure",
            d_facts.description.origin,
            count * d_header.instants()));
    }
    return count;
}

void vdif_layout::settle_rate(const recording_options& options)
{
    const auto instants = static_cast<double>(d_header.instants());
    double& rate = d_facts.description.sample_rate;
    rate = options.sample_rate > 0 ? options.sample_rate : d_header.sample_rate();
    if (rate == 0) {
        if (d_last.second > d_first.second) {
            d_frames_a_second = count_frames_in_a_second();
            rate = static_cast<double>(d_frames_a_second) * instants;
            require(rate > 0 || options.only_describes,
                    "{} does not state its sample rate, and lacks the frames that would show it; "
                    "give sample_rate (--rate)",
                    d_facts.description.origin);
        }
        return;
    }
    const double frames = std::round(rate / instants);
    if (std::abs(rate / instants - frames) > 1e-9 * frames || frames > frame_numbers ||
        frames <= static_cast<double>(d_highest_frame)) {
        reject("{} cannot have {} samples a second: a second is whole frames of {} "
               "samples, and at least {} of them; give the right sample_rate (--rate)",
               d_facts.description.origin,
               rate,
               instants,
               d_highest_frame + 1);
    }
    d_frames_a_second = static_cast<std::int64_t>(frames);
}

void vdif_layout::check_times(const std::vector<vdif_ends>& all) const
{
    const double longest =
        longest_gap_seconds *
        static_cast<double>(d_frames_a_second > 0 ? d_frames_a_second : frame_numbers);
    for (std::size_t index = 0; index < all.size(); ++index) {
        const vdif_ends& file = all[index];
        const std::int64_t slots = slots_between(file.first, file.last) + 1;
        if (static_cast<double>(slots - 2 * file.frames) > longest ||
            static_cast<double>(slots_between(d_first, file.last)) *
                    static_cast<double>(d_header.instants()) >
                0x1p56) {
            fail("{} has {} frames in the time of {}; a time is damaged, or the rate is wrong",
                 file.path,
                 file.frames,
                 slots);
        }
        if (index == 0) {
            continue;
        }
        const vdif_ends& earlier = all[index - 1];
        const std::int64_t gap = slots_between(earlier.last, file.first) - 1;
        if (gap < 0 && !share_a_thread(earlier, file)) {
            fail("{} and {} hold different threads of the same time, and one file for each thread "
                 "is not supported; read each by itself with its own frequency, or interleave "
                 "their frames in one file",
                 earlier.path,
                 file.path);
        }
        if (gap < -most_shared_slots || !(earlier.first < file.first)) {
            fail("{} and {} overlap by {} frames; name each file of one sequence once",
                 earlier.path,
                 file.path,
                 -gap);
        }
        if (static_cast<double>(gap) > longest) {
            fail("{} and {} are {} s apart, and a gap may last {} s; they are separate "
                 "observations",
                 earlier.path,
                 file.path,
                 file.first.second - earlier.last.second,
                 longest_gap_seconds);
        }
    }
}

placement vdif_layout::place() const
{
    // VDIF does not say which scan it is of, so only a short gap can be a lost file.
    constexpr double longest_gap = 10;
    // One file may show its rate where the next does not, so a frame's number stands for its time.
    const auto time_of = [&](const vdif_instant& each, std::int64_t slots_on) {
        const std::int64_t seconds = d_frames_a_second > 0 ? slots_on / d_frames_a_second : 0;
        return timestamp{ each.second + seconds, static_cast<double>(each.frame) / frame_numbers };
    };
    int station = -1;
    for (const auto& each : d_stations) {
        station = std::max(station, each.second);
    }
    return { fmt::format("vdif {} {} {} {}",
                         fmt::join(d_header.layout(), " "),
                         d_header.sample_rate(),
                         station,
                         fmt::join(d_threads, " ")),
             time_of(d_first, -d_slots_before),
             time_of(d_last, d_slots_after),
             static_cast<double>(most_shared_slots - 1) / frame_numbers,
             longest_gap };
}

} // namespace gr::gpudsp::formats
