// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace gr::gpudsp::stream {

//! Lets blocks that start in separate threads find one shared object. It owns none of them.
template <typename Key, typename Shared>
class registry
{
public:
    //! `choose` is given the living object under `key`, or null, and returns the one to share.
    template <typename Choose>
    std::shared_ptr<Shared> share(const Key& key, const Choose& choose)
    {
        const std::lock_guard lock(d_mutex);
        for (auto entry = d_entries.begin(); entry != d_entries.end();) {
            entry = entry->second.expired() ? d_entries.erase(entry) : std::next(entry);
        }
        std::shared_ptr<Shared> chosen = choose(d_entries[key].lock());
        d_entries[key] = chosen;
        return chosen;
    }

private:
    std::mutex d_mutex;
    std::map<Key, std::weak_ptr<Shared>> d_entries;
};

} // namespace gr::gpudsp::stream
