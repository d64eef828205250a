// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank/joined_notes.h"

#include "formats/filterbank/notes.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace gr::gpudsp::formats::notes {
namespace {

using nlohmann::ordered_json;

//! What all parts state alike, or null.
ordered_json common_fact(const std::vector<filterbank_part>& parts, const char* key)
{
    const auto fact = [&](const filterbank_part& part) {
        return part.facts.contains(key) ? part.facts.at(key) : ordered_json();
    };
    const auto agrees = [&](const filterbank_part& part) { return fact(part) == fact(parts[0]); };
    return std::all_of(parts.begin(), parts.end(), agrees) ? fact(parts[0]) : ordered_json();
}

ordered_json joined_facts(const std::vector<filterbank_part>& parts, const channel_grid& grid)
{
    const auto& surest = *std::min_element(parts.begin(), parts.end(), [](auto& a, auto& b) {
        return std::pair(!a.dm, a.dm_error) < std::pair(!b.dm, b.dm_error);
    });
    ordered_json facts{ { "format", format_name },
                        { "version", version },
                        { "dm", surest.dm ? ordered_json(*surest.dm) : ordered_json() } };
    for (const char* key : { "fft_size", "overlap", "product" }) {
        facts[key] = common_fact(parts, key);
    }
    if (common_fact(parts, "aligned") == true) {
        facts["aligned"] = true;
    }
    for (const filterbank_part& part : parts) {
        ordered_json entry{ { "file", std::filesystem::path(part.file.path()).filename().string() },
                            { "first_channel", part.first_channel_in(grid) },
                            { "channels", part.header.format.channels } };
        for (const auto& [key, value] : part.facts.items()) {
            if (!entry.contains(key) && (!facts.contains(key) || facts[key] != value)) {
                entry[key] = value;
            }
        }
        facts["parts"].push_back(std::move(entry));
    }
    return facts;
}

//! One part's events, and where its scales go in a row of all parts.
struct event_stream {
    reader file;
    std::optional<ordered_json> next;
    std::size_t first_channel;
    std::size_t channels;

    std::int64_t spectrum() const
    {
        return next ? next->at("spectrum").get<std::int64_t>() : INT64_MAX;
    }

    void copy_scales(const ordered_json& event,
                     std::size_t products,
                     std::vector<samples::scale>& row) const
    {
        const std::vector<samples::scale> own = file.scales_in(event, products * channels);
        for (std::size_t i = 0; i < own.size(); ++i) {
            row[i / channels * (row.size() / products) + first_channel + i % channels] = own[i];
        }
    }

    void copy_clipped(const ordered_json& event,
                      std::size_t products,
                      std::size_t all_channels,
                      const filterbank_layout& layout,
                      std::vector<samples::clipped_value>& all) const
    {
        for (const auto& [place, value] : file.clipped_in(event, products * channels)) {
            all.push_back({ layout.place_of(place / channels * all_channels + first_channel +
                                            place % channels),
                            value });
        }
    }
};

} // namespace

void join(const std::vector<filterbank_part>& parts,
          const filterbank_layout& layout,
          std::int64_t spectra,
          const std::function<void(const std::string&)>& write)
{
    write(opening_of(joined_facts(parts, layout.grid())
                         .dump(-1, ' ', false, ordered_json::error_handler_t::replace)));
    const char* separator = "\n";
    const auto add_event = [&](const std::string& text) {
        write(std::exchange(separator, ",\n") + text);
    };

    std::vector<event_stream> streams;
    std::size_t channels = 0;
    for (const filterbank_part& part : parts) {
        const std::size_t own = part.header.format.channels;
        event_stream& stream = streams.emplace_back(
            event_stream{ reader(part.file.path()), std::nullopt, channels, own });
        stream.next = stream.file.next_event();
        channels += own;
    }
    const std::size_t products = parts[0].header.format.polarisations;
    // What is not known stays so: a sigma of 0 would say that the channel is dead.
    std::vector<samples::scale> row(products * channels, { NAN, NAN });
    std::vector<samples::scale> placed(layout.values_in_spectrum());
    const auto sooner = [](auto& a, auto& b) { return a.spectrum() < b.spectrum(); };
    while (true) {
        const auto spectrum = std::min_element(streams.begin(), streams.end(), sooner)->spectrum();
        if (spectrum == INT64_MAX) {
            break;
        }
        bool rescaled = false;
        std::vector<samples::clipped_value> clipped;
        for (std::size_t part = 0; part < streams.size(); ++part) {
            for (auto& stream = streams[part]; stream.spectrum() == spectrum;) {
                ordered_json event =
                    std::exchange(stream.next, stream.file.next_event()).value_or(ordered_json());
                if (event.contains("mean")) {
                    stream.copy_scales(event, products, row);
                    rescaled = true;
                } else if (event.contains("clipped")) {
                    stream.copy_clipped(event, products, channels, layout, clipped);
                } else {
                    event["part"] = part;
                    add_event(event.dump());
                }
            }
        }
        if (rescaled) {
            layout.place(row.data(), placed.data(), sizeof(samples::scale));
            add_event(scales_event(spectrum, placed));
        }
        if (!clipped.empty()) {
            add_event(clipped_event(spectrum, clipped));
        }
    }
    write(final_closing(spectra));
}

} // namespace gr::gpudsp::formats::notes
