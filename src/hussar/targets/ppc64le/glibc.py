"""The glibc symbols whose first version is obsolete. Written by tools/glibc_versions.py."""

VERSIONS = {
    ("libc.so.6", "GLIBC_2.22"): """
        fmemopen
    """,
    ("libc.so.6", "GLIBC_2.24"): """
        quick_exit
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
