#pragma once

#include "system/error.hpp"

namespace blocksmith {

/// From now on SIGINT, SIGTERM and SIGHUP only mark the process as interrupted, so that it can clean up.
/// A signal that was ignored at the start, as under nohup, stays ignored (but never SIGTERM).
void catch_interruptions();
/// The signal that interrupted us, or 0.
int interruption();
/// Throws Error if we were interrupted. Long loops call this.
void throw_if_interrupted();
/// As catch_error(), for work that has an alternative: an interruption still throws.
template <class Work>
std::optional<Error> catch_unless_interrupted(const Work& work) {
    std::optional<Error> error = catch_error(work);
    throw_if_interrupted();
    return error;
}
/// For poll(): readable from the interruption on, in every thread. -1 before catch_interruptions().
int interruption_descriptor();
/// Throws Error as soon as we are interrupted.
void sleep_interruptibly(double seconds);

/// Orphans below this process become its children, so that end_descendants() finds daemons too.
void adopt_orphans();
/// SIGTERM to every process below this one, SIGKILL to what is left after a few seconds; reaps them.
void end_descendants(int spared = 0);

/// What children of ours leave running when they die, after adopt_orphans().
class Orphans {
public:
    /// Children that we have by now, such as the shell's `2> >(tee log)`, never count.
    Orphans();
    /// As end_descendants(), but our living children and all below them are left alone.
    void end() const;

private:
    std::vector<int> spared_;
};

}  // namespace blocksmith
