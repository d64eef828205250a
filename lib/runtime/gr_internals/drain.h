// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <unordered_map>

namespace gr::gpudsp::runtime {

/*!
 * Lets a live stream that is stopped end as a file would, from our first blocks on.
 *
 * stop() interrupts every thread of a flowgraph. Our blocks then finish inside their own stop().
 * The stock blocks after them, the followers, have been made deaf to the interruption, and end when
 * their input does. So has what only feeds one of them, such as a mixer's oscillator, and what only
 * takes their messages. If they hold the drain up for long they are let hear it.
 */
class drain
{
public:
    //! Before any of the blocks runs.
    explicit drain(const std::vector<gr::block*>& blocks);

    //! Whether it goes on to its end. A source that can wait does not, nor the blocks before ours.
    bool includes(const gr::block& block) const { return d_members.count(&block) > 0; }
    bool fills(gr::buffer& ring) const { return includes(*ring.link()); }

    //! Whether every follower is deaf. Until then our blocks take nothing in, which they might
    //! lose.
    bool is_ready();
    //! Each of our blocks calls this once it is interrupted, and then tend() between its calls.
    void begin();
    bool has_begun() const { return d_begun; }
    void tend(bool is_waiting);
    //! Held during a call of one of our blocks, which is never too long to wait for.
    class at_work
    {
    public:
        explicit at_work(drain* flow) : d_flow(flow) { count(1); }
        ~at_work() { count(-1); }

    private:
        void count(int more) const
        {
            if (d_flow != nullptr) {
                d_flow->d_working += more;
            }
        }

        drain* d_flow;
    };

    //! For the last of our blocks to stop. Waits for the followers, if the drain has begun.
    void finish();

private:
    enum class state : std::uint8_t { unseen, deaf, gone };
    struct member {
        gr::block_sptr block;
        std::shared_ptr<std::atomic<state>> follower; //!< null for ours
        bool is_feeder = false;                       //!< it never ends by itself

        bool has_ended() const;
        bool has_mail() const;
    };
    class earplugs;

    bool add(gr::block& block, bool is_feeder);
    void add_with_readers(gr::block& block);
    void add_with_writers(gr::block& feeder);
    void add_listeners(gr::block& block);
    void let_followers_hear();

    std::unordered_map<const gr::block*, member> d_members;
    std::mutex d_mutex;
    std::atomic<bool> d_ready{ false };
    std::atomic<bool> d_begun{ false };
    std::atomic<int> d_working{ 0 };
    bool d_followers_hear = false;
    std::chrono::steady_clock::duration d_patience = std::chrono::milliseconds(500);
    std::chrono::steady_clock::time_point d_last_tended;
};

} // namespace gr::gpudsp::runtime
