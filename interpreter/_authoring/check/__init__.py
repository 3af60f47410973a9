"""`charon check` and `charon test`.

`check` runs the compiler's static checks, and then random testing (`playing`). `rule_tests` runs each test's `script`
and measures `coverage`. `finding` discovers the files, `codes` documents each diagnostic, and `formats` and `junit`
write reports for CI.
"""
