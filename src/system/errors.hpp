#pragma once

#include "system/finding.hpp"

namespace blocksmith {

/// Gathers errors that do not follow from each other, so that one run shows all there is to mend.
class Errors {
public:
    /// One that is already here is not added again.
    void add(Error error);
    /// Keeps what `work` throws, and says whether it got through. An interruption is thrown on.
    bool attempt(const std::function<void()>& work);
    bool empty() const { return errors_.empty(); }
    /// Throws a single error as it is, and several as one that lists them.
    void throw_if_any() const;

private:
    std::vector<Error> errors_;
};

}  // namespace blocksmith
