// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/envi/writer.h"

#include "core/samples/require.h"
#include "formats/envi/header.h"
#include "formats/envi/reader.h"
#include "formats/gdal/writer.h"

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t pixel_file = 0;
constexpr std::size_t header_file = 1;
constexpr std::size_t auxiliary_file = 2;

envi_georeference in_envi_terms(const georeference& place, const std::string& path)
{
    if (place.empty()) {
        return {};
    }
    envi_georeference text = gdal_for("georeferencing " + path).to_envi(place);
    text.header = envi_header::placing_lines_of(text.header);
    return text;
}

std::vector<std::string> all_paths(const std::string& path, const envi_georeference& place)
{
    std::vector<std::string> paths = envi_writer::paths(path);
    if (!place.auxiliary.empty()) {
        paths.push_back(auxiliary_path(path));
    }
    return paths;
}

} // namespace

std::vector<std::string> envi_writer::paths(const std::string& path)
{
    return { path, path + ".hdr" };
}

void envi_writer::check(const std::string& path, bool overwrite)
{
    require(!has_header_extension(path),
            "{} is a header's name; give that of the data, to which .hdr is added",
            path);
    for (const std::string& each : paths(path)) {
        require_creatable(each, overwrite);
    }
    require_no_old_auxiliary(path, overwrite);
}

envi_writer::envi_writer(const std::string& path,
                         bool overwrite,
                         const stream_format& format,
                         std::int64_t cols,
                         const georeference& place)
    : d_format(format),
      d_cols(cols),
      d_overwrite(overwrite),
      d_place(in_envi_terms(place, path)),
      d_files(all_paths(path, d_place), overwrite)
{
    if (!d_place.auxiliary.empty()) {
        d_files.append(auxiliary_file, d_place.auxiliary);
    }
    write_header();
}

void envi_writer::write(const void* pixels, std::size_t count)
{
    d_files.append(pixel_file, pixels, count * d_format.item_size());
    d_pixels += static_cast<std::int64_t>(count);
    write_header();
}

void envi_writer::write_header()
{
    // It only grows, so the new text covers the old.
    std::string header = envi_header::text(d_format, d_pixels / d_cols, d_cols) + d_place.header;
    if (header != d_header) {
        d_files.append(header_file, header, d_header.size());
        d_header = std::move(header);
    }
}

void envi_writer::complete()
{
    d_files.shorten(pixel_file, d_pixels % d_cols * d_format.item_size());
    if (d_place.auxiliary.empty()) {
        retire_old_auxiliary(d_files, d_overwrite);
    }
    d_files.complete(run_in_turn);
}

} // namespace gr::gpudsp::formats
