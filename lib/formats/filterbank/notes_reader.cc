// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank/notes_reader.h"

#include "core/samples/require.h"
#include "formats/files/input_file.h"
#include "formats/filterbank/notes.h"

#include <filesystem>

namespace gr::gpudsp::formats::notes {
namespace {

using nlohmann::ordered_json;

//! Discarded if it is not JSON. Copying a value recurses, so depth is limited.
ordered_json parse(const std::string& text)
{
    constexpr int deepest = 16;
    const auto shallow = [](int depth, ordered_json::parse_event_t, ordered_json&) {
        return depth < deepest;
    };
    return ordered_json::parse(text, shallow, false);
}

} // namespace

reader::reader(const std::string& filterbank) : d_path(filterbank + extension)
{
    if (std::error_code ignored; !std::filesystem::exists(d_path, ignored)) {
        return;
    }
    const input_file file(d_path);
    d_text.open(d_path);
    std::string opening;
    std::getline(d_text, opening);
    d_facts = parse(opening.append(closing));
    const bool one_event_a_line = d_facts.contains("events") && d_facts["events"].empty();
    if (!one_event_a_line) {
        d_facts = parse(file.head(static_cast<std::size_t>(file.size())));
    }
    if (!d_facts.is_object() || d_facts["format"] != format_name || d_facts["version"] != version ||
        !d_facts["events"].is_array()) {
        fail_as_damaged();
    }
    if (!one_event_a_line) {
        d_events.emplace(d_facts["events"].rbegin(), d_facts["events"].rend());
    }
    d_facts.erase("events");
    d_facts.erase("spectra");
}

std::optional<ordered_json> reader::next_event()
{
    if (d_facts.is_null() || (d_events && d_events->empty())) {
        return std::nullopt;
    }
    ordered_json event;
    if (d_events) {
        event = std::move(d_events->back());
        d_events->pop_back();
    } else {
        std::string line;
        std::getline(d_text, line);
        if (line.rfind(']', 0) == 0) {
            d_events.emplace();
            return std::nullopt;
        }
        event = parse(line.substr(0, line.rfind('}') + 1));
    }
    return checked(std::move(event));
}

std::optional<ordered_json> reader::next_gap()
{
    while (d_events && !d_events->empty()) {
        if (std::optional<ordered_json> event = next_event(); event && event->contains("gap")) {
            return event;
        }
    }
    for (std::string line; !d_events && std::getline(d_text, line);) {
        if (line.find("\"gap\"") != std::string::npos) {
            return checked(parse(line.substr(0, line.rfind('}') + 1)));
        }
    }
    return std::nullopt;
}

ordered_json reader::checked(ordered_json event) const
{
    if (!event.is_object() || !event["spectrum"].is_number_integer()) {
        fail_as_damaged();
    }
    return event;
}

std::vector<float>
reader::floats_in(const ordered_json& event, const char* key, std::size_t count) const
{
    const auto list = event.find(key);
    if (list == event.end() || !list->is_array() || list->size() != count) {
        fail_as_damaged();
    }
    std::vector<float> numbers;
    for (const ordered_json& number : *list) {
        if (!number.is_number() && !number.is_null()) {
            fail_as_damaged();
        }
        numbers.push_back(number.is_null() ? NAN : number.get<float>());
    }
    return numbers;
}

std::vector<samples::scale> reader::scales_in(const ordered_json& event, std::size_t values) const
{
    const std::vector<float> means = floats_in(event, "mean", values);
    const std::vector<float> sigmas = floats_in(event, "sigma", values);
    std::vector<samples::scale> scales(values);
    for (std::size_t i = 0; i < values; ++i) {
        scales[i] = { means[i], sigmas[i] };
    }
    return scales;
}

std::vector<samples::clipped_value> reader::clipped_in(const ordered_json& event,
                                                       std::size_t values) const
{
    const ordered_json& places = event.at("clipped");
    const std::vector<float> numbers = floats_in(event, "values", places.size());
    std::vector<samples::clipped_value> clipped;
    for (const ordered_json& place : places) {
        if (!place.is_number_unsigned() || place.get<std::size_t>() >= values) {
            fail_as_damaged();
        }
        clipped.push_back({ place.get<std::size_t>(), numbers[clipped.size()] });
    }
    return clipped;
}

void reader::fail_as_damaged() const
{
    fail("{} is damaged, or is not its filterbank's side file; make it again, or remove it",
         d_path);
}

} // namespace gr::gpudsp::formats::notes
