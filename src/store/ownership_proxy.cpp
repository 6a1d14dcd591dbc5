#include "store/private_view.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/limits.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

// A user namespace knows one user and one group, so in it chgrp fails, and so does copying an ACL that names another.
// A process that stays outside makes those calls instead. It is the same user, so the build gains no rights.

#if defined(__x86_64__)
#define BLOCKSMITH_AUDIT_ARCH AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__)
#define BLOCKSMITH_AUDIT_ARCH AUDIT_ARCH_AARCH64
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define BLOCKSMITH_AUDIT_ARCH AUDIT_ARCH_PPC64LE
#endif

#if defined(BLOCKSMITH_AUDIT_ARCH) && defined(SYS_openat2) && defined(SECCOMP_USER_NOTIF_FLAG_CONTINUE)

#include <linux/openat2.h>

namespace blocksmith::store {
namespace {

struct SystemCall {
    enum class Does { set_owner, get_attribute, set_attribute };
    enum class Takes { path, link, descriptor, folder_and_path };

    std::uint32_t number;
    Does does;
    Takes takes;

    /// The first argument after those that name the file.
    std::size_t rest() const { return takes == Takes::folder_and_path ? 2 : 1; }
};

using enum SystemCall::Does;
using enum SystemCall::Takes;

constexpr SystemCall system_calls[] = {
#ifdef SYS_chown
    {SYS_chown, set_owner, path},
    {SYS_lchown, set_owner, link},
#endif
    {SYS_fchown, set_owner, descriptor},
    {SYS_fchownat, set_owner, folder_and_path},
    {SYS_getxattr, get_attribute, path},
    {SYS_lgetxattr, get_attribute, link},
    {SYS_fgetxattr, get_attribute, descriptor},
    {SYS_setxattr, set_attribute, path},
    {SYS_lsetxattr, set_attribute, link},
    {SYS_fsetxattr, set_attribute, descriptor},
};

sock_filter load(std::size_t offset) {
    return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}

sock_filter skip(std::uint32_t value, std::uint8_t if_equal, std::uint8_t otherwise) {
    return {BPF_JMP | BPF_JEQ | BPF_K, if_equal, otherwise, value};
}

// A change to the user's own group needs no proxy, and so still works when that has ended with the build.
Descriptor divert_calls() {
    constexpr sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
        divert{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF};
    std::vector<sock_filter> code{load(offsetof(seccomp_data, arch)), skip(BLOCKSMITH_AUDIT_ARCH, 1, 0), allow,
                                  load(offsetof(seccomp_data, nr))};
    for (const SystemCall& call : system_calls) {
        if (call.does != set_owner) {
            code.insert(code.end(), {skip(call.number, 0, 1), divert});
            continue;
        }
        const std::size_t group = offsetof(seccomp_data, args) + (call.rest() + 1) * sizeof(std::uint64_t);
        code.insert(code.end(), {skip(call.number, 0, 4), load(group), skip(getegid(), 0, 1), allow, divert});
    }
    code.push_back(allow);
    const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
    constexpr unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return Descriptor(static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)));
}

Descriptor open_under_root(int root, const std::string& name, bool follows) {
    open_how how{};
    how.flags = O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW);
    how.resolve = RESOLVE_IN_ROOT;
    return Descriptor(static_cast<int>(syscall(SYS_openat2, root, name.c_str(), &how, sizeof how)));
}

std::string target_of(const std::string& name) {
    std::array<char, PATH_MAX + 1> target{};
    return readlink(name.c_str(), target.data(), target.size() - 1) < 0 ? "" : target.data();
}

/// One diverted call. Whatever the proxy cannot work out, the kernel carries out as it was made.
class Request {
public:
    Request(const seccomp_notif& notice, const SystemCall& call)
        : arguments_(notice.data.args),
          call_(call),
          process_("/proc/" + std::to_string(notice.pid)),
          memory_(open((process_ + "/mem").c_str(), O_RDWR | O_CLOEXEC)) {}

    /// A sandbox of the build's has ids of its own.
    bool is_from(const std::string& user_namespace) const { return target_of(process_ + "/ns/user") == user_namespace; }

    /// What the call returns, with errno set; nothing to leave it to the kernel.
    std::optional<long> carry_out() const {
        const auto* const rest = arguments_ + call_.rest();
        const std::string attribute = call_.does == set_owner ? "" : text_at(rest[0]);
        if (call_.does != set_owner && !attribute.starts_with("system.posix_acl_")) return std::nullopt;
        const Descriptor file = named_file();
        if (!file) return std::nullopt;
        if (call_.does == set_owner)
            return fchownat(file.get(), "", static_cast<uid_t>(rest[0]), static_cast<gid_t>(rest[1]), AT_EMPTY_PATH);
        const std::string name = "/proc/self/fd/" + std::to_string(file.get());
        const auto address = static_cast<off_t>(rest[1]);
        std::vector<char> value(std::min<std::size_t>(rest[2], XATTR_SIZE_MAX));
        if (call_.does == set_attribute) {
            if (pread(memory_.get(), value.data(), value.size(), address) != static_cast<ssize_t>(rest[2]))
                return std::nullopt;
            return setxattr(name.c_str(), attribute.c_str(), value.data(), value.size(), static_cast<int>(rest[3]));
        }
        const ssize_t size = getxattr(name.c_str(), attribute.c_str(), value.data(), value.size());
        if (size > 0 && !value.empty() && pwrite(memory_.get(), value.data(), size, address) != size)
            return std::nullopt;
        return size;
    }

private:
    std::string text_at(std::uint64_t address) const {
        std::array<char, PATH_MAX + 1> text{};
        return pread(memory_.get(), text.data(), text.size() - 1, static_cast<off_t>(address)) < 0 ? "" : text.data();
    }

    // Under the caller's root, in which a link to the prefix leads to the new install.
    Descriptor named_file() const {
        const bool is_relative = call_.takes == folder_and_path && static_cast<int>(arguments_[0]) != AT_FDCWD;
        const std::string start = call_.takes == descriptor || is_relative
                                      ? process_ + "/fd/" + std::to_string(static_cast<int>(arguments_[0]))
                                      : process_ + "/cwd";
        if (call_.takes == descriptor) return Descriptor(open(start.c_str(), O_PATH | O_CLOEXEC));
        const std::string name = text_at(arguments_[call_.rest() - 1]), folder = target_of(start);
        if (name.empty() || (!name.starts_with('/') && !folder.starts_with('/'))) return Descriptor();
        const bool follows =
            call_.takes == folder_and_path ? (arguments_[4] & AT_SYMLINK_NOFOLLOW) == 0 : call_.takes == path;
        const Descriptor root(open((process_ + "/root").c_str(), O_PATH | O_CLOEXEC));
        return open_under_root(root.get(), name.starts_with('/') ? name : folder + "/" + name, follows);
    }

    const __u64* arguments_;
    const SystemCall& call_;
    std::string process_;
    Descriptor memory_;
};

void serve(const Descriptor& listener) {
    const std::string served = target_of("/proc/" + std::to_string(getppid()) + "/ns/user");
    while (true) {
        seccomp_notif notice{};
        if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
            if (errno == EINTR || errno == ENOENT) continue;
            return;
        }
        const auto is_called = [&](const SystemCall& call) { return static_cast<int>(call.number) == notice.data.nr; };
        const Request request(notice, *std::find_if(std::begin(system_calls), std::end(system_calls), is_called));
        // The caller may have ended, and its id gone to another.
        if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_ID_VALID, &notice.id) != 0) continue;
        const std::optional<long> result = request.is_from(served) ? request.carry_out() : std::nullopt;
        seccomp_notif_resp reply{.id = notice.id};
        if (!result) {
            reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        } else if (*result < 0) {
            reply.error = -errno;
        } else {
            reply.val = *result;
        }
        ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
}

/// A message that carries one descriptor.
struct Envelope {
    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

void send_descriptor(const Descriptor& socket, int number) {
    Envelope envelope;
    cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
    header->cmsg_len = CMSG_LEN(sizeof number);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &number, sizeof number);
    if (sendmsg(socket.get(), &envelope.message, MSG_NOSIGNAL) < 0) throw Error::from_errno("reach a child", errno);
}

Descriptor receive_descriptor(const Descriptor& socket) {
    Envelope envelope;
    int number = -1;
    if (recvmsg(socket.get(), &envelope.message, MSG_CMSG_CLOEXEC) <= 0) return Descriptor();
    if (const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message))
        std::memcpy(&number, CMSG_DATA(header), sizeof number);
    return Descriptor(number);
}

[[noreturn]] void be_proxy(const Descriptor& socket, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(0);
    signal(SIGTERM, SIG_DFL);
    catch_error([&] {
        if (const Descriptor listener = receive_descriptor(socket)) serve(listener);
    });
    _exit(0);
}

}  // namespace

bool enter_with_ownership_proxy(const std::function<void()>& enter_user_namespace) {
    std::array<int, 2> ends{};
    if (!open_under_root(AT_FDCWD, ".", true) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        enter_user_namespace();
        return false;
    }
    Descriptor ours(ends[0]), theirs(ends[1]);
    const pid_t parent = getpid(), proxy = fork();
    if (proxy == 0) {
        ours = Descriptor();
        be_proxy(theirs, parent);
    }
    theirs = Descriptor();
    enter_user_namespace();
    const Descriptor listener = proxy < 0 ? Descriptor() : divert_calls();
    if (listener) send_descriptor(ours, listener.get());
    return static_cast<bool>(listener);
}

}  // namespace blocksmith::store

#else

bool blocksmith::store::enter_with_ownership_proxy(const std::function<void()>& enter_user_namespace) {
    enter_user_namespace();
    return false;
}

#endif
