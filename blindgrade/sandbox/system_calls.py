"""A seccomp filter that closes the ways round the sandbox's limits."""

import errno
import platform
import socket
import struct
import sys
from functools import cache

# Each processor's AUDIT_ARCH. The pairs of call numbers below are in the same order.
_PROCESSORS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_ABSENT = {
    # Memory that belongs to no process, so the watchdog would miss it.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # Its flags are out of a filter's sight. The C library falls back on clone.
    "clone3": (435, 435),
    # The kernel's keyrings, which no namespace hides.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Taking over the first process, which ties the others' lives to the worker's.
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    # Much of the kernel that office work does not need.
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
_CLONE, _UNSHARE, _SOCKET, _FALLOCATE = (56, 220), (272, 97), (41, 198), (285, 47)
_NEW_USER_NAMESPACE = 0x10000000
_X32_CALL = 0x40000000

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


@cache
def seccomp_filter() -> bytes | None:
    """The compiled filter, or None on a processor whose call numbers are not listed."""
    if platform.machine() not in _PROCESSORS or sys.maxsize < 2**32:
        return None
    column = list(_PROCESSORS).index(platform.machine())
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, _PROCESSORS[platform.machine()], skip_if_so=1),
        _fail(errno.ENOSYS),
        _step(_LOAD, _NUMBER),
        _step(_IF_ANY_BIT, _X32_CALL, skip_if_not=1),
        _fail(errno.ENOSYS),
    ]
    for numbers in _ABSENT.values():
        steps += _for_call(numbers[column], [_fail(errno.ENOSYS)])
    # It fills a disk faster than the watchdog looks. The C library falls back on writing.
    steps += _for_call(_FALLOCATE[column], [_fail(errno.EOPNOTSUPP)])

    # In a user namespace of its own, a command could mount a file system in memory.
    first_argument, allow = _step(_LOAD, _FIRST_ARGUMENT), _step(_RETURN, _ALLOW)
    new_user = _step(_IF_ANY_BIT, _NEW_USER_NAMESPACE, skip_if_not=1)
    for numbers in (_CLONE, _UNSHARE):
        steps += _for_call(numbers[column], [first_argument, new_user, _fail(errno.EPERM), allow])

    # Other families, such as a virtual machine's line to its host, ignore network namespaces.
    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
    known = [
        _step(_IF_EQUAL, family, skip_if_so=len(families) - place)
        for place, family in enumerate(families)
    ]
    steps += _for_call(_SOCKET[column], [first_argument, *known, _fail(errno.EAFNOSUPPORT), allow])
    return b"".join([*steps, allow])


def _for_call(number: int, steps: list[bytes]) -> list[bytes]:
    return [_step(_IF_EQUAL, number, skip_if_not=len(steps)), *steps]


def _fail(error: int) -> bytes:
    return _step(_RETURN, _FAIL_WITH | error)


def _step(code: int, value: int, *, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_so, skip_if_not, value)
