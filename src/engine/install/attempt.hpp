#pragma once

#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "report/build_result.hpp"
#include "store/install_lock.hpp"
#include "system/clock.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// One try at installing a package: what is the same whether we build it or EasyBuild does.
class Attempt {
public:
    Attempt(const Job& job, const Resources& resources, const Notify& notify);
    virtual ~Attempt() = default;

    /// A failure is part of the result.
    report::BuildResult run();

protected:
    /// Fills `result_`. What it throws becomes the result's error.
    virtual void install() = 0;

    void say(const std::string& text) const { notify_(event::Say{text}); }
    /// Also clears up after an earlier holder that was killed.
    store::InstallLock lock_install() const;
    /// With that lock held: whether another process has left nothing to do. The result then says so.
    bool is_done_meanwhile();
    /// With that lock held: throws if the install would replace, or take away, what it should not.
    void guard_old_install();
    /// Adds to the result's `why` what a commit has said, and what stays of the old install.
    void tell_of_old_install(Strings remarks);
    /// Two prefixes may share a build path, so that has a lock of its own.
    store::Lock lock_build() const;

    const Job& job_;
    const Resources& resources_;
    const Notify& notify_;
    const Layout layout_;
    const Redactor redactor_;
    const Stopwatch stopwatch_;
    report::BuildResult result_;
    bool is_resumable_ = false;

private:
    store::WaitNotice wait_notice() const;

    Strings what_stays_;
};

/// Builds and installs one package in this process, which must have no threads.
report::BuildResult install_package(const Job& job, const Resources& resources, const Notify& notify);
/// The same, unless --fallback-to-easybuild hands the package over. Then EasyBuild builds it under the same lock and
/// transaction.
report::BuildResult install_or_hand_over(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
