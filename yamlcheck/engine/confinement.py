"""What the kernel keeps a worker from: Landlock for files, seccomp for everything else. Neither needs privileges."""

import contextlib
import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator

from ..files import cache_folder

MOST_MEMORY = 4 * 2**30
LARGEST_FILE = 256 * 2**20

# Programs and their libraries. Not all of /usr, where containers keep repositories.
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in ("bin", "lib", "lib64", "libexec")),
    *("/nix/store", "/etc/ld.so.cache", "/dev/urandom"),
)
# What Python, a shell, an assembler and a linker need. So there are no sockets, no signals, no tracing, no changes of a
# file's mode, owner or times, and no way out of the process group.
_CALLS = """
    read readv pread64 write writev pwrite64 open openat creat close close_range lseek dup dup2 dup3 pipe pipe2 sendfile
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd
    chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fallocate fsync fadvise64 umask
    brk mmap munmap mremap mprotect madvise msync mbind get_mempolicy membarrier poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait clone fork vfork execve exit exit_group wait4 waitid futex
    set_tid_address set_robust_list rseq arch_prctl sched_yield sched_getaffinity getcpu restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack alarm pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
"""
_FLAGS_OF = {"open": 1, "openat": 2}  # which argument holds them
_FCNTL = (0, 1, 2, 3, 4, 1030)  # copying descriptors, and their flags
_IOCTL = (0x5401, 0x5450, 0x5451)  # is it a terminal; closing on exec


class Unconfinable(Exception):
    """This machine cannot confine a process."""


@contextlib.contextmanager
def confinement(readable: Iterable[str], scratch: str) -> Iterator[Callable[[], None]]:
    """A function that confines the process that calls it, and all that it starts. Raises Unconfinable."""
    if sys.platform != "linux":
        raise Unconfinable("only Linux has Landlock")
    import resource

    from landlockpy import AccessFS, Ruleset
    from seccompy import Action, ArgCmp, CmpOp, Filter, supported
    from seccompy.syscalls import audit_arch

    reading = AccessFS.READ_FILE | AccessFS.EXECUTE
    try:
        audit_arch()
        if not supported():
            raise Unconfinable("the kernel offers no seccomp")
        files = Ruleset()
    except OSError as error:
        raise Unconfinable(f"the kernel offers no Landlock or no seccomp: {error.strerror or error}") from None

    def confine() -> None:
        calls = Filter(default=Action.ERRNO | errno.ENOSYS)
        for name in _CALLS.split():
            with contextlib.suppress(ValueError):  # not every processor has every call
                if name in _FLAGS_OF:  # before Linux 6.2, Landlock lets a mere reader truncate a file
                    truncating = ArgCmp(_FLAGS_OF[name], CmpOp.MASKED_EQ, os.O_TRUNC, mask=os.O_TRUNC | os.O_ACCMODE)
                    calls.errno(name, errno.EACCES, args=[truncating])
                calls.allow(name)
        for name, commands in (("fcntl", _FCNTL), ("ioctl", _IOCTL)):
            for command in commands:
                calls.allow(name, args={1: command})
        calls.allow("prlimit64", args={0: 0, 2: 0})  # reading its own limits
        for name in ("kill", "tgkill"):
            calls.allow(name, args={0: os.getpid()})
        limits = {resource.RLIMIT_AS: MOST_MEMORY, resource.RLIMIT_FSIZE: LARGEST_FILE, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            most = min(limit for limit in (most, resource.getrlimit(kind)[1]) if limit != resource.RLIM_INFINITY)
            resource.setrlimit(kind, (most, most))
        files.restrict()
        calls.load()

    with files:
        for path in filter(_may_be_read, (*_SYSTEM, *readable)):
            files.allow_path(path, reading | AccessFS.READ_DIR if os.path.isdir(path) else reading)
        files.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        files.allow_path(scratch, files.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV))
        yield confine


def _may_be_read(path: str) -> bool:
    """A rule covers all that is below a folder, so none is made for a repository or for what holds the user's home."""
    folder = os.path.join(os.path.realpath(path), "")
    private = (os.path.join(os.path.realpath(each), "") for each in (os.path.expanduser("~"), cache_folder()))
    is_private = os.path.lexists(f"{folder}.git") or any(each.startswith(folder) for each in private)
    return os.path.exists(path) and not is_private
