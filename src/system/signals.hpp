#pragma once

namespace blocksmith {

/// From now on SIGINT, SIGTERM and SIGHUP only mark the process as interrupted, so that it can clean up.
/// A signal that was ignored at the start, as under nohup, stays ignored (but never SIGTERM).
void catch_interruptions();
/// The signal that interrupted us, or 0.
int interruption();
/// Throws Error if we were interrupted. Long loops call this.
void throw_if_interrupted();

/// Orphans below this process become its children, so that end_descendants() finds daemons too.
void adopt_orphans();
/// SIGTERM to every process below this one, SIGKILL to what is left after a few seconds; reaps them.
void end_descendants();

}  // namespace blocksmith
