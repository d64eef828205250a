// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/vdif/search.h"

#include "core/samples/require.h"

#include <optional>

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t short_reach = 1 << 20;
constexpr std::size_t long_reach = 32 << 20;

vdif_header frame_header_at(const input_file& file, std::int64_t offset)
{
    return vdif_header(file.bytes_at(offset, vdif_header::full_size));
}

bool fits_in(const vdif_header& header, std::int64_t bytes)
{
    return header.frame_size() > header.size() && header.frame_size() <= bytes &&
           header.instants() > 0;
}

bool goes_with(const vdif_header& first, const vdif_header& next)
{
    return next.layout() == first.layout() &&
           (next.second() != first.second() || next.frame() != first.frame() ||
            next.thread() != first.thread());
}

bool are_near(const vdif_header& a, const vdif_header& b)
{
    return std::abs(a.second() - b.second()) <= 1;
}

bool starts_well(const input_file& file)
{
    constexpr std::int64_t frames_tried = 16;
    const vdif_header first = frame_header_at(file, 0);
    if (!fits_in(first, file.size())) {
        return false;
    }
    int tried = 0;
    int following = 0;
    for (std::int64_t at = first.frame_size();
         tried < frames_tried && at + first.size() <= file.size();
         at += first.frame_size(), ++tried) {
        following += goes_with(first, frame_header_at(file, at)) ? 1 : 0;
    }
    return 2 * following >= tried;
}

//! Behind a damaged start: three frames in a row, a whole number of their own lengths in.
std::optional<vdif_header> search(std::string_view bytes)
{
    const auto size = static_cast<std::int64_t>(bytes.size());
    for (std::int64_t at = 0; at < size; at += 8) {
        const vdif_header header(bytes.substr(at));
        const std::int64_t length = header.frame_size();
        const auto confirms = [&](std::int64_t later) {
            const vdif_header next(bytes.substr(at + later * length));
            return goes_with(header, next) && are_near(header, next);
        };
        if (fits_in(header, (size - at) / 3) && at % length == 0 && confirms(1) && confirms(2)) {
            return header;
        }
    }
    return std::nullopt;
}

std::optional<vdif_header> find_header(const input_file& file, bool looks_far)
{
    if (starts_well(file)) {
        return frame_header_at(file, 0);
    }
    const std::optional<vdif_header> found = search(file.head(short_reach));
    return found || !looks_far ? found : search(file.head(long_reach));
}

} // namespace

bool looks_like_vdif(const input_file& file)
{
    return find_header(file, frame_header_at(file, 0).is_fill()).has_value();
}

vdif_header first_vdif_header(const input_file& file)
{
    if (const std::optional<vdif_header> found = find_header(file, true)) {
        found->format(file.path(), 1);
        return *found;
    }
    // The first two headers may show what is wrong.
    const vdif_header first = frame_header_at(file, 0);
    if (!first.is_fill()) {
        first.format(file.path(), 1);
        const vdif_header next = frame_header_at(file, first.frame_size());
        if (are_near(first, next) && !first.difference_from(next).empty()) {
            first.refuse_beside(file.path(), next);
        }
    }
    fail("{} has no whole VDIF frames that agree in its first {} MiB; it is cut short or damaged",
         file.path(),
         long_reach >> 20);
}

} // namespace gr::gpudsp::formats
