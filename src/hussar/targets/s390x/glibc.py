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
        _IO_fprintf _IO_printf _IO_sprintf _IO_sscanf _IO_vfprintf _IO_vfscanf _IO_vsprintf __asprintf __finitel
        __isinfl __isnanl __printf_fp __strfmon_l __strtold_internal __strtold_l __vfscanf __vsnprintf __vsscanf
        __wcstold_internal __wcstold_l asprintf copysignl dprintf finitel fprintf frexpl fscanf fwprintf fwscanf isinfl
        isnanl ldexpl lio_listio lio_listio64 modfl obstack_printf obstack_vprintf printf printf_size qecvt qecvt_r
        qfcvt qfcvt_r qgcvt scalbnl scanf snprintf sprintf sscanf strfmon strtold swprintf swscanf syslog vasprintf
        vdprintf vfprintf vfscanf vfwprintf vfwscanf vprintf vscanf vsnprintf vsprintf vsscanf vswprintf vswscanf
        vsyslog vwprintf vwscanf wcstold wprintf wscanf
    """,
    ("libc.so.6", "GLIBC_2.12"): """
        _sys_nerr sys_nerr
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
    ("libm.so.6", "GLIBC_2.4"): """
        __clog10l __finitel acoshl acosl asinhl asinl atan2l atanhl atanl cabsl cacoshl cacosl cargl casinhl casinl
        catanhl catanl cbrtl ccoshl ccosl ceill cexpl cimagl clog10l clogl conjl copysignl coshl cosl cpowl cprojl
        creall csinhl csinl csqrtl ctanhl ctanl dreml erfcl erfl exp10l expl expm1l fabsl fdiml finitel floorl fmal
        fmaxl fminl fmodl frexpl gammal hypotl ilogbl j0l j1l jnl ldexpl lgammal_r llrintl llroundl log10l log1pl log2l
        logbl logl lrintl lroundl modfl nanl nearbyintl nextafterl nexttoward nexttowardf nexttowardl pow10l powl
        remainderl remquol rintl roundl scalbl scalblnl scalbnl significandl sincosl sinhl sinl sqrtl tanhl tanl tgammal
        truncl y0l y1l ynl
    """,
    ("libm.so.6", "GLIBC_2.23"): """
        lgamma lgammaf lgammal
    """,
    ("libm.so.6", "GLIBC_2.27"): """
        exp2f expf log2f logf powf
    """,
}
