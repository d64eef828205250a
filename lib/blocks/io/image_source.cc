// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/image_source.h>

#include "blocks/sar/image_tags.h"
#include "core/compute/parallel.h"
#include "core/samples/require.h"
#include "formats/registry.h"
#include "runtime/signatures.h"
#include "runtime/source_block.h"

#include <mutex>
#include <set>

namespace gr::gpudsp {
namespace {

//! A command reads many windows of one file, which need not each repeat its warnings.
bool is_first_mention(const std::string& warning)
{
    static std::mutex mutex;
    static std::set<std::string> mentioned;
    const std::lock_guard lock(mutex);
    return mentioned.insert(warning).second;
}

class image_source_impl : public image_source, public runtime::source_block
{
public:
    image_source_impl(formats::opened_image image, bool is_window)
        : gr::block("image_source", no_ports(), one_port(image.format)),
          source_block(image.format, image.header.rows * image.header.cols),
          d_image(std::move(image))
    {
        size_output_ring(32 * mebibyte);
        for (const std::string& warning : d_image.header.warnings) {
            if (is_first_mention(warning) || !is_window) {
                d_logger->warn("{}", warning);
            }
        }
    }

    std::int64_t rows() const override { return d_image.header.rows; }
    std::int64_t cols() const override { return d_image.header.cols; }
    pmt::pmt_t georeference() const override { return georeference_value(d_image.header.place); }

private:
    std::int64_t make_samples(std::int64_t first, std::int64_t count, void* items) override
    {
        if (first == 0 && !d_image.header.place.empty()) {
            output().add_tag(
                runtime::tag_at(output().position(), runtime::keys().georeference, georeference()));
        }
        count = std::min(count, d_image.reader->load(first, compute::parallel_for));
        fill_in_parallel(
            first, count, items, [&](auto... share) { d_image.reader->read(share...); });
        return count;
    }

    stream_description description_at(std::int64_t /*sample*/) const override
    {
        return d_image.header.description();
    }

    formats::opened_image d_image;
};

} // namespace

image_source::sptr image_source::make(const std::string& path,
                                      std::int64_t rows,
                                      std::int64_t cols,
                                      const std::string& dataset,
                                      const std::string& sample_type,
                                      const std::vector<std::int64_t>& window)
{
    require(rows >= 0 && cols >= 0,
            "rows and cols are {} and {}; each must be above 0, or 0 to take it from the file",
            rows,
            cols);
    formats::image_options options{ rows, cols, dataset, std::nullopt };
    options.keeps_int16 = sample_type == "compact";
    if (!sample_type.empty()) {
        formats::require_pixel_format(
            options.format.emplace(options.keeps_int16 ? "cf32" : sample_type));
    }
    if (!window.empty()) {
        require(window.size() == 4 || window.size() == 6,
                "window has {} numbers; give row, col, rows and cols",
                window.size());
        options.window = { window[0], window[1], window[2], window[3] };
        if (window.size() == 6) {
            options.window->band = window[4];
            options.window->period = window[5];
        }
    }
    return gnuradio::make_block_sptr<image_source_impl>(formats::open_image(path, options),
                                                        !window.empty());
}

} // namespace gr::gpudsp
