//! TAP, JUnit and unittest reports, and those of harnesses and sanitizers.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathgrade::internal::fuzz::report(data));
