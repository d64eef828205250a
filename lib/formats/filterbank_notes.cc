// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/filterbank_notes.h"

#include <nlohmann/json.hpp>

namespace gr::gpudsp::formats::notes {
namespace {

constexpr int version = 1;

//! Keeps floats as floats, so that they are printed with no more digits than they have.
using float_json = nlohmann::basic_json<nlohmann::ordered_map,
                                        std::vector,
                                        std::string,
                                        bool,
                                        std::int64_t,
                                        std::uint64_t,
                                        float>;

} // namespace

std::string opening(double dm, const stream_description& description)
{
    const nlohmann::ordered_json facts{ { "format", "gpudsp-filterbank-notes" },
                                        { "version", version },
                                        { "dm", dm },
                                        { "fft_size", description.fft_size },
                                        { "overlap", description.overlap },
                                        { "product", description.product } };
    std::string text = facts.dump();
    text.pop_back();
    return text + ",\"events\":[";
}

std::string scales_event(std::int64_t spectrum, const std::vector<samples::scale>& scales)
{
    float_json means = float_json::array();
    float_json sigmas = float_json::array();
    for (const samples::scale& scale : scales) {
        means.push_back(scale.mean);
        sigmas.push_back(scale.sigma);
    }
    return float_json{ { "spectrum", spectrum }, { "mean", means }, { "sigma", sigmas } }.dump();
}

std::string
gap_event(std::int64_t spectrum, std::int64_t filled, const std::optional<timestamp>& resumes)
{
    nlohmann::ordered_json gap{ { "filled", filled }, { "resumes_mjd", nullptr } };
    if (resumes) {
        gap["resumes_mjd"] = resumes->mjd();
    }
    return nlohmann::ordered_json{ { "spectrum", spectrum }, { "gap", gap } }.dump();
}

} // namespace gr::gpudsp::formats::notes
