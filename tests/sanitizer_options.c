// Linked into sanitized builds, so that they run beside real drivers with no set-up.

// PoCL's LLVM replaces the signal stack, which AddressSanitizer would then fail to free. And GCC
// 12's takes a library's thread-local block for an old glibc's if its address happens to end in
// 010, reads a size that is not there, and crashes in the leak check at exit.
const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
    return "use_sigaltstack=0:intercept_tls_get_addr=0:print_suppressions=0";
}

// What drivers keep until exit. This would also hide a device buffer that we leaked, so the tests
// count those themselves.
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
    return "leak:libpocl\n"
           "leak:libLLVM\n"
           "leak:libclang-cpp\n"
           "leak:libOpenCL\n"
           "leak:_dri.so\n"
           "leak:libgallium\n"
           "leak:libGLX\n"
           "leak:libglapi\n"
           "leak:libGLdispatch\n"
           "leak:libEGL\n"
           "leak:libfontconfig\n"
           "leak:libX11\n"
           "leak:libdbus\n";
}

// A driver that has been unloaded has no name to be known by, so keep them all.
int dlclose(void *library) {
    (void)library;
    return 0;
}
