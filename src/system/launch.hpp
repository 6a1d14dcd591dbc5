#pragma once

#include <vector>

namespace blocksmith {

/// All that execve needs. Plain pointers, because the child may not allocate.
struct Launch {
    struct Redirection {
        int ours;
        int theirs;
    };

    const char* program;
    const char** arguments;
    const char** environment;
    const char* directory;                  ///< empty: ours
    std::vector<Redirection> redirections;  ///< the child gets no other descriptor
};

struct Launched {
    int pid;
    int error;  ///< an errno value; if it is not 0, there is no child
};

/// Starts a process in a group of its own, without a controlling terminal and with default signal handling.
/// It gets SIGTERM when the calling thread ends. For the use of Child only.
Launched launch(const Launch& request);

}  // namespace blocksmith
