// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/common/tasks.h"
#include "formats/files/output_files.h"
#include "formats/psrfits/fits_file.h"

#include <gnuradio/gpudsp/kernel/mark.h>

namespace gr::gpudsp::formats {

//! One of the folder's sub-integrations, on the host.
struct folded_profiles {
    kernel::subintegration facts{};
    std::size_t bins = 0;
    const float* values = nullptr; //!< [product][channel][bin], and then the counts

    //! With those of the counts.
    std::size_t profiles() const { return (facts.products + std::size_t{ 1 }) * facts.channels; }
    const float* profile(std::size_t product, std::size_t channel) const
    {
        return &values[(product * facts.channels + channel) * bins];
    }
    const float* counts(std::size_t channel) const { return profile(facts.products, channel); }
    //! The seconds of an even exposure with the same mean variance. It is 0 if any bin is empty.
    double weight(std::size_t channel) const;
    bool is_empty() const;
};

//! An archive: PSRFITS in fold mode. As PATH.part it is whole after each sub-integration.
class fold_writer
{
public:
    //! `first` must have the predictor. It is not written yet.
    fold_writer(const std::string& path,
                bool overwrite,
                const stream_description& description,
                const folded_profiles& first);

    void append(const folded_profiles& folded, const task_runner& run);
    void complete();
    void reopen() { d_files.reopen(); }

private:
    output_files d_files;
    fits_file d_file;
    stream_description d_observed;
    std::vector<double> d_megahertz;
    std::int64_t d_rows = 0;
};

//! \throws std::invalid_argument unless an archive can say what such profiles are
void require_archive_band(const stream_description& description);

} // namespace gr::gpudsp::formats
