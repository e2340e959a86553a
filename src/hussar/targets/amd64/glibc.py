"""The glibc symbols whose first version is obsolete. Written by tools/glibc_versions.py."""

VERSIONS = {
    ("libc.so.6", "GLIBC_2.3"): """
        realpath
    """,
    ("libc.so.6", "GLIBC_2.3.2"): """
        pthread_cond_broadcast pthread_cond_destroy pthread_cond_init pthread_cond_signal pthread_cond_timedwait
        pthread_cond_wait
    """,
    ("libc.so.6", "GLIBC_2.3.3"): """
        nftw nftw64 timer_create timer_delete timer_getoverrun timer_gettime timer_settime
    """,
    ("libc.so.6", "GLIBC_2.3.4"): """
        regexec
    """,
    ("libc.so.6", "GLIBC_2.4"): """
        lio_listio lio_listio64
    """,
    ("libc.so.6", "GLIBC_2.12"): """
        _sys_nerr sys_nerr
    """,
    ("libc.so.6", "GLIBC_2.14"): """
        memcpy
    """,
    ("libc.so.6", "GLIBC_2.15"): """
        posix_spawn posix_spawnp
    """,
    ("libc.so.6", "GLIBC_2.22"): """
        fmemopen
    """,
    ("libc.so.6", "GLIBC_2.27"): """
        glob glob64
    """,
    ("libm.so.6", "GLIBC_2.23"): """
        lgamma lgammaf lgammal
    """,
    ("libm.so.6", "GLIBC_2.27"): """
        exp2f expf log2f logf powf
    """,
}
